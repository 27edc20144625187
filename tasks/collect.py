"""Collects pages for any purpose: fetches, reads and checks them, and commits the results.

The stages overlap. Fetching runs on an event loop, and batches of its replies go to one reader process a core.
A page whose document is more than one reply comes round again, with its further fetches.
"""

import asyncio
import os
from collections.abc import AsyncGenerator, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, aclosing, closing, nullcontext
from dataclasses import dataclass, field, replace
from typing import Protocol

from citewatch.schemas.progress import Progress
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.checks.version import judge_version
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.further import FurtherFetches
from citewatch.tasks.jobs import Job
from citewatch.tasks.reader_process import ReaderProcess
from citewatch.tasks.recorder import Recorder
from citewatch.tasks.sites import host_of, is_among
from citewatch.warehouse.store import Store

_BATCH_PAGES = 32
_BATCH_BYTES = 6 << 20
_PAGES_WORTH_A_PROCESS = 50
_MAX_DEFAULT_PROCESSES = 8  # one fetching loop cannot feed more


class Plan(Protocol):
    """Which pages to collect, and where from: a list of URLs, an archive's captures, or the store's own fetches."""

    @property
    def label(self) -> str | None:
        """Names the work in the progress display. None if the plan shows its own progress."""

    def __len__(self) -> int:
        """About how many pages there are."""

    def jobs(self, store: Store, settings: Settings) -> AsyncGenerator[Job, None]:
        """The fetch stage."""


@dataclass
class Collected:
    pages: int = 0
    citations: int = 0
    not_modified: list[Job] = field(default_factory=list)  # among the pages; the caller records these
    unfetched: list[str] = field(default_factory=list)  # URLs that our own outage kept from us


def collect(
    store: Store,
    settings: Settings,
    plan: Plan,
    *,
    checks: Collection[str] | None = None,
    archive: bool = True,
    share: float = 1,
) -> Collected:
    """Runs the named checks, or all, on the plan's pages, and returns when everything is committed.

    A fetch that fails through our own outage is not recorded, so a later run makes it again. Without `archive` there
    is no later run: such a fetch is checked like any other failure, and only the checks' rows are kept.
    A plan that is one of several batches has its `share` of the browser's budget.
    """
    collected, private_hosts = Collected(), settings.fetch.private_hosts
    progress = Progress(plan.label or "", len(plan))

    def advance(pages: int) -> None:
        if plan.label:
            progress.advance(pages)

    async def jobs_to_read() -> AsyncGenerator[Job, None]:
        async with aclosing(plan.jobs(store, settings)) as jobs:
            async for job in jobs:
                if archive and job.reply.failure == Outcome.OWN_OUTAGE:
                    collected.unfetched.append(job.reply.url)
                    continue
                if private_hosts and is_among(host_of(job.reply.url), private_hosts):
                    job = replace(job, named_host=True)
                collected.pages += 1
                collected.citations += len(job.citations)
                if job.not_modified:
                    collected.not_modified.append(job)
                    advance(1)
                else:
                    yield job

    if len(plan):
        recorder = Recorder(store, judge_version(settings.read), archive=archive)
        with progress if plan.label else nullcontext():
            further = FurtherFetches(store, settings, share)
            run_to_end(_examine_all(jobs_to_read(), further, len(plan), settings, checks, recorder, advance))
    return collected


async def _examine_all(
    jobs: AsyncGenerator[Job, None],
    further: FurtherFetches,
    pages: int,
    settings: Settings,
    checks: Collection[str] | None,
    recorder: Recorder,
    on_examined: Callable[[int], None],
) -> None:
    processes = _process_count(settings.read.processes, pages)
    queue: asyncio.Queue[Job | None] = asyncio.Queue(2 * _BATCH_PAGES)
    loop = asyncio.get_running_loop()

    async def feed() -> None:
        await put_all(jobs)
        while further.holds_jobs:
            await put_all(further.jobs())
        await queue.put(None)

    async def put_all(stream: AsyncGenerator[Job, None]) -> None:
        async with aclosing(stream):
            async for job in stream:
                await queue.put(job)
        await queue.join()

    def examine_and_record(batch: list[Job], reader: ReaderProcess) -> int:
        checked = zip(batch, reader.examine(batch, checks=checks), strict=True)
        ready = [each for job, examined in checked for each in further.sift(job, examined)]
        for job, examined in ready:
            recorder.add(job, examined)
        if recorder.is_full:
            recorder.commit(only_if_full=True)
        return len(ready)

    async def keep_busy(reader: ReaderProcess) -> None:
        while batch := await _next_batch(queue):
            on_examined(await loop.run_in_executor(threads, examine_and_record, batch, reader))
            for _ in batch:
                queue.task_done()

    async def commit_now_and_then(reading: list[asyncio.Task[None]]) -> None:
        while (await asyncio.wait(reading, timeout=settings.archive.commit_every_s))[1]:
            await loop.run_in_executor(threads, recorder.commit)

    # Left in reverse: the readers stop, which frees the threads, and then what was checked is committed.
    with recorder, ThreadPoolExecutor(processes + 1, "citewatch-read") as threads, ExitStack() as stack:
        readers = [stack.enter_context(closing(ReaderProcess(settings))) for _ in range(processes)]
        try:
            async with further, asyncio.TaskGroup() as group:
                group.create_task(feed())
                group.create_task(commit_now_and_then([group.create_task(keep_busy(reader)) for reader in readers]))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from failures.exceptions[0].__cause__


def _process_count(wanted: int | None, pages: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(wanted or min(cores, _MAX_DEFAULT_PROCESSES), 1 + pages // _PAGES_WORTH_A_PROCESS)


async def _next_batch(queue: asyncio.Queue[Job | None]) -> list[Job]:
    """The jobs that are waiting, up to a batch's limits. Empty at the end of the stream."""
    batch: list[Job] = []
    size_bytes = 0
    while not batch or (not queue.empty() and len(batch) < _BATCH_PAGES and size_bytes < _BATCH_BYTES):
        job = await queue.get()
        if job is None:
            queue.put_nowait(None)  # for the other readers
            break
        batch.append(job)
        size_bytes += len(job.reply.body)
    return batch
