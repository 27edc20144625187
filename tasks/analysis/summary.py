"""Works out the figures of samples, in SQL."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import Any

from citewatch.schemas.identities import sample_sha256
from citewatch.schemas.summaries import AgeBucket, KindRates, LinkBreakdown, OpenedRates, Rate, Summary, Totals
from citewatch.schemas.verdicts import Kind, Verdict
from citewatch.tasks.analysis.claims import summarise_claims
from citewatch.tasks.analysis.nights import load_night_counts
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, Views

_MOST_IN_BREAKDOWN = 10


def summarise(store: Store, sample: int, age_edges_days: Sequence[int]) -> Summary:
    with store.views(sample) as views:
        sha256 = views.row("reports/summary/sample")["sample_sha256"]
    return Summary(**vars(totals_of(store, [sample], age_edges_days)), sample=sample, sample_sha256=sha256)


def totals_of(store: Store, samples: Sequence[int], age_edges_days: Sequence[int]) -> Totals:
    with store.views(set(samples)) as views:
        load_night_counts(views, samples)
        outcomes = views.rows("reports/summary/outcomes")
        rates = {row.pop("kind"): KindRates(**with_rates(row)) for row in views.rows("reports/summary/rates")}
        kind = Kind.SNIPPET if set(rates) == {Kind.SNIPPET} else Kind.QUOTE
        verdicts = Counter({verdict.value: 0 for verdict in Verdict})
        for row in outcomes:
            verdicts[row["verdict"]] += row["citations"]
        ages = views.rows("reports/summary/by_age", kind=kind.value, edges=list(age_edges_days))
        views.execute("reports/summary/load_links")
        dead_link_rate = Rate(**views.row("reports/summary/dead_link_rate")["dead_link_rate"])
        return Totals(
            **views.row("reports/summary/samples"),
            verdicts=dict(verdicts),
            outcomes={row["outcome"]: row["citations"] for row in outcomes},
            kind=kind,
            not_on_page_rate=rates.get(kind, KindRates()).not_on_page,
            rates=rates,
            by_age=[AgeBucket(**with_rates(row)) for row in ages],
            opened=OpenedRates(**with_rates(views.row("reports/summary/by_opened", kind=kind.value))),
            found_elsewhere=views.row("reports/summary/twin_count", kind=kind.value)["twins"],
            without_second_look=views.row("reports/summary/without_second_look")["misses"],
            link_health={row["health"]: row["links"] for row in views.rows("reports/summary/link_health")},
            dead_link_rate=dead_link_rate,
            links=_link_breakdown(views),
            **summarise_claims(store, set(samples)),
        )


def _link_breakdown(views: Views) -> LinkBreakdown:
    links = LinkBreakdown()
    for row in views.rows("reports/summary/link_outcomes"):
        (links.dead if row["health"] == "dead" else links.neither)[row["outcome"]] = row["links"]
    if links.dead:
        for row in views.rows("reports/summary/dead_links_by", most=_MOST_IN_BREAKDOWN):
            rates = links.by_site if row["label"] is None else links.by_label.setdefault(row["label"], {})
            rates[row["value"]] = Rate(**row["rate"])
    return links


def summary_without_figures(store: Store, sample: int | None, day: date) -> Summary:
    """A summary with no rates, for a sample that may not be published or a store that has none yet."""
    frozen: Row = dict.fromkeys(("sample", "citations", "duplicates", "rejected"), 0)
    frozen |= {"sample_sha256": sample_sha256([]), "day": day}
    if sample is not None:
        with store.views(sample) as views:
            frozen = views.row("reports/summary/sample")
    return Summary(
        **frozen,
        verdicts={verdict.value: 0 for verdict in Verdict},
        outcomes={},
        kind=Kind.QUOTE,
        not_on_page_rate=Rate(),
        rates={},
        by_age=[],
        opened=OpenedRates(Rate(), Rate(), Rate()),
        found_elsewhere=0,
        link_health={},
    )


def with_rates(row: Row) -> dict[str, Any]:
    """Turns each value that the SQL macro `rate` made into a Rate."""
    return {name: Rate(**value) if isinstance(value, dict) else value for name, value in row.items()}
