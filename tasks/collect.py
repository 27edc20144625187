"""Judges a stream of replies on every core."""

import asyncio
import os
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, aclosing, closing

from citewatch.schemas.progress import Progress
from citewatch.schemas.settings import Settings
from citewatch.schemas.settings.read import ReadSettings
from citewatch.tasks.examine import judge_version
from citewatch.tasks.jobs import Job
from citewatch.tasks.reader_process import ReaderProcess
from citewatch.tasks.recorder import Recorder
from citewatch.warehouse.store import Store

_BATCH_PAGES = 32
_BATCH_BYTES = 6 << 20
_PAGES_WORTH_A_PROCESS = 50
_MAX_DEFAULT_PROCESSES = 8  # one fetching loop cannot feed more


async def judge_jobs(
    jobs: AsyncGenerator[Job, None], store: Store, settings: Settings, progress: Progress, *, archive: bool = True
) -> None:
    """Returns when every job is committed. `progress` advances by one for each."""
    processes = _process_count(settings.read.processes, progress.total)
    queue: asyncio.Queue[Job | None] = asyncio.Queue(2 * _BATCH_PAGES)
    loop = asyncio.get_running_loop()

    async def feed() -> None:
        async with aclosing(jobs):
            async for job in jobs:
                await queue.put(job)
        await queue.put(None)

    async def read(reader: ReaderProcess) -> None:
        while batch := await _next_batch(queue):
            await loop.run_in_executor(threads, _examine_and_record, batch, reader, recorder)
            progress.advance(len(batch))

    async def commit_now_and_then(reading: list[asyncio.Task[None]]) -> None:
        while (await asyncio.wait(reading, timeout=settings.archive.commit_every_s))[1]:
            await loop.run_in_executor(threads, recorder.commit)

    # Left in reverse: the readers stop, which frees the threads, and then what was judged is committed.
    with (
        Recorder(store, judge_version(settings.read), archive=archive) as recorder,
        ThreadPoolExecutor(processes + 1, "citewatch-read") as threads,
        ExitStack() as stack,
    ):
        readers = _start_readers(settings.read, processes, stack)
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(feed())
                group.create_task(commit_now_and_then([group.create_task(read(reader)) for reader in readers]))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from failures.exceptions[0].__cause__


def _start_readers(settings: ReadSettings, count: int, stack: ExitStack) -> list[ReaderProcess]:
    return [stack.enter_context(closing(ReaderProcess(settings))) for _ in range(count)]


def _process_count(wanted: int | None, pages: int | None) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = wanted or min(cores, _MAX_DEFAULT_PROCESSES)
    return count if pages is None else min(count, 1 + pages // _PAGES_WORTH_A_PROCESS)


async def _next_batch(queue: asyncio.Queue[Job | None]) -> list[Job]:
    """What is waiting, up to the limits. Empty at the end of the stream."""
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


def _examine_and_record(batch: list[Job], reader: ReaderProcess, recorder: Recorder) -> None:
    for job, examined in zip(batch, reader.examine([job.question for job in batch]), strict=True):
        recorder.add(job, examined)
    if recorder.is_full:
        recorder.commit(only_if_full=True)
