"""Gathers what the store says of drift."""

from citewatch.schemas.drift import DriftReport, History, LinkRot, RemovedQuote
from citewatch.schemas.settings import Settings
from citewatch.schemas.summaries import Rate
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.analysis.drift.conclusion import conclusion
from citewatch.tasks.analysis.drift.inference import age_trend, paired_result
from citewatch.warehouse.store import Store


def drift_report(store: Store, settings: Settings) -> DriftReport:
    with store.views() as views:
        kind = Kind(views.row("reports/drift/kind")["kind"])
        views.execute("reports/drift/count_by_age", edges=list(settings.drift.age_edges_days))
        by_age = age_trend(views, kind)
        samples = {
            row["sample"] for row in views.rows("reports/drift/window", citations=settings.drift.window_citations)
        }
    with store.views(samples) as views:
        views.execute("reports/drift/find_pairs")
        views.execute("reports/drift/find_histories")
        paired = paired_result(views, kind)
        histories = {row["history"]: row["citations"] for row in views.rows("reports/drift/histories", kind=kind.value)}
        return DriftReport(
            conclusion=conclusion(paired, by_age, kind),
            kind=kind,
            by_age=by_age,
            paired=paired,
            link_rot=LinkRot(
                Rate(**views.row("reports/drift/link_rot")["rate"]),
                {row["reason"]: row["citations"] for row in views.rows("reports/drift/link_rot_reasons")},
            ),
            histories={history.value: histories.get(history, 0) for history in History},
            removed=[
                RemovedQuote(**row) for row in views.rows("reports/drift/removed", limit=settings.drift.removed_quotes)
            ],
            window_samples=len(samples),
        )
