"""Deadlines for requests, which leave out the time that our own process was held up."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

_TICK_S = 0.05
_MOST_PER_TICK_S = 0.25


class Deadline:
    def __init__(self, timeout: asyncio.Timeout, limit_s: float) -> None:
        self.timeout = timeout
        self.limit_s = limit_s  # may be moved at any time
        self.spent_s = -_TICK_S  # the first tick comes early

    def counted_s(self, wall_s: float) -> float:
        """The time that counts against the request: `wall_s`, less any hold-ups of ours."""
        return min(wall_s, self.spent_s + 2 * _TICK_S)

    @contextmanager
    def paused(self) -> Iterator[None]:
        limit_s, spent_s = self.limit_s, self.spent_s
        self.limit_s = math.inf
        try:
            yield
        finally:
            self.limit_s, self.spent_s = limit_s, spent_s


class DeadlineTimer:
    """Counts time in short ticks. A late tick (a busy machine, a laptop asleep) is not counted in full."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._running: set[Deadline] = set()
        self._next_tick: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def deadline(self, limit_s: float) -> AsyncIterator[Deadline]:
        """Raises `TimeoutError` when the block has taken too long."""
        async with asyncio.timeout(None) as timeout:
            deadline = Deadline(timeout, limit_s)
            self._running.add(deadline)
            if self._next_tick is None:
                self._next_tick = self._loop.call_later(_TICK_S, self._tick, self._loop.time())
            try:
                yield deadline
            finally:
                self._running.discard(deadline)

    def _tick(self, last_tick_at: float) -> None:
        now = self._loop.time()
        step_s = min(now - last_tick_at, _MOST_PER_TICK_S)
        for deadline in list(self._running):
            deadline.spent_s += step_s
            if deadline.spent_s >= deadline.limit_s:
                self._running.discard(deadline)
                deadline.timeout.reschedule(now)
        self._next_tick = self._loop.call_later(_TICK_S, self._tick, now) if self._running else None
