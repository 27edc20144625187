"""Many requests at once: each site gets its own workers, and replies wait in a bounded buffer."""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Iterator
from dataclasses import replace

from citewatch.schemas.replies import Reply, Request
from citewatch.tasks.sites import site_of

_BUFFER_BYTES = 32 * 2**20
_LEAST_WEIGHT_BYTES = 32 * 1024
_MOST_WORKERS = 4096
_FEW_FETCHES = 8

Fetch = Callable[[Request, Callable[[], None]], Awaitable[Reply]]  # calls back when redirected to another site
SameRequests = list[Request]  # they differ in the fragment at most, and share one fetch


class Batch:
    """A site worker makes one site's requests in turn. Workers start while there are spare connections.

    The task that starts them queues for a connection like any request. So sites under way are served before many new
    ones are begun, and their connections are reused; and slow sites, however many, cannot shut the others out.
    """

    def __init__(self, fetch: Fetch, connections: asyncio.Semaphore, per_site: int) -> None:
        self._fetch = fetch
        self._connections = connections
        self._per_site = per_site
        self._workers: set[asyncio.Task[None]] = set()
        self._worker_ended = asyncio.Event()
        self._done: asyncio.Queue[tuple[Reply, SameRequests] | BaseException] = asyncio.Queue()
        self._buffered_bytes = 0
        self._has_room = asyncio.Event()
        self._has_room.set()

    async def replies(self, requests: Iterable[Request]) -> AsyncGenerator[Reply, None]:
        queues = _queues_by_site(requests)
        fetches = sum(map(len, queues))
        starter = asyncio.create_task(self._start_workers(queues))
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
            tasks = [starter, *self._workers]
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _start_workers(self, queues: list[deque[SameRequests]]) -> None:
        for queue, workers in _turns(queues, self._per_site):
            async with self._connections:
                pass
            await self._has_room.wait()
            while len(self._workers) >= _MOST_WORKERS:
                self._worker_ended.clear()
                await self._worker_ended.wait()
            for _ in range(min(workers, len(queue))):
                self._start_worker(queue)
            await asyncio.sleep(0)  # the new workers take their connections before we look for a spare one

    def _start_worker(self, queue: deque[SameRequests]) -> None:
        worker = asyncio.create_task(self._work_through(queue))
        self._workers.add(worker)
        worker.add_done_callback(self._end_worker)

    async def _work_through(self, queue: deque[SameRequests]) -> None:
        handed_over = False

        def hand_over() -> None:
            """Leaves the queue to a new worker, so that a link shortener's other URLs do not wait for this one."""
            nonlocal handed_over
            if queue and not handed_over and len(self._workers) < _MOST_WORKERS // 2:
                handed_over = True
                self._start_worker(queue)

        while queue and not handed_over:
            copies = queue.popleft()
            while not self._has_room.is_set():
                await self._has_room.wait()
            self._deliver(await self._fetch(copies[0], hand_over), copies)

    def _deliver(self, reply: Reply, copies: SameRequests) -> None:
        self._account(_weight(reply))
        self._done.put_nowait((reply, copies))

    def _end_worker(self, worker: asyncio.Task[None]) -> None:
        self._workers.discard(worker)
        self._worker_ended.set()
        if not worker.cancelled() and (error := worker.exception()):
            self._done.put_nowait(error)

    def _account(self, change_bytes: int) -> None:
        self._buffered_bytes += change_bytes
        if self._buffered_bytes < _BUFFER_BYTES:
            self._has_room.set()
        else:
            self._has_room.clear()


def _turns(queues: list[deque[SameRequests]], per_site: int) -> Iterator[tuple[deque[SameRequests], int]]:
    """Each queue, with how many workers to start. Connecting is costly, so a small site gets its second one last."""
    small = [queue for queue in queues if len(queue) <= _FEW_FETCHES]
    yield from [(queue, per_site) for queue in queues if len(queue) > _FEW_FETCHES]
    yield from ((queue, 1) for queue in small)
    yield from ((queue, per_site - 1) for queue in small if queue)


def _weight(reply: Reply) -> int:
    return max(len(reply.body), _LEAST_WEIGHT_BYTES)


def _queues_by_site(requests: Iterable[Request]) -> list[deque[SameRequests]]:
    """One queue a site. The longest comes first, since it decides when the batch ends."""
    copies: defaultdict[tuple[str, str | None, str | None], SameRequests] = defaultdict(list)
    for request in requests:
        copies[request.url.partition("#")[0], request.etag, request.last_modified].append(request)
    queues: defaultdict[str, deque[SameRequests]] = defaultdict(deque)
    for same in copies.values():
        queues[site_of(same[0].url)].append(same)
    return sorted(queues.values(), key=len, reverse=True)
