"""Gathers what the page shows. History comes from the tallies, and detail from the newest samples only."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, replace

from citewatch.schemas.backfills import ArchivedCounts
from citewatch.schemas.drift import DriftReport
from citewatch.schemas.settings import Settings
from citewatch.schemas.summaries import NightSummary, Rate
from citewatch.tasks.analysis.archives import unreadable_live
from citewatch.tasks.analysis.drift import drift_report
from citewatch.tasks.analysis.headline import summarise_night
from citewatch.tasks.analysis.summary import with_rates
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

PUBLIC_LABELS = ("model", "provider", "opened")  # any other label may name a customer
_MOST_MOVERS = 5


@dataclass(frozen=True)
class Movement:
    """How the rate has changed since the earlier nights, and what accounts for that."""

    nights: int
    before: Rate
    movers: dict[str, list[Row]]  # by site, outcome and model


@dataclass(frozen=True, kw_only=True)
class Figures:
    """What the page shows. All but `history`, `reviews` and `drift` are about the latest night."""

    summary: NightSummary
    hashes: dict[int, str]  # of its samples
    history: list[Row]
    outcomes: dict[str, list[Row]]  # by verdict
    blocking_sites: list[Row]
    breakdowns: list[list[Row]]
    movement: Movement | None
    gate: list[Row]
    reviews: list[Row]
    archived: ArchivedCounts | None  # of the pages that were unreadable live
    drift: DriftReport


def gather_figures(store: Store, settings: Settings, nights: list[list[Row]], background: Executor) -> Figures:
    """`nights` has the closed samples of each night, the headline's night first, and then the newest first."""
    drift = background.submit(_drift, store, settings)
    newest, limits = nights[0][0], settings.dashboard
    summary = summarise_night(store, settings, newest["sample"])
    earlier = [night for night in nights if night[0]["run_day"] < summary.day]
    kind, most = summary.kind.value, limits.max_table_rows
    with store.views() as views:
        history = views.rows("reports/dashboard/history", kind=kind, run_day=summary.day, days=limits.history_days)
        reviews = views.rows("reports/dashboard/reviews", judge_version=newest["judge_version"])
    with store.views(set(summary.samples)) as views:
        hashes = {row["sample"]: row["sample_sha256"] for row in views.rows("reports/dashboard/hashes")}
        outcomes = views.rows("reports/dashboard/outcomes", kind=kind)
        blocking_sites = views.rows("reports/dashboard/blocking_sites", kind=kind, most=most)
        breakdowns = [
            with_rates(row)
            for row in views.rows("reports/dashboard/breakdowns", kind=kind, most=most)
            if not (limits.public and row["is_label"] and row["dimension"] not in PUBLIC_LABELS)
        ]
        gate = views.rows("reports/dashboard/gate")
        has_captures = views.row("reports/dashboard/has_captures")["has_captures"]
    return Figures(
        summary=summary,
        hashes=hashes,
        history=[with_rates(row) for row in history],
        outcomes=_grouped(outcomes, "verdict"),
        blocking_sites=blocking_sites,
        breakdowns=list(_grouped(breakdowns, "is_label", "dimension").values()),
        movement=_movement(store, summary, earlier[: limits.baseline_samples]),
        gate=gate,
        reviews=reviews,
        archived=unreadable_live(store, set(summary.samples)) if has_captures else None,
        drift=drift.result(),
    )


def _drift(store: Store, settings: Settings) -> DriftReport:
    """The drift report, less the removed quotes of erased pages. A public dashboard lists none."""
    report = drift_report(store, settings)
    if settings.dashboard.public or not report.removed:
        return replace(report, removed=[])
    with store.views() as views:
        erased = {
            row["url"] for row in views.rows("reports/dashboard/erased", urls=[each.url for each in report.removed])
        }
    return replace(report, removed=[each for each in report.removed if each.url not in erased])


def _movement(store: Store, summary: NightSummary, nights: list[list[Row]]) -> Movement | None:
    earlier = [row["sample"] for night in nights for row in night]
    if not earlier or not summary.not_on_page_rate.of:
        return None
    now, kind = summary.samples, summary.kind.value
    with store.views({*earlier, *now}) as views:
        before = Rate(**views.row("reports/dashboard/baseline", kind=kind, samples=earlier)["not_on_page"])
        if not before.of:
            return None
        movers = views.rows(
            "reports/dashboard/movement", kind=kind, night=now, samples=[*now, *earlier], most=_MOST_MOVERS
        )
    return Movement(len(nights), before, _grouped(movers, "dimension"))


def _grouped(rows: Iterable[Row], *columns: str) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(" ".join(str(row[column]) for column in columns), []).append(row)
    return groups
