"""Backfills: judges stored citations, and those of old logs, against an archive's captures."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import date
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from yarl import URL

from citewatch.schemas.backfills import OldLogs, Search
from citewatch.schemas.days import Days
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.log_rows import LogItem, LogRow
from citewatch.schemas.replies import Purpose
from citewatch.schemas.settings import Settings
from citewatch.tasks.collect import collect
from citewatch.tasks.fetch.archives.archive_client import ArchiveClient, archive_base
from citewatch.tasks.fetch.archives.capture_plan import CapturePlan, CitationsToLookUp
from citewatch.tasks.fetch.archives.captures import (
    no_capture_detail,
)
from citewatch.tasks.fetch.archives.memento import MementoArchive
from citewatch.tasks.fetch.archives.warc_archive import open_warcs
from citewatch.tasks.fetch.archives.warc_files import find_warcs
from citewatch.tasks.fetch.origins import UrlPlan
from citewatch.tasks.followups.articles import compare_articles
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.ingest.logs import find_logs, read_logs
from citewatch.tasks.jobs import citations_in
from citewatch.tasks.samples import archive_only_numbers
from citewatch.warehouse.store import Store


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
    with (
        open_warcs(paths, settings.fetch.max_size_bytes) as archive,
        _questions(store, settings, days, None, again=True) as questions,
    ):
        plan = CapturePlan(archive, nullcontext(), settings, questions, at_once=1, most_failures=None)
        collect(store, settings, plan)
    with store.views(days=days) as views:
        compare_articles(store, settings, views)
    plan.search.damaged_records, plan.search.damage = archive.damaged_records, tuple(archive.damage)
    return plan.search


def backfill_from_archive(
    store: Store, settings: Settings, base: URL, days: Days | None = None, again: bool = False
) -> Search:
    """Asks only what this archive has not answered, unless `again`."""
    client = ArchiveClient(base, settings)
    limits = settings.backfill.connections, settings.backfill.failures_in_a_row
    with _questions(store, settings, days, str(base), again=again) as questions:
        plan = CapturePlan(MementoArchive(client), client, settings, questions, *limits)
        collect(store, settings, plan)
    with store.views(days=days) as views:
        compare_articles(store, settings, views)
    return plan.search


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
