"""Gathers what the page shows whatever the period: the latest night's standing and checks, the audit and drift."""

from collections.abc import Sequence
from dataclasses import dataclass

from citewatch.schemas.backfills import ArchivedCounts
from citewatch.schemas.drift import DriftReport
from citewatch.schemas.settings import Settings
from citewatch.schemas.summaries import NightSummary
from citewatch.tasks.analysis.archives import unreadable_live
from citewatch.tasks.analysis.drift import drift_report
from citewatch.tasks.analysis.headline import summarise_night
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row


@dataclass(frozen=True, kw_only=True)
class Figures:
    """All but `reviews` and `drift` are about the latest night."""

    summary: NightSummary
    samples: Sequence[Row]  # newest first
    gate: list[Row]
    reviews: list[Row]
    archived: ArchivedCounts | None  # of the pages that were unreadable live
    drift: DriftReport


def gather_figures(store: Store, settings: Settings, samples: Sequence[Row]) -> Figures:
    """`samples` are those of the latest night, newest first."""
    summary = summarise_night(store, settings, samples[0]["sample"])
    with store.views() as views:
        reviews = views.rows("reports/dashboard/reviews", judge_version=samples[0]["judge_version"])
    with store.views(set(summary.samples)) as views:
        gate = views.rows("reports/dashboard/gate")
        has_captures = views.row("reports/dashboard/has_captures")["has_captures"]
    return Figures(
        summary=summary,
        samples=samples,
        gate=gate,
        reviews=reviews,
        archived=unreadable_live(store, set(summary.samples)) if has_captures else None,
        drift=drift_report(store, settings),
    )
