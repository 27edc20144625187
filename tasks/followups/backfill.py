"""Asks an archive about the stored citations, and judges what it has."""

import asyncio
import random
from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext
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
from citewatch.tasks.collect import collect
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
        plan = _CapturePlan(archive, nullcontext(), settings, questions, at_once=1, patience=None)
        collect(store, settings, plan)
    plan.search.damaged_records, plan.search.damage = archive.damaged_records, tuple(archive.damage)
    return plan.search


def backfill_from_archive(
    store: Store, settings: Settings, base: URL, days: Days | None = None, again: bool = False
) -> Search:
    """Asks only what this archive has not answered, unless `again`."""
    client = ArchiveClient(base, settings)
    limits = settings.backfill.connections, settings.backfill.failures_in_a_row
    with _questions(store, settings, days, str(base), again=again) as questions:
        plan = _CapturePlan(MementoArchive(client), client, settings, questions, *limits)
        collect(store, settings, plan)
    return plan.search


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


class _CapturePlan:
    """The captures that an archive has from the times at which the URLs were cited."""

    label = None  # progress is shown in URLs, of which one may give any number of jobs

    def __init__(
        self,
        archive: Archive,
        connection: AbstractAsyncContextManager[object],
        settings: Settings,
        questions: _Questions,
        at_once: int,
        patience: int | None,
    ) -> None:
        """`patience` is how many URLs may fail in a row before the rest is left to the next run."""
        self._archive = archive
        self._connection = connection
        self._settings = settings
        self._questions = questions
        self._at_once = at_once
        self._patience = patience
        # A citation counts as failed until it has its answer.
        self.search = Search(
            origin=archive.origin,
            answered_before=questions.answered_before,
            asked=questions.citations,
            failed=questions.citations,
        )
        self._progress = Progress("URLs looked up", questions.urls)
        self._found: asyncio.Queue[Job | None] = asyncio.Queue(at_once)
        self._put_off: list[list[Row]] = []
        self._failures_in_a_row = 0

    def __len__(self) -> int:
        return self._questions.urls

    async def jobs(self, store: Store, settings: Settings) -> AsyncGenerator[Job, None]:
        async with self._connection:
            asking = asyncio.create_task(self._ask_all())
            try:
                with self._progress:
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
                self.search.failures = tuple(dict.fromkeys([*self.search.failures, str(error)]))[:_MOST_CAUSES_KEPT]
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
                    self.search.failed -= citations
                    self.search.damaged += citations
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
        self.search.failed -= len(rows)
        news = sorted(Cited(row["sample"], row["citation_id"], row["quote"]) for row in rows if _is_news(reply, row))
        if reply.status is None:
            self.search.no_capture += len(news)
        else:
            self.search.captures += len(news)
        for _, citations in groupby(news, lambda cited: cited.sample):
            await self._found.put(Job(reply, list(citations), Purpose.BACKFILL))


def _is_news(reply: Reply, row: Row) -> bool:
    """Whether this is the citation's first answer from an archive, or a capture nearer in time than its others."""
    if not row["answered"]:
        return True
    gap_us = abs(reply.fetched_at - row["cited_at"]) // timedelta(microseconds=1)
    return reply.status is not None and (row["nearest_gap_us"] is None or gap_us < row["nearest_gap_us"])
