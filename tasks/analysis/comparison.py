"""Compares two sets of judgements: pair by pair if they are of the same citations, or else as two rates."""

from collections.abc import Iterator
from dataclasses import replace
from math import sqrt

from citewatch.schemas.comparisons import Comparison, Difference, PageChoice, PairedChanges, Side, VerdictChange
from citewatch.schemas.days import Days
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.summaries import Rate
from citewatch.schemas.verdicts import Kind
from citewatch.schemas.wording import counted, percent
from citewatch.tasks.analysis.comparison_plans import ComparisonPlan, default_plans
from citewatch.tasks.analysis.summary import with_rates
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views

_MOST_CHOICES_NAMED = 20
_LEAST_MOVED_SHARE = 0.10
_MIX_Z = 3.09  # one-sided 99.9%


def compare(
    store: Store,
    plan: ComparisonPlan | None = None,
    *,
    on: PageChoice | None = None,
    kind: Kind | None = None,
    days: Days | None = None,
) -> Comparison:
    """Runs the given comparison, or the first default with data on both sides."""
    with store.views(days=days, unlimited=True) as views:
        views.execute("reports/compare/macros")
        for each in [plan] if plan else default_plans(views, on):
            views.execute(f"reports/compare/{each.statement}", **each.parameters)
            citations = {Kind(row["kind"]): row["citations"] for row in views.rows("reports/compare/kinds")}
            chosen = kind or min(citations, default=Kind.QUOTE)
            views.execute("reports/compare/keep_kind", kind=chosen.value)
            sides = _sides(views, each)
            if len(sides) == 2:
                comparison = _comparison(views, each, chosen, sides[0], sides[1])
                left_out = [] if kind else [_left_out(*other) for other in citations.items() if other[0] != chosen]
                return replace(comparison, warnings=comparison.warnings + left_out)
        if plan:
            raise BadInputError(_why_empty(views, plan, chosen, sides))
    return Comparison(what="nothing", kind=kind or Kind.QUOTE, sides=[])


def _sides(views: Views, plan: ComparisonPlan) -> dict[int, Side]:
    sides = {}
    for row in views.rows("reports/compare/rates"):
        index = row.pop("side")
        name = plan.names[index] if plan.names else f"judge {' or '.join(row['judge_versions'])}"
        sides[index] = Side(name, **with_rates(row))
    return sides


def _comparison(views: Views, plan: ComparisonPlan, kind: Kind, first: Side, second: Side) -> Comparison:
    return Comparison(
        what=plan.what,
        kind=kind,
        sides=[first, second],
        difference=None if plan.is_paired else difference(second.not_on_page_rate, first.not_on_page_rate),
        paired=_paired(views) if plan.is_paired else None,
        warnings=list(_warnings(views, plan, first, second)),
    )


def _paired(views: Views) -> PairedChanges:
    views.execute("reports/compare/make_pairs")
    changes: dict[str, list[VerdictChange]] = {"gains": [], "losses": [], "no_longer_judged": [], "newly_judged": []}
    for row in views.stream("reports/compare/changes"):
        changes[row.pop("change")].append(VerdictChange(**row))
    totals = with_rates(views.row("reports/compare/pair_rates"))
    net = net_change(totals["gains"], totals["losses"])
    return PairedChanges(pairs=totals["gains"].of, net=net, other_outcomes=totals["other_outcomes"], **changes)


def _warnings(views: Views, plan: ComparisonPlan, first: Side, second: Side) -> Iterator[str]:
    if plan.names and len({*first.judge_versions, *second.judge_versions}) > 1:
        versions = "; ".join(f"{side.name}: {', '.join(side.judge_versions)}" for side in (first, second))
        yield f"The judge's version differs ({versions}). `citewatch rejudge` puts all under one judge."
    yield from _mix_warnings(views)
    if not plan.is_paired and (shared := views.row("reports/compare/on_both_sides")["citations"]):
        yield f"Both sides count {counted(shared, 'citation')} that had both values."


def _left_out(kind: Kind, citations: int) -> str:
    return f"This leaves out {counted(citations, kind)}. `--kind {kind}` compares those."


def _why_empty(views: Views, plan: ComparisonPlan, kind: Kind, sides: dict[int, Side]) -> str:
    choices = views.row("reports/compare/choices", label=plan.parameters.get("label", ""))
    if plan.names is None:
        first, second = plan.parameters["first"], plan.parameters["second"]
        versions = _listed(choices["judge_versions"])
        return f"No {kind} was judged by both {first} and {second}. The store's judge versions: {versions}."
    if plan.is_paired:
        both = " and a ".join(plan.names)
        return f"No {kind} has both a {both}. `citewatch recheck` makes re-checks, and `citewatch backfill` captures."
    empty = " or ".join(name for index, name in enumerate(plan.names) if index not in sides)
    if "label" in plan.parameters:
        return f"No judged {kind} has the {plan.what} {empty}. The store has: {_listed(choices['label_values'])}."
    if (check := plan.parameters["on"]) != PageChoice.FIRST:
        return f"There is no judged {kind} in {empty} with --on {check}."
    return f"There is no judged {kind} in {empty}. For archive-only citations, add --on archive."


def _listed(values: list[str] | None) -> str:
    return ", ".join((values or ["none"])[:_MOST_CHOICES_NAMED])


def difference(minuend: Rate, subtrahend: Rate, correlation: float = 0.0) -> Difference | None:
    """The difference of two shares, with an interval built from theirs by Newcombe's method."""
    first, second = _reach(minuend), _reach(subtrahend)
    if first is None or second is None:
        return None

    def combined(one: float, other: float) -> float:
        return sqrt(one**2 + other**2 - 2 * correlation * one * other)

    (share, below, above), (other_share, other_below, other_above) = first, second
    value = share - other_share
    return Difference(value, value - combined(below, other_above), value + combined(above, other_below))


def net_change(gains: Rate, losses: Rate) -> Difference | None:
    """Gains less losses. No pair is both, so the two shares are negatively correlated."""
    neither = (gains.of - gains.count) * (losses.of - losses.count)
    return difference(gains, losses, -sqrt(gains.count * losses.count / neither) if neither else 0.0)


def _reach(rate: Rate) -> tuple[float, float, float] | None:
    """The share, and how far its interval reaches below and above it."""
    if rate.share is None or rate.low is None or rate.high is None:
        return None
    return rate.share, rate.share - rate.low, rate.high - rate.share


def _mix_warnings(views: Views) -> Iterator[str]:
    """Warns where the sides differ in language, quote length, format or site, by much and beyond chance."""
    for row in views.rows("reports/compare/mix"):
        if row["moved_share"] >= _LEAST_MOVED_SHARE and row["chi_square"] > _critical(row["degrees_of_freedom"]):
            value, before, after = row["most_moved"].values()
            yield (
                f"The mix of {row['trait']} has shifted: `{value}` went from {percent(before, 0)} to "
                f"{percent(after, 0)} of the judged citations. That alone can move the rate."
            )


def _critical(degrees_of_freedom: int) -> float:
    """The critical value of the chi-square distribution, by Wilson and Hilferty's approximation."""
    variance = 2 / (9 * degrees_of_freedom)
    return degrees_of_freedom * (1 - variance + _MIX_Z * sqrt(variance)) ** 3
