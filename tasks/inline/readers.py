"""The inline check's reader processes. They keep a page's memory, hangs and crashes out of the caller's program."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any, Self

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.settings import Settings
from citewatch.tasks.inline.turns import Errand, Turns
from citewatch.tasks.reader_process import Item, ReaderFailure, ReaderProcess, Result

_FIRST_PROCESSES = 2  # so that one is ready while the other is busy with a long document
_MOST_PROCESSES = 4
_PATIENCE_S = 0.5  # about what it takes to start a process


class ReaderPool:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._size = settings.read.processes or _MOST_PROCESSES
        self._turns = Turns(self._size)
        self._long_turns = Turns(max(self._size - 1, 1))
        self._readers: set[ReaderProcess] = set()
        self._idle: asyncio.LifoQueue[ReaderProcess] = asyncio.LifoQueue()
        self._threads = ThreadPoolExecutor(self._size, "citewatch-read")

    async def __aenter__(self) -> Self:
        try:
            for failure in await asyncio.gather(*(self._add() for _ in range(min(_FIRST_PROCESSES, self._size)))):
                if failure:
                    raise CitewatchError(f"Pages cannot be read: {failure.cause}.")
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        while self._readers:
            self._readers.pop().close()
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def run(
        self, function: Callable[[Sequence[Item], Settings], list[Result]], item: Item, errand: Errand, *, is_long: bool
    ) -> Result | ReaderFailure:
        """As `ReaderProcess.run`, for one item. Long documents leave one process to the others."""
        loop = asyncio.get_running_loop()
        async with self._long_turns.turn(errand) if is_long else nullcontext(), self._turns.turn(errand):
            reader = await self._free_reader()
            work = loop.run_in_executor(self._threads, lambda: reader.run(function, [item])[0])
            work.add_done_callback(partial(self._take_back, reader))
            if is_long and self._idle.empty() and len(self._readers) < self._size:
                self._add()
            try:
                return await asyncio.shield(work)
            except asyncio.CancelledError:
                loop.call_later(_PATIENCE_S, lambda: None if work.done() else reader.close())
                raise

    async def _free_reader(self) -> ReaderProcess:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE_S):
                    return await self._idle.get()
            if len(self._readers) < self._size:
                self._add()

    def _add(self) -> asyncio.Future[ReaderFailure | None]:
        reader = ReaderProcess(self._settings)
        self._readers.add(reader)
        return self._hand_out_when_ready(reader)

    def _hand_out_when_ready(self, reader: ReaderProcess) -> asyncio.Future[ReaderFailure | None]:
        starting = asyncio.get_running_loop().run_in_executor(self._threads, reader.wait_until_ready)
        starting.add_done_callback(partial(self._take_back, reader, is_new=True))
        return starting

    def _take_back(self, reader: ReaderProcess, work: asyncio.Future[Any], *, is_new: bool = False) -> None:
        if work.cancelled() or work.exception() or reader.is_closed:
            reader.close()
            self._readers.discard(reader)
        elif isinstance(work.result(), ReaderFailure) and not is_new:
            self._hand_out_when_ready(reader)  # it has been started afresh
        else:
            self._idle.put_nowait(reader)
