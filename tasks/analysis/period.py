"""The figures of a period, beside those of the period before. Only what has passed the quality gate counts."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.periods import ComparedFigures, PeriodAlert, PeriodFigures, PeriodSummary, WorstPart
from citewatch.schemas.summaries import Rate
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.analysis.claims import summarise_claims
from citewatch.tasks.analysis.comparison import difference
from citewatch.warehouse.store import Store

_MOST_WORST = 3
_RATES = [name for name, type_ in PeriodFigures.__annotations__.items() if type_ is Rate]


def summarise_period(store: Store, first: date, last: date, by: str | None = None) -> PeriodSummary:
    """`by` names a label, each of whose values gets the figures too."""
    days = (date.fromordinal(max(1, first.toordinal() - (last - first).days - 1)), last)
    with store.views() as views:
        alerts = [PeriodAlert(**row) for row in views.rows("reports/period/alerts", first=first, last=last)]
        newest_day = views.row("reports/period/newest_day")["day"]
    with store.views(days=days) as views:
        samples = {row["sample"] for row in views.rows("reports/period/samples")}
    rates: dict[str | None, dict[bool, dict[str, Rate]]] = defaultdict(lambda: {True: {}, False: {}})
    worst: dict[str, list[WorstPart]] = {"site": [], "label": []}
    with store.published().views(samples, days) as views:
        views.execute("reports/period/load_counts", first=first)
        for row in views.rows("reports/period/rates", by=by):
            rates[row["value"]][row["is_now"]][row["figure"]] = Rate(**row["rate"])
        for row in views.rows("reports/period/worst", most=_MOST_WORST):
            worst[row["scope"]].append(WorstPart(row["name"], Kind(row["kind"]), Rate(**row["rate"])))
        labels = [row["label"] for row in views.rows("reports/period/label_names")]
    overall = rates[None][True]
    if by is not None and overall and by not in labels:
        raise BadInputError(
            f"No citation of these days has the label {by!r}. They have: {', '.join(labels) or 'none'}."
        )
    kind = Kind.SNIPPET if "unreadable_snippet" in overall and "unreadable_quote" not in overall else Kind.QUOTE
    return PeriodSummary(
        **vars(_compared(rates[None], kind)),
        first_day=first,
        last_day=last,
        kind=kind,
        by_label=by,
        by={value: _compared(each, kind) for value, each in rates.items() if value is not None and each[True]},
        worst_sites=worst["site"],
        worst_labels=worst["label"],
        alerts=alerts,
        newest_day=newest_day,
        **summarise_claims(store, (first, last)),
    )


def _compared(rates: Mapping[bool, Mapping[str, Rate]], kind: Kind) -> ComparedFigures:
    now, before = _figures(rates[True], kind), _figures(rates[False], kind)
    changes = {name: difference(getattr(now, name), getattr(before, name)) for name in _RATES}
    return ComparedFigures(**vars(now), before=before, changes=changes)


def _figures(rates: Mapping[str, Rate], kind: Kind) -> PeriodFigures:
    return PeriodFigures(
        citations=rates.get("citations", Rate()).of,
        not_on_page_rate=rates.get(kind, Rate()),
        snippet_rate=rates.get(Kind.SNIPPET, Rate()) if kind == Kind.QUOTE else Rate(),
        unreadable_share=rates.get(f"unreadable_{kind}", Rate()),
        dead_link_rate=rates.get(Kind.LINK, Rate()),
    )
