"""Asks an archive about the stored citations, and judges what it has."""

import asyncio
import random
from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from yarl import URL

from citewatch.schemas.backfills import Search
from citewatch.schemas.days import Days
from citewatch.schemas.progress import Progress
from citewatch.schemas.replies import Purpose, Reply
from citewatch.schemas.settings import Settings
from citewatch.tasks.collect import judge_jobs
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.fetch.archives.archive_client import ArchiveClient
from citewatch.tasks.fetch.archives.captures import (
    Archive,
    ArchiveError,
    CaptureFinder,
    DamagedCaptureError,
    UnprovenArchiveError,
    no_capture_detail,
)
from citewatch.tasks.fetch.archives.memento import MementoArchive
from citewatch.tasks.fetch.archives.warc_archive import open_warcs
from citewatch.tasks.jobs import Cited, Job
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

_MOST_CAUSES_KEPT = 5
_MOST_URLS_PUT_OFF = 1000


@dataclass(frozen=True)
class _Questions:
    urls: int
    citations: int
    answered_before: int
    by_url: Iterator[list[Row]]


def backfill_from_warcs(store: Store, settings: Settings, paths: Sequence[Path], days: Days | None = None) -> Search:
    """Reads the files anew each time, and keeps only what is nearer than the captures that the store has."""
    with (
        open_warcs(paths, settings.fetch.max_size_bytes) as archive,
        _questions(store, settings, days, None, again=True) as questions,
    ):
        search = run_to_end(_Run(archive, settings, questions, at_once=1, patience=None).judge(store))
    search.damaged_records, search.damage = archive.damaged_records, tuple(archive.damage)
    return search


def backfill_from_archive(
    store: Store, settings: Settings, base: URL, days: Days | None = None, again: bool = False
) -> Search:
    """Asks only what this archive has not answered, unless `again`."""

    async def work(questions: _Questions) -> Search:
        async with ArchiveClient(base, settings) as client:
            limits = settings.backfill.connections, settings.backfill.failures_in_a_row
            return await _Run(MementoArchive(client), settings, questions, *limits).judge(store)

    with _questions(store, settings, days, str(base), again=again) as questions:
        return run_to_end(work(questions))


@contextmanager
def _questions(
    store: Store, settings: Settings, days: Days | None, origin: str | None, *, again: bool
) -> Iterator[_Questions]:
    """`origin` is the archive whose earlier answers count; with None, those of all do."""
    no_capture = no_capture_detail(settings.backfill.max_gap_days)
    with store.views(days=days) as views:
        views.execute(
            "steps/backfill/questions", any_origin=not origin, origin=origin or "", no_capture=no_capture, again=again
        )
        counts = views.row("steps/backfill/question_counts")
        rows = views.stream("steps/backfill/questions_in_order", shuffle=random.getrandbits(32))
        yield _Questions(**counts, by_url=(list(group) for _, group in groupby(rows, itemgetter("url"))))


class _Run:
    def __init__(
        self, archive: Archive, settings: Settings, questions: _Questions, at_once: int, patience: int | None
    ) -> None:
        """`patience` is how many URLs may fail in a row before the rest is left to the next run."""
        self._archive = archive
        self._settings = settings
        self._questions = questions
        self._at_once = at_once
        self._patience = patience
        # A citation counts as failed until it has its answer.
        self._search = Search(
            origin=archive.origin,
            answered_before=questions.answered_before,
            asked=questions.citations,
            failed=questions.citations,
        )
        self._progress = Progress("URLs looked up", questions.urls)
        self._found: asyncio.Queue[Job | None] = asyncio.Queue(at_once)
        self._put_off: list[list[Row]] = []
        self._failures_in_a_row = 0

    async def judge(self, store: Store) -> Search:
        if self._questions.urls:
            with self._progress:
                await judge_jobs(self._jobs(), store, self._settings, _Unseen("", self._questions.urls))
        return self._search

    async def _jobs(self) -> AsyncGenerator[Job, None]:
        asking = asyncio.create_task(self._ask_all())
        try:
            while job := await self._found.get():
                yield job
            await asking
        finally:
            asking.cancel()
            await asyncio.wait([asking])

    async def _ask_all(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(self._at_once):
                    group.create_task(self._ask_each(self._questions.by_url, may_put_off=True))
            await self._ask_each(self._put_off, may_put_off=False)
        except Exception as error:
            await self._found.put(None)
            raise error.exceptions[0] if isinstance(error, ExceptionGroup) else error from None
        await self._found.put(None)

    async def _ask_each(self, by_url: Iterable[list[Row]], *, may_put_off: bool) -> None:
        for rows in by_url:
            if self._patience and self._failures_in_a_row >= self._patience:
                return
            try:
                await self._ask(rows)
                self._failures_in_a_row = 0
            except ArchiveError as error:
                if isinstance(error, UnprovenArchiveError) and may_put_off and len(self._put_off) < _MOST_URLS_PUT_OFF:
                    self._put_off.append(rows)  # another URL's capture may yet prove the archive
                    continue
                self._failures_in_a_row += 1
                self._search.failures = tuple(dict.fromkeys([*self._search.failures, str(error)]))[:_MOST_CAUSES_KEPT]
            self._progress.advance()

    async def _ask(self, rows: list[Row]) -> None:
        """Citations of one URL that lead to the same capture share its fetch."""
        times: list[datetime] = list(dict.fromkeys(row["cited_at"] for row in rows))
        finder = CaptureFinder(self._archive, self._settings, rows[0]["url"], times)
        reply: Reply | None = None
        sharing: list[Row] = []
        try:
            for at, cited_then in groupby(rows, itemgetter("cited_at")):
                try:
                    found = await finder.reply_at(at)
                except DamagedCaptureError:
                    citations = len(list(cited_then))
                    self._search.failed -= citations
                    self._search.damaged += citations
                    continue
                if reply and found != reply:
                    await self._hand_on(reply, sharing)
                    sharing = []
                reply = found
                sharing += cited_then
        except ArchiveError:
            if reply:
                await self._hand_on(reply, sharing)
            raise
        if reply:
            await self._hand_on(reply, sharing)

    async def _hand_on(self, reply: Reply, rows: list[Row]) -> None:
        """One fetch for each sample, so that a sample's views hold the fetches of all its citations."""
        self._search.failed -= len(rows)
        news = sorted(Cited(row["sample"], row["citation_id"], row["quote"]) for row in rows if _is_news(reply, row))
        if reply.status is None:
            self._search.no_capture += len(news)
        else:
            self._search.captures += len(news)
        for _, citations in groupby(news, lambda cited: cited.sample):
            await self._found.put(Job(reply, list(citations), Purpose.BACKFILL))


class _Unseen(Progress):
    """Progress is shown in URLs, of which one may give any number of jobs."""

    def advance(self, steps: int = 1) -> None:
        self.done += steps


def _is_news(reply: Reply, row: Row) -> bool:
    if not row["answered"]:
        return True
    gap_us = abs(reply.fetched_at - row["cited_at"]) // timedelta(microseconds=1)
    return reply.status is not None and (row["nearest_gap_us"] is None or gap_us < row["nearest_gap_us"])
