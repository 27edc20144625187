"""Shares what is scarce, such as a site's request slots, so that work for which somebody still waits goes first."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

MOST_WAITING = 5000


class BacklogError(Exception):
    """Too many errands wait for a turn, and this one was last in line."""


@dataclass(eq=False)
class Errand:
    """Work that is done for one or more calls."""

    task: asyncio.Task[Any] = field(init=False)
    callers: int = 0  # that still wait for it
    asked_at: float = field(default_factory=time.monotonic)  # by the newest of them
    is_under_way: bool = False  # so it is worth finishing for a later call, unless it is in the way
    held: set["Turns"] = field(default_factory=set)

    def cancel_if_unwanted(self) -> None:
        if not self.callers and (not self.is_under_way or any(turns.is_in_demand for turns in self.held)):
            self.task.cancel()


class Turns:
    """Lets `size` errands go at once, the newest call's first.

    In the order of arrival, a long line would bring each errand to the front just as its time ran out.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._holders: set[Errand] = set()
        self._waiting: dict[Errand, asyncio.Future[None]] = {}

    @property
    def is_in_demand(self) -> bool:
        return any(errand.callers for errand in self._waiting)

    @asynccontextmanager
    async def turn(self, errand: Errand) -> AsyncIterator[None]:
        try:
            if len(self._holders) < self._size:
                self._admit(errand)
            else:
                await self._wait(errand)
            yield
        finally:
            self.give_back(errand)

    def give_back(self, errand: Errand) -> None:
        """Ends the errand's turn, if it has one."""
        self._waiting.pop(errand, None)
        self._holders.discard(errand)
        errand.held.discard(self)
        while self._waiting and len(self._holders) < self._size:
            first = max(self._waiting, key=_precedence)
            if not (waiting := self._waiting.pop(first)).cancelled():
                waiting.set_result(None)
                self._admit(first)

    def _admit(self, errand: Errand) -> None:
        self._holders.add(errand)
        errand.held.add(self)

    def _wait(self, errand: Errand) -> asyncio.Future[None]:
        waiting = self._waiting[errand] = asyncio.get_running_loop().create_future()
        if len(self._waiting) > MOST_WAITING:
            last = self._waiting.pop(min(self._waiting, key=_precedence))
            if not last.cancelled():
                last.set_exception(BacklogError())
        unwanted = (holder for holder in self._holders if not holder.callers and not holder.task.cancelling())
        if errand.callers and (in_the_way := next(unwanted, None)):
            in_the_way.task.cancel()
        return waiting


def _precedence(errand: Errand) -> tuple[bool, float]:
    return errand.callers > 0, errand.asked_at
