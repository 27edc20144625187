"""Judges single citations as they come, on pages that are kept for a while. It lives on one event loop."""

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple, Self

from cachetools import TTLCache

from citewatch.schemas.identities import citation_id
from citewatch.schemas.judgements import Judgement
from citewatch.schemas.log_rows import LogRow
from citewatch.schemas.pages import Rest, Via
from citewatch.schemas.replies import Purpose, Reply, Request
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.checks.judgements import judge_quotes
from citewatch.tasks.examine import put_together, read_part
from citewatch.tasks.fetch.fetcher import Fetcher
from citewatch.tasks.jobs import Cited, Job, ReadReply
from citewatch.tasks.reader_process import ReaderFailure, ReaderProcess

_THREADS = 4
_KEPT_PAGES = 1000
_KEPT_CHARS = 32 << 20


class _Wanted(NamedTuple):
    """A cited page, or a further fetch for one."""

    url: str
    via: Via | None = None
    cited_url: str = ""


class InlineJudge:
    def __init__(self, settings: Settings, keep_pages_s: float) -> None:
        self._settings = settings
        self._recent: TTLCache[_Wanted, ReadReply] = TTLCache(_KEPT_CHARS, keep_pages_s, getsizeof=_weight)
        self._loading: dict[_Wanted, asyncio.Task[ReadReply]] = {}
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
        so_far: dict[str, list[Judgement]] = {}
        tasks = [asyncio.create_task(self._fetch_and_judge(url, by_url[url], so_far)) for url in by_url]
        try:
            for task in (await asyncio.wait(tasks, timeout=deadline_s))[0] if tasks else ():
                task.result()
        finally:
            for task in tasks:
                task.cancel()
        judged = {url: iter(so_far.get(url) or self._too_late(url, by_url[url])) for url in by_url}
        return [next(judged[row.url]) for row in rows]

    async def _fetch_and_judge(self, url: str, rows: list[LogRow], so_far: dict[str, list[Judgement]]) -> None:
        """Puts the judgements in `so_far` after each reply, so that they stand if a further one comes too late."""
        first = await self._part(_Wanted(url))
        further: dict[Rest, ReadReply] = {}
        loop = asyncio.get_running_loop()
        while True:
            so_far[url], wanted = await loop.run_in_executor(self._threads, self._judge, first, further, rows)
            if not wanted or wanted[0].via is Via.SCRIPT:  # no browser is quick enough
                return
            further[wanted[0]] = await self._part(_Wanted(wanted[0].url or "", wanted[0].via, url))

    async def _part(self, key: _Wanted) -> ReadReply:
        if part := self._recent.get(key):
            return part
        if key not in self._loading:
            self._loading[key] = asyncio.create_task(self._load(key))
            self._loading[key].add_done_callback(lambda _: self._loading.pop(key))
        # Others may wait for the same page, and one that comes too late for us serves the next call.
        return await asyncio.shield(self._loading[key])

    async def _load(self, key: _Wanted) -> ReadReply:
        reply = await self._fetcher.fetch(Request(key.url, same_site_only=key.via is not None))
        is_pdf = b"%PDF-" in reply.body[:1024]
        threads, reader = (self._pdf_thread, self._read_apart) if is_pdf else (self._threads, self._read_here)
        part = await asyncio.get_running_loop().run_in_executor(threads, reader, (reply, key))
        if isinstance(part, ReaderFailure):
            (part,) = _read_all([(part.in_place_of(reply), key)], self._settings)
        if reply.failure is None and reply.status is not None and reply.status < 500 and reply.status not in (408, 429):
            self._recent[key] = part
        return part

    def _read_here(self, fetched: tuple[Reply, _Wanted]) -> ReadReply | ReaderFailure:
        try:
            return _read_all([fetched], self._settings)[0]
        except Exception as error:
            return ReaderFailure(f"the reader raised {type(error).__name__}")

    def _read_apart(self, fetched: tuple[Reply, _Wanted]) -> ReadReply | ReaderFailure:
        """A PDF can crash its parser, which must not take the caller's process with it."""
        self._pdf_reader = self._pdf_reader or ReaderProcess(self._settings)
        return self._pdf_reader.run(_read_all, [fetched])[0]

    def _too_late(self, url: str, rows: list[LogRow]) -> list[Judgement]:
        reply = Reply(url, datetime.now(UTC), failure=Outcome.TIMEOUT, detail="the deadline passed before it was read")
        return self._judge(read_part(reply, self._settings), {}, rows)[0]

    def _judge(
        self, first: ReadReply, further: Mapping[Rest, ReadReply], rows: list[LogRow]
    ) -> tuple[list[Judgement], list[Rest]]:
        """The judgements, and the further fetches that could change them."""
        days = [(row.cited_at or datetime.now(UTC)).date() for row in rows]
        cited = [
            Cited(0, citation_id(row.url, row.quote, day), row.quote, row.kind)
            for row, day in zip(rows, days, strict=True)
        ]
        page = put_together(Job(first.reply, cited, Purpose.FIRST), first, further)
        (judged,) = judge_quotes([page], self._settings)
        judgements = [
            Judgement.of_row(judgement | {"day": day, "kind": row.kind, "url": row.url, "quote": row.quote})
            for row, day, judgement in zip(rows, days, judged, strict=True)
        ]
        return judgements, page.unfetched


def _read_all(fetched: Sequence[tuple[Reply, _Wanted]], settings: Settings) -> list[ReadReply]:
    """Reads the replies and drops their bodies, which would fill the cache."""
    return [
        read_part(reply, settings, key.via, key.cited_url)._replace(reply=replace(reply, body=b""))
        for reply, key in fetched
    ]


def _weight(part: ReadReply) -> int:
    """Its characters, within bounds: the cache holds so many pages at most, and refuses what is larger than itself."""
    return min(max(len(part.page.visible.text), _KEPT_CHARS // _KEPT_PAGES), _KEPT_CHARS)
