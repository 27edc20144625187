"""Judges single citations as they come, on pages that are kept for a while. It lives on one event loop."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Self

from citewatch.schemas.identities import citation_id
from citewatch.schemas.judgements import Judgement
from citewatch.schemas.log_rows import LogRow
from citewatch.schemas.replies import Purpose, Reply, Request
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.checks.quote.judge import Case, judge_pages
from citewatch.tasks.examine import Examined, examine, judge_version
from citewatch.tasks.fetch.fetcher import Fetcher
from citewatch.tasks.jobs import Cited, Job, judgement_rows
from citewatch.tasks.reader_process import ReaderProcess

_THREADS = 4
_KEPT_PAGES = 1000
_KEPT_CHARS = 32 << 20


@dataclass(frozen=True)
class _Read:
    reply: Reply  # without its body
    examined: Examined
    at: float

    @property
    def chars(self) -> int:
        return len(self.examined.page.visible.text)


class InlineJudge:
    def __init__(self, settings: Settings, keep_pages_s: float) -> None:
        self._settings = settings
        self._keep_pages_s = keep_pages_s
        self._recent: OrderedDict[str, _Read] = OrderedDict()
        self._recent_chars = 0
        self._loading: dict[str, asyncio.Task[_Read]] = {}
        self._threads = ThreadPoolExecutor(_THREADS, "citewatch-check")
        self._pdf_thread = ThreadPoolExecutor(1, "citewatch-pdf")
        self._pdf_reader: ReaderProcess | None = None
        self._resources = AsyncExitStack()

    async def __aenter__(self) -> Self:
        self._fetcher = await self._resources.enter_async_context(Fetcher(self._settings.fetch))
        self._too_late("", [None])  # pays for the imports now, not under the first deadline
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
        quotes: dict[str, list[str | None]] = {}
        for row in rows:
            quotes.setdefault(row.url, []).append(row.quote)
        tasks = {url: asyncio.create_task(self._judge_page(url, quotes[url])) for url in quotes}
        try:
            if tasks:
                await asyncio.wait(tasks.values(), timeout=deadline_s)
            answers = {url: task.result() for url, task in tasks.items() if task.done()}
        finally:
            for task in tasks.values():
                task.cancel()
        late = [url for url in quotes if url not in answers]
        answers |= {url: self._too_late(url, quotes[url]) for url in late}
        findings = {url: iter(examined.findings) for url, (_, examined) in answers.items()}
        return [
            self._judgement(row, answers[row.url][0], replace(answers[row.url][1], findings=[next(findings[row.url])]))
            for row in rows
        ]

    async def _judge_page(self, url: str, quotes: list[str | None]) -> tuple[Reply, Examined]:
        read = self._recent.get(url)
        if read is None or time.monotonic() - read.at > self._keep_pages_s:
            if url not in self._loading:
                self._loading[url] = asyncio.create_task(self._load(url))
                self._loading[url].add_done_callback(lambda _: self._loading.pop(url))
            # Others may wait for the same page, and one that comes too late for us serves the next call.
            read = await asyncio.shield(self._loading[url])
        cases = [Case(url, read.examined.page, quotes)]
        (findings,) = await asyncio.get_running_loop().run_in_executor(self._threads, judge_pages, cases)
        return read.reply, replace(read.examined, findings=findings)

    async def _load(self, url: str) -> _Read:
        reply = await self._fetcher.fetch(Request(url))
        is_pdf = b"%PDF-" in reply.body[:1024]
        threads, reader = (self._pdf_thread, self._read_apart) if is_pdf else (self._threads, self._read_here)
        examined = await asyncio.get_running_loop().run_in_executor(threads, reader, reply)
        read = _Read(replace(reply, body=b""), examined, time.monotonic())
        if reply.failure is None and reply.status is not None and reply.status < 500 and reply.status not in (408, 429):
            self._keep(url, read)
        return read

    def _read_here(self, reply: Reply) -> Examined:
        try:
            return examine([(reply, [])], self._settings.read)[0]
        except Exception as error:
            failed = replace(reply, failure=Outcome.READER_FAILED, detail=f"the reader raised {type(error).__name__}")
            return examine([(failed, [])], self._settings.read)[0]

    def _read_apart(self, reply: Reply) -> Examined:
        """A PDF can crash its parser, which must not take the caller's process with it."""
        self._pdf_reader = self._pdf_reader or ReaderProcess(self._settings.read)
        return self._pdf_reader.examine([(reply, [])])[0]

    def _keep(self, url: str, read: _Read) -> None:
        if stale := self._recent.pop(url, None):
            self._recent_chars -= stale.chars
        self._recent[url] = read
        self._recent_chars += read.chars
        while len(self._recent) > _KEPT_PAGES or self._recent_chars > _KEPT_CHARS:
            self._recent_chars -= self._recent.popitem(last=False)[1].chars

    def _too_late(self, url: str, quotes: list[str | None]) -> tuple[Reply, Examined]:
        reply = Reply(url, datetime.now(UTC), failure=Outcome.TIMEOUT, detail="the deadline passed before it was read")
        return reply, examine([(reply, quotes)], self._settings.read)[0]

    def _judgement(self, row: LogRow, reply: Reply, examined: Examined) -> Judgement:
        day = (row.cited_at or datetime.now(UTC)).date()
        job = Job(reply, [Cited(0, citation_id(row.url, row.quote, day), row.quote)], Purpose.FIRST)
        (judged,) = judgement_rows(job, examined, judge_version(self._settings.read))
        return Judgement.of_row(judged | {"day": day, "kind": row.kind, "url": row.url, "quote": row.quote})
