"""Many requests at once: each site gets its lanes, and replies wait in a bounded buffer."""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Iterator
from dataclasses import replace

from citewatch.schemas.replies import Reply, Request
from citewatch.tasks.sites import site_of

_BUFFER_BYTES = 32 * 2**20
_LEAST_WEIGHT_BYTES = 32 * 1024
_MOST_LANES = 4096
_FEW_FETCHES = 8

Fetch = Callable[[Request, Callable[[], None]], Awaitable[Reply]]  # calls back when redirected to another site
Copies = list[Request]  # they differ in the fragment at most, and share one fetch


class Batch:
    """A lane works through one site's requests. Lanes are opened while connections are to spare.

    The opener queues for a connection like any request. So sites under way are served before many new ones are
    begun, and their connections are reused; and slow sites, however many, cannot shut the others out.
    """

    def __init__(self, fetch: Fetch, connections: asyncio.Semaphore, per_site: int) -> None:
        self._fetch = fetch
        self._connections = connections
        self._per_site = per_site
        self._lanes: set[asyncio.Task[None]] = set()
        self._lane_closed = asyncio.Event()
        self._done: asyncio.Queue[tuple[Reply, Copies] | BaseException] = asyncio.Queue()
        self._buffered_bytes = 0
        self._has_room = asyncio.Event()
        self._has_room.set()

    async def replies(self, requests: Iterable[Request]) -> AsyncGenerator[Reply, None]:
        queues = _queues_by_site(requests)
        fetches = sum(map(len, queues))
        opener = asyncio.create_task(self._open_lanes(queues))
        try:
            for _ in range(fetches):
                done = await self._done.get()
                if isinstance(done, BaseException):
                    raise done
                reply, copies = done
                self._account(-_weight(reply))
                for request in copies:
                    yield reply if request.url == reply.url else replace(reply, url=request.url)
        finally:
            tasks = [opener, *self._lanes]
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _open_lanes(self, queues: list[deque[Copies]]) -> None:
        for queue, lanes in _turns(queues, self._per_site):
            async with self._connections:
                pass
            await self._has_room.wait()
            while len(self._lanes) >= _MOST_LANES:
                self._lane_closed.clear()
                await self._lane_closed.wait()
            for _ in range(min(lanes, len(queue))):
                self._open_lane(queue)
            await asyncio.sleep(0)  # the new lanes take their connections before we look for a spare one

    def _open_lane(self, queue: deque[Copies]) -> None:
        lane = asyncio.create_task(self._work_through(queue))
        self._lanes.add(lane)
        lane.add_done_callback(self._close_lane)

    async def _work_through(self, queue: deque[Copies]) -> None:
        relieved = False

        def hand_over() -> None:
            """A link shortener's other URLs need not wait for the site that this one leads to."""
            nonlocal relieved
            if queue and not relieved and len(self._lanes) < _MOST_LANES // 2:
                relieved = True
                self._open_lane(queue)

        while queue and not relieved:
            copies = queue.popleft()
            while not self._has_room.is_set():
                await self._has_room.wait()
            self._deliver(await self._fetch(copies[0], hand_over), copies)

    def _deliver(self, reply: Reply, copies: Copies) -> None:
        self._account(_weight(reply))
        self._done.put_nowait((reply, copies))

    def _close_lane(self, lane: asyncio.Task[None]) -> None:
        self._lanes.discard(lane)
        self._lane_closed.set()
        if not lane.cancelled() and (error := lane.exception()):
            self._done.put_nowait(error)

    def _account(self, change_bytes: int) -> None:
        self._buffered_bytes += change_bytes
        if self._buffered_bytes < _BUFFER_BYTES:
            self._has_room.set()
        else:
            self._has_room.clear()


def _turns(queues: list[deque[Copies]], per_site: int) -> Iterator[tuple[deque[Copies], int]]:
    """Each queue, with the lanes to open for it. Connecting is costly, so a small site gets its second lane last."""
    small = [queue for queue in queues if len(queue) <= _FEW_FETCHES]
    yield from [(queue, per_site) for queue in queues if len(queue) > _FEW_FETCHES]
    yield from ((queue, 1) for queue in small)
    yield from ((queue, per_site - 1) for queue in small if queue)


def _weight(reply: Reply) -> int:
    return max(len(reply.body), _LEAST_WEIGHT_BYTES)


def _queues_by_site(requests: Iterable[Request]) -> list[deque[Copies]]:
    """The longest first, since it decides when the batch ends."""
    copies: defaultdict[tuple[str, str | None, str | None], Copies] = defaultdict(list)
    for request in requests:
        copies[request.url.partition("#")[0], request.etag, request.last_modified].append(request)
    queues: defaultdict[str, deque[Copies]] = defaultdict(deque)
    for same in copies.values():
        queues[site_of(same[0].url)].append(same)
    return sorted(queues.values(), key=len, reverse=True)
