"""Old logs: their citations form an archive-only sample, and meet the live web only on request."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from datetime import date

from citewatch.schemas.backfills import OldLogs
from citewatch.schemas.days import Days
from citewatch.schemas.log_rows import LogItem, LogRow
from citewatch.schemas.progress import Progress
from citewatch.schemas.replies import Purpose, Request
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.analysis.archives import archive_only_numbers
from citewatch.tasks.collect import judge_jobs
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.fetch.fetcher import Fetcher
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.ingest.logs import read_logs
from citewatch.tasks.jobs import Cited, Job
from citewatch.warehouse.store import Store


def freeze_old_logs(
    store: Store, settings: Settings, logs: Sequence[str], day: date, days: Days | None = None
) -> OldLogs:
    """Rows from outside `days` stay out of the store, so that a later run can take them."""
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
    return sum(_fetch_sample(store, settings, sample, days) for sample in archive_only_numbers(store))


def _fetch_sample(store: Store, settings: Settings, sample: int, days: Days | None) -> int:
    with store.views(sample, days) as views:
        left = {
            row["url"]: [Cited(**each) for each in row["citations"]]
            for row in views.stream("steps/backfill/never_live")
        }

    async def jobs() -> AsyncGenerator[Job, None]:
        async with Fetcher(settings.fetch) as fetcher, aclosing(fetcher.fetch_all([*map(Request, left)])) as replies:
            async for reply in replies:
                if reply.failure != Outcome.OWN_OUTAGE:
                    yield Job(reply, left.pop(reply.url), Purpose.RECHECK)

    if left:
        with Progress(f"Live pages judged for sample {sample}", len(left)) as progress:
            run_to_end(judge_jobs(jobs(), store, settings, progress))
    return len(left)
