"""The headline: a night's pooled figures, and how the whole and each source stand against their limits."""

from collections.abc import Sequence

from citewatch.schemas.alerts import Standing
from citewatch.schemas.settings import Settings
from citewatch.schemas.settings.logs import SOURCE_LABEL
from citewatch.schemas.summaries import KindStanding, NightSummary, Rate, SourceStanding, Summary, Totals
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.analysis.alert_ledger import Ledger, key_of
from citewatch.tasks.analysis.nights import Night, nights_until, recent_nights
from citewatch.tasks.analysis.standing import (
    Evidence,
    Subject,
    max_dead_links_of,
    span_of,
    standing,
    threshold_of,
    threshold_windows,
    weigh,
)
from citewatch.tasks.analysis.summary import totals_of
from citewatch.warehouse.store import Store

# For each kind that has a limit: its measure, and the ids of the alert rules on the whole and on a label.
_LIMITED = {
    Kind.QUOTE.value: ("not_on_page", "threshold", "label_threshold"),
    Kind.SNIPPET.value: ("not_on_page", "threshold", "label_threshold"),
    Kind.LINK.value: ("dead_links", "dead_links", "dead_links_label"),
}


def summarise_night(store: Store, settings: Settings, sample: int, known: Summary | None = None) -> NightSummary:
    """The figures of the sample's night. `known`, the sample's own, spares the work if it is the night's only one."""
    nights = nights_until(store, sample)
    samples = nights[-1].samples
    totals = known if known and samples == [sample] else totals_of(store, samples, settings.drift.age_edges_days)
    whole, *sources = (_stand(each, settings) for each in _evidence(store, settings, nights))
    return NightSummary(
        **{name: getattr(totals, name) for name in Totals.__annotations__},
        samples=samples,
        standing=whole.standing,
        standings=whole.standings,
        dead_link_standing=whole.dead_link_standing,
        sources={source.name: stands for source, stands in zip(settings.sources, sources, strict=True)},
    )


def _evidence(store: Store, settings: Settings, nights: Sequence[Night]) -> list[dict[str, Evidence]]:
    """The evidence by kind on the last of these nights: of the whole, and then of each source."""
    with store.views() as views:
        ledger = Ledger.read(views)
    names = ["", *(f"{SOURCE_LABEL}={source.name}" for source in settings.sources)]
    histories = [
        threshold_windows(
            Subject(measure, kind, "label" if name else "all", name),
            ledger.changes.get(key_of(label_rule if name else rule, kind, name), []),
            nights[-1].day,
        )
        for name in names
        for kind, (measure, rule, label_rule) in _LIMITED.items()
    ]
    with recent_nights(store, settings.alerts, nights) as recent:
        if settings.sources:
            recent.views.execute("reports/alerts/count_labels", only=SOURCE_LABEL)
        weighed = {evidence.subject: evidence for evidence in weigh(recent, settings.alerts, histories)}
    subjects = [history.subject for history in histories]
    return [{each.kind: weighed[each] for each in subjects if each.name == name} for name in names]


def overall_standing(standings: dict[str, KindStanding]) -> Standing:
    """Over if any kind is, and otherwise that of the quotes, or else of the snippets."""
    each = [kind.standing for kind in standings.values()]
    return Standing.OVER if Standing.OVER in each else next(iter(each), Standing.NO_DATA)


def _stand(by_kind: dict[str, Evidence], settings: Settings) -> SourceStanding:
    links = by_kind[Kind.LINK]
    threshold, max_dead_links = threshold_of(settings, links.subject), max_dead_links_of(settings, links.subject)
    found = {}
    for kind, evidence in by_kind.items():
        span = span_of(evidence.counts)
        if cited := span[0].trials + span[0].untried:
            stands = standing(evidence, max_dead_links if evidence is links else threshold, settings.alerts)
            found[kind] = KindStanding(stands, span[0].trials, cited, len(span), evidence.span)
    dead_link_standing = found.pop(Kind.LINK, None)
    return SourceStanding(
        threshold=threshold,
        max_dead_links=max_dead_links,
        not_on_page_rate=next((by_kind[kind].night for kind in found), Rate()),
        dead_link_rate=links.night,
        standing=overall_standing(found),
        standings=found,
        dead_link_standing=dead_link_standing,
    )
