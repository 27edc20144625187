"""Old logs: their citations form an archive-only sample, and meet the live web only on request."""

from collections.abc import Sequence
from datetime import date

from citewatch.schemas.backfills import OldLogs
from citewatch.schemas.days import Days
from citewatch.schemas.log_rows import LogItem, LogRow
from citewatch.schemas.replies import Purpose
from citewatch.schemas.settings import Settings
from citewatch.tasks.collect import collect
from citewatch.tasks.fetch.origins import UrlPlan
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.ingest.logs import read_logs
from citewatch.tasks.jobs import citations_in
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
    with store.views() as views:
        samples = [row["sample"] for row in views.rows("steps/backfill/archive_only_numbers")]
    unfetched = 0
    for sample in samples:
        with store.views(sample, days) as views:
            citations = {row["url"]: citations_in(row) for row in views.stream("steps/backfill/never_live")}
        plan = UrlPlan(f"Live pages judged for sample {sample}", Purpose.RECHECK, citations)
        unfetched += len(collect(store, settings, plan).unfetched)
    return unfetched
