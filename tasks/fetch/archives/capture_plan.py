"""The fetch stage of a backfill: asks an archive for each citation's capture, several URLs at once."""

import asyncio
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from operator import itemgetter

from citewatch.schemas.backfills import Search
from citewatch.schemas.progress import Progress
from citewatch.schemas.replies import Purpose, Reply
from citewatch.schemas.settings import Settings
from citewatch.tasks.fetch.archives.captures import (
    Archive,
    ArchiveError,
    DamagedCaptureError,
    UnprovenArchiveError,
)
from citewatch.tasks.fetch.archives.finder import CaptureFinder, CaptureReader
from citewatch.tasks.jobs import Cited, Job
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

_MOST_URLS_POSTPONED = 1000


@dataclass(frozen=True)
class CitationsToLookUp:
    urls: int
    citations: int
    answered_before: int
    by_url: Iterator[list[Row]]  # each URL's citations, in the order of their times


class CapturePlan:
    """The captures that an archive has from the times at which the URLs were cited."""

    label = None  # progress is shown in URLs, of which one may give any number of jobs

    def __init__(
        self,
        archive: Archive,
        connection: AbstractAsyncContextManager[object],
        settings: Settings,
        questions: CitationsToLookUp,
        read: CaptureReader,
        at_once: int,
        most_failures: int | None,
    ) -> None:
        """`most_failures` is how many URLs may fail in a row before the rest is left to the next run."""
        self._archive = archive
        self._connection = connection
        self._settings = settings
        self._questions = questions
        self._read = read
        self._at_once = at_once
        self._most_failures = most_failures
        # A citation counts as failed until it has its answer.
        self.search = Search(
            origin=archive.origin,
            answered_before=questions.answered_before,
            asked=questions.citations,
            failed=questions.citations,
        )
        self._progress = Progress("URLs looked up", questions.urls)
        self._found: asyncio.Queue[Job | None] = asyncio.Queue(at_once)
        self._postponed: list[list[Row]] = []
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
                    group.create_task(self._ask_each(self._questions.by_url, may_postpone=True))
            await self._ask_each(self._postponed, may_postpone=False)
        except Exception as error:
            await self._found.put(None)
            raise error.exceptions[0] if isinstance(error, ExceptionGroup) else error from None
        await self._found.put(None)

    async def _ask_each(self, by_url: Iterable[list[Row]], *, may_postpone: bool) -> None:
        for rows in by_url:
            if self._most_failures and self._failures_in_a_row >= self._most_failures:
                return
            try:
                await self._ask(rows)
                self._failures_in_a_row = 0
            except ArchiveError as error:
                if (
                    isinstance(error, UnprovenArchiveError)
                    and may_postpone
                    and len(self._postponed) < _MOST_URLS_POSTPONED
                ):
                    self._postponed.append(rows)  # another URL's capture may yet prove the archive
                    continue
                self._failures_in_a_row += 1
                self.search.note_failure(str(error))
            self._progress.advance()

    async def _ask(self, rows: list[Row]) -> None:
        """Looks up one URL's citations. Those that lead to the same capture share its fetch."""
        times: list[datetime] = list(dict.fromkeys(row["cited_at"] for row in rows))
        finder = CaptureFinder(self._archive, self._settings, rows[0]["url"], times, self._read)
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
                    await self._give_jobs(reply, sharing)
                    sharing = []
                reply = found
                sharing += cited_then
        except ArchiveError:
            if reply:
                await self._give_jobs(reply, sharing)
            raise
        if reply:
            await self._give_jobs(reply, sharing)

    async def _give_jobs(self, reply: Reply, rows: list[Row]) -> None:
        """Queues the reply once for each sample, so that a sample's views hold the fetches of all its citations."""
        news = [(Cited(**row["cited"]), row["cited_at"]) for row in rows if _is_news(reply, row)]
        ascribed = [await self._with_alternatives(reply, cited, at) for cited, at in news if cited.alternatives]
        self.search.failed -= len(rows)
        if reply.status is None:
            self.search.no_capture += len(news)
        else:
            self.search.captures += len(news)
        plain = sorted(cited for cited, _ in news if not cited.alternatives)
        for _, citations in groupby(plain, lambda cited: cited.sample):
            await self._found.put(Job(reply, list(citations), Purpose.BACKFILL))
        for job in ascribed:
            await self._found.put(job)

    async def _with_alternatives(self, reply: Reply, cited: Cited, at: datetime) -> Job:
        """The job of a quote that is ascribed to several pages, with the capture of each from the citation's time."""
        job = Job(reply, [cited], Purpose.BACKFILL)
        for rest in cited.other_pages if reply.status else ():
            if rest.url and not rest.document:  # No archive is asked about the user's own documents.
                finder = CaptureFinder(self._archive, self._settings, rest.url, [at], self._read)
                with suppress(DamagedCaptureError):
                    job = job.with_further(rest, await finder.reply_at(at))
        return job


def _is_news(reply: Reply, row: Row) -> bool:
    """Whether this is the citation's first answer from an archive, or a new capture nearer than any that is no wall."""
    if not row["answered"]:
        return True
    gap_us = abs(reply.fetched_at - row["cited_at"]) // timedelta(microseconds=1)
    is_nearer = row["nearest_gap_us"] is None or gap_us < row["nearest_gap_us"]
    return reply.status is not None and is_nearer and gap_us not in (row["gaps_us"] or ())
