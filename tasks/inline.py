"""Judges single citations as they come, on pages that are kept for a while. It lives on one event loop."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import UTC, datetime
from typing import Self

from cachetools import TTLCache

from citewatch.schemas.identities import citation_id
from citewatch.schemas.judgements import Judgement
from citewatch.schemas.log_rows import LogRow
from citewatch.schemas.replies import Purpose, Reply, Request
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.checks.judgements import judge_quotes
from citewatch.tasks.examine import read
from citewatch.tasks.fetch.fetcher import Fetcher
from citewatch.tasks.jobs import Cited, Job, ReadPage
from citewatch.tasks.reader_process import ReaderFailure, ReaderProcess

_THREADS = 4
_KEPT_PAGES = 1000
_KEPT_CHARS = 32 << 20


class InlineJudge:
    def __init__(self, settings: Settings, keep_pages_s: float) -> None:
        self._settings = settings
        self._recent: TTLCache[str, ReadPage] = TTLCache(_KEPT_CHARS, keep_pages_s, getsizeof=_weight)
        self._loading: dict[str, asyncio.Task[ReadPage]] = {}
        self._threads = ThreadPoolExecutor(_THREADS, "citewatch-check")
        self._pdf_thread = ThreadPoolExecutor(1, "citewatch-pdf")
        self._pdf_reader: ReaderProcess | None = None
        self._resources = AsyncExitStack()

    async def __aenter__(self) -> Self:
        self._fetcher = await self._resources.enter_async_context(Fetcher(self._settings.fetch))
        self._too_late("", [])  # pays for the imports now, not under the first deadline
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._loading.values():
            task.cancel()
        await asyncio.gather(*self._loading.values(), return_exceptions=True)
        await self._resources.aclose()
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._pdf_reader:
            self._pdf_reader.close()
        self._pdf_thread.shutdown(wait=False, cancel_futures=True)

    async def judge(self, rows: Sequence[LogRow], deadline_s: float) -> list[Judgement]:
        """One judgement a row, in order."""
        by_url: dict[str, list[LogRow]] = {}
        for row in rows:
            by_url.setdefault(row.url, []).append(row)
        tasks = {url: asyncio.create_task(self._fetch_and_judge(url, by_url[url])) for url in by_url}
        try:
            if tasks:
                await asyncio.wait(tasks.values(), timeout=deadline_s)
            judged = {url: iter(task.result()) for url, task in tasks.items() if task.done()}
        finally:
            for task in tasks.values():
                task.cancel()
        judged |= {url: iter(self._too_late(url, by_url[url])) for url in by_url if url not in judged}
        return [next(judged[row.url]) for row in rows]

    async def _fetch_and_judge(self, url: str, rows: list[LogRow]) -> list[Judgement]:
        page = self._recent.get(url)
        if page is None:
            if url not in self._loading:
                self._loading[url] = asyncio.create_task(self._load(url))
                self._loading[url].add_done_callback(lambda _: self._loading.pop(url))
            # Others may wait for the same page, and one that comes too late for us serves the next call.
            page = await asyncio.shield(self._loading[url])
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._judge, page, rows)

    async def _load(self, url: str) -> ReadPage:
        reply = await self._fetcher.fetch(Request(url))
        is_pdf = b"%PDF-" in reply.body[:1024]
        threads, reader = (self._pdf_thread, self._read_apart) if is_pdf else (self._threads, self._read_here)
        job = Job(reply, [], Purpose.FIRST)
        page = await asyncio.get_running_loop().run_in_executor(threads, reader, job)
        if isinstance(page, ReaderFailure):
            (page,) = _read_all([page.applied_to(job)], self._settings)
        if reply.failure is None and reply.status is not None and reply.status < 500 and reply.status not in (408, 429):
            self._recent[url] = page
        return page

    def _read_here(self, job: Job) -> ReadPage | ReaderFailure:
        try:
            return _read_all([job], self._settings)[0]
        except Exception as error:
            return ReaderFailure(f"the reader raised {type(error).__name__}")

    def _read_apart(self, job: Job) -> ReadPage | ReaderFailure:
        """A PDF can crash its parser, which must not take the caller's process with it."""
        self._pdf_reader = self._pdf_reader or ReaderProcess(self._settings)
        return self._pdf_reader.run(_read_all, [job])[0]

    def _too_late(self, url: str, rows: list[LogRow]) -> list[Judgement]:
        reply = Reply(url, datetime.now(UTC), failure=Outcome.TIMEOUT, detail="the deadline passed before it was read")
        return self._judge(read(Job(reply, [], Purpose.FIRST), self._settings), rows)

    def _judge(self, page: ReadPage, rows: list[LogRow]) -> list[Judgement]:
        days = [(row.cited_at or datetime.now(UTC)).date() for row in rows]
        cited = [
            Cited(0, citation_id(row.url, row.quote, day), row.quote, row.kind)
            for row, day in zip(rows, days, strict=True)
        ]
        (judged,) = judge_quotes([replace(page, job=replace(page.job, citations=cited))], self._settings)
        return [
            Judgement.of_row(judgement | {"day": day, "kind": row.kind, "url": row.url, "quote": row.quote})
            for row, day, judgement in zip(rows, days, judged, strict=True)
        ]


def _read_all(jobs: Sequence[Job], settings: Settings) -> list[ReadPage]:
    """Reads the jobs and drops their bodies, which would fill the cache."""
    return [replace(read(job, settings), job=replace(job, reply=replace(job.reply, body=b""))) for job in jobs]


def _weight(page: ReadPage) -> int:
    """Its characters, within bounds: the cache holds so many pages at most, and refuses what is larger than itself."""
    return min(max(len(page.page.visible.text), _KEPT_CHARS // _KEPT_PAGES), _KEPT_CHARS)
