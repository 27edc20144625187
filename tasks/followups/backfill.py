"""Backfills: judges stored citations, and those of old logs, against an archive's captures."""

import asyncio
import random
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, closing, contextmanager, nullcontext
from datetime import UTC, date, datetime
from functools import cache
from http import HTTPStatus
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from yarl import URL

from citewatch.schemas.backfills import OldLogs, Search
from citewatch.schemas.days import Days
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.log_rows import LogItem, LogRow
from citewatch.schemas.progress import Progress
from citewatch.schemas.replies import Purpose, Reply
from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import ARCHIVE_SEARCHES
from citewatch.schemas.verdicts import VERDICT_OF, Outcome
from citewatch.tasks.collect import collect
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.fetch.archives.archive_client import ArchiveClient, archive_base
from citewatch.tasks.fetch.archives.capture_plan import CapturePlan, CitationsToLookUp
from citewatch.tasks.fetch.archives.captures import Archive, ArchiveError, DamagedCaptureError, no_capture_detail
from citewatch.tasks.fetch.archives.finder import CaptureFinder, CaptureReader, Shows
from citewatch.tasks.fetch.archives.memento import MementoArchive
from citewatch.tasks.fetch.archives.warc_archive import open_warcs
from citewatch.tasks.fetch.archives.warc_files import find_warcs
from citewatch.tasks.fetch.origins import UrlPlan
from citewatch.tasks.followups.articles import compare_articles
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.ingest.logs import find_logs, read_logs
from citewatch.tasks.jobs import Job, citations_in
from citewatch.tasks.reader_process import ReaderProcess
from citewatch.tasks.samples import archive_only_numbers
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

_ANSWERS_A_COMMIT = 50
_SHOWN_FOR_ANY_URL = (Outcome.BOT_WALL, Outcome.CONSENT_WALL, Outcome.ENTRY_GATE, Outcome.SERVER_PAGE)


def checked_warcs(settings: Settings, logs: Sequence[str], warcs: Sequence[str], archive: str | None) -> list[Path]:
    """Checks the options before anything is stored or sent, and finds the WARC files, if any are named."""
    if bool(warcs) == bool(archive):
        raise BadInputError("Give either --warc FILE... or --archive URL. `--archive wayback` is the Wayback Machine.")
    if archive:
        archive_base(archive)
    paths = find_warcs(warcs) if warcs else []
    if not find_logs(logs):
        Store.existing(settings.store)
    return paths


def backfill_from_warcs(store: Store, settings: Settings, paths: Sequence[Path], days: Days | None = None) -> Search:
    """Reads the files anew each time, and keeps only what is nearer than the captures that the store has."""
    with open_warcs(paths, settings.fetch.max_size_bytes) as archive:
        search = _backfill(store, settings, archive, nullcontext(), days, again=True, is_local=True)
    search.damaged_records, search.damage = archive.damaged_records, tuple(archive.damage)
    return search


def backfill_from_archive(
    store: Store, settings: Settings, base: URL, days: Days | None = None, again: bool = False
) -> Search:
    """Asks only what this archive has not answered, unless `again`."""
    client = ArchiveClient(base, settings)
    with store.views() as views:
        private_hosts = {row["host"] for row in views.stream("steps/backfill/private_hosts")}
    archive = MementoArchive(client, private_hosts.union(settings.fetch.private_hosts))
    return _backfill(store, settings, archive, client, days, again=again, is_local=False)


def _backfill(
    store: Store,
    settings: Settings,
    archive: Archive,
    connection: AbstractAsyncContextManager[object],
    days: Days | None,
    *,
    again: bool,
    is_local: bool,
) -> Search:
    at_once, most_failures = (
        (1, None) if is_local else (settings.backfill.connections, settings.backfill.failures_in_a_row)
    )
    with _capture_reader(store, settings) as read:
        with _questions(store, settings, days, None if is_local else archive.origin, again=again) as questions:
            plan = CapturePlan(archive, connection, settings, questions, read, at_once, most_failures)
            collect(store, settings, plan)

        async def ask_about_dead_links() -> None:
            async with connection:
                await _ask_about(dead_links, store, settings, archive, read, plan.search, most_failures)

        with store.views(days=days) as views:
            compare_articles(store, settings, views)
            links = views.rows("steps/backfill/dead_links_to_ask", origin=archive.origin)
        if dead_links := [link for link in links if again or not link["answered"]]:
            run_to_end(ask_about_dead_links())
    return plan.search


async def _ask_about(
    dead_links: list[Row],
    store: Store,
    settings: Settings,
    archive: Archive,
    read: CaptureReader,
    search: Search,
    most_failures: int | None,
) -> None:
    """Records whether the archive ever had each of the dead links."""
    search.dead_links_failed = len(dead_links)
    answers: list[Row] = []
    failures_in_a_row = 0
    with Progress("Dead links looked up", len(dead_links)) as progress:
        for link in dead_links:
            finder = CaptureFinder(archive, settings, link["url"], [link["last_cited_at"]], read)
            try:
                had_page, captured_at = await finder.ever_had()
            except DamagedCaptureError:
                had_page = captured_at = None
            except ArchiveError as error:
                search.note_failure(str(error))
                if (failures_in_a_row := failures_in_a_row + 1) == most_failures:
                    break
                continue
            failures_in_a_row = 0
            search.dead_links_failed -= 1
            progress.advance()
            if not link["answered"] or had_page != link["had_page"]:
                found = {"had_page": had_page, "captured_at": captured_at}
                answers.append({"url": link["url"], "origin": archive.origin, "asked_at": datetime.now(UTC), **found})
            if len(answers) == _ANSWERS_A_COMMIT:
                store.commit("search archive", [store.write_rows(ARCHIVE_SEARCHES, answers)])
                answers = []
    store.commit("search archive", [store.write_rows(ARCHIVE_SEARCHES, answers)])


@contextmanager
def _capture_reader(store: Store, settings: Settings) -> Iterator[CaptureReader]:
    """Reads captures as `collect` will, but with no citation. Its process starts when it is first needed."""
    with store.views(set()) as views:
        gone = {row["outcome"] for row in views.rows("steps/backfill/gone_outcomes", outcomes=list(VERDICT_OF))}
    one_at_a_time = threading.Lock()
    with ExitStack() as stack:
        process = cache(lambda: stack.enter_context(closing(ReaderProcess(settings))))

        def shows(reply: Reply) -> Shows:
            with one_at_a_time:
                (examined,) = process().examine([Job(reply, [], Purpose.BACKFILL)], checks=())
            if (unreadable := examined.page.unreadable) is None:
                return Shows.PAGE
            if unreadable.outcome in gone:
                return Shows.NO_PAGE
            is_there = reply.status == HTTPStatus.OK and unreadable.outcome not in _SHOWN_FOR_ANY_URL
            return Shows.CLOSED_PAGE if is_there else Shows.NOTHING

        yield lambda reply: asyncio.to_thread(shows, reply)


@contextmanager
def _questions(
    store: Store, settings: Settings, days: Days | None, origin: str | None, *, again: bool
) -> Iterator[CitationsToLookUp]:
    """The citations to look up. `origin` is the archive whose earlier answers count; with None, those of all do."""
    no_capture = no_capture_detail(settings.backfill.max_gap_days)
    with store.views(days=days) as views:
        views.execute(
            "steps/backfill/questions", any_origin=not origin, origin=origin or "", no_capture=no_capture, again=again
        )
        counts = views.row("steps/backfill/question_counts")
        rows = views.stream("steps/backfill/questions_in_order", shuffle=random.getrandbits(32))
        yield CitationsToLookUp(**counts, by_url=(list(group) for _, group in groupby(rows, itemgetter("url"))))


def freeze_old_logs(
    store: Store, settings: Settings, logs: Sequence[str], day: date, days: Days | None = None
) -> OldLogs:
    """Freezes the logs as an archive-only sample. Rows from outside `days` are left for a later run."""
    other_days = 0

    def is_wanted(item: LogItem) -> bool:
        nonlocal other_days
        if days is None or not isinstance(item, LogRow):
            return True
        is_within = days[0] <= (item.cited_at.date() if item.cited_at else day) <= days[1]
        other_days += not is_within
        return is_within

    frozen = freeze(store, filter(is_wanted, read_logs(logs, settings.logs)), day, archive_only=True)
    return OldLogs(
        sample=frozen.sample,
        citations=frozen.citations,
        duplicates=frozen.duplicates,
        rejected=frozen.rejected,
        ignored=frozen.ignored,
        other_days=other_days,
    )


def fetch_live(store: Store, settings: Settings, days: Days | None = None) -> int:
    """Judges each archive-only citation once against today's page. Gives how many URLs our own outage left out.

    These are re-checks, not first fetches: a page that is fetched long after its citation has no place in a live rate.
    """
    unfetched = 0
    for sample in archive_only_numbers(store):
        with store.views(sample, days) as views:
            citations = {row["url"]: citations_in(row) for row in views.stream("steps/backfill/never_live")}
        plan = UrlPlan(f"Live pages judged for sample {sample}", Purpose.RECHECK, citations)
        unfetched += len(collect(store, settings, plan).unfetched)
    return unfetched
