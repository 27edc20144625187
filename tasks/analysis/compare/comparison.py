"""Answers a question: both rates, what moved between them, and what makes them hard to compare."""

from collections.abc import Iterator
from dataclasses import replace

from citewatch.schemas.comparisons import Change, Check, Comparison, Paired, Side
from citewatch.schemas.days import Days
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.verdicts import Kind
from citewatch.schemas.wording import counted
from citewatch.tasks.analysis.compare.intervals import difference, net_change
from citewatch.tasks.analysis.compare.mix import mix_warnings
from citewatch.tasks.analysis.compare.questions import Question, obvious
from citewatch.tasks.analysis.summary import with_rates
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views

_MOST_CHOICES_NAMED = 20


def compare(
    store: Store,
    question: Question | None = None,
    *,
    on: Check | None = None,
    kind: Kind | None = None,
    days: Days | None = None,
) -> Comparison:
    """Without a question, it answers the obvious one, about the check `on`."""
    with store.views(days=days, unlimited=True) as views:
        views.execute("reports/compare/macros")
        for each in [question] if question else obvious(views, on):
            views.execute(f"reports/compare/{each.statement}", **each.parameters)
            citations = {Kind(row["kind"]): row["citations"] for row in views.rows("reports/compare/kinds")}
            chosen = kind or min(citations, default=Kind.QUOTE)
            views.execute("reports/compare/keep_kind", kind=chosen.value)
            sides = _sides(views, each)
            if len(sides) == 2:
                comparison = _comparison(views, each, chosen, sides[0], sides[1])
                left_out = [] if kind else [_left_out(*other) for other in citations.items() if other[0] != chosen]
                return replace(comparison, warnings=comparison.warnings + left_out)
        if question:
            raise BadInputError(_why_empty(views, question, chosen, sides))
    return Comparison(what="nothing", kind=kind or Kind.QUOTE, sides=[])


def _sides(views: Views, question: Question) -> dict[int, Side]:
    sides = {}
    for row in views.rows("reports/compare/rates"):
        index = row.pop("side")
        name = question.names[index] if question.names else f"judge {' or '.join(row['judge_versions'])}"
        sides[index] = Side(name, **with_rates(row))
    return sides


def _comparison(views: Views, question: Question, kind: Kind, first: Side, second: Side) -> Comparison:
    return Comparison(
        what=question.what,
        kind=kind,
        sides=[first, second],
        difference=None if question.is_paired else difference(second.not_on_page_rate, first.not_on_page_rate),
        paired=_paired(views) if question.is_paired else None,
        warnings=list(_warnings(views, question, first, second)),
    )


def _paired(views: Views) -> Paired:
    views.execute("reports/compare/make_pairs")
    changes: dict[str, list[Change]] = {"gains": [], "losses": [], "no_longer_judged": [], "newly_judged": []}
    for row in views.stream("reports/compare/changes"):
        changes[row.pop("change")].append(Change(**row))
    totals = with_rates(views.row("reports/compare/pair_rates"))
    net = net_change(totals["gains"], totals["losses"])
    return Paired(pairs=totals["gains"].of, net=net, other_outcomes=totals["other_outcomes"], **changes)


def _warnings(views: Views, question: Question, first: Side, second: Side) -> Iterator[str]:
    if question.names and len({*first.judge_versions, *second.judge_versions}) > 1:
        versions = "; ".join(f"{side.name}: {', '.join(side.judge_versions)}" for side in (first, second))
        yield f"The judge's version differs ({versions}). `citewatch rejudge` puts all under one judge."
    yield from mix_warnings(views)
    if not question.is_paired and (shared := views.row("reports/compare/on_both_sides")["citations"]):
        yield f"Both sides count {counted(shared, 'citation')} that had both values."


def _left_out(kind: Kind, citations: int) -> str:
    return f"This leaves out {counted(citations, kind)}. `--kind {kind}` compares those."


def _why_empty(views: Views, question: Question, kind: Kind, sides: dict[int, Side]) -> str:
    choices = views.row("reports/compare/choices", label=question.parameters.get("label", ""))
    if question.names is None:
        first, second = question.parameters["first"], question.parameters["second"]
        versions = _listed(choices["judge_versions"])
        return f"No {kind} was judged by both {first} and {second}. The store's judge versions: {versions}."
    if question.is_paired:
        both = " and a ".join(question.names)
        return f"No {kind} has both a {both}. `citewatch recheck` makes re-checks, and `citewatch backfill` captures."
    empty = " or ".join(name for index, name in enumerate(question.names) if index not in sides)
    if "label" in question.parameters:
        return f"No judged {kind} has the {question.what} {empty}. The store has: {_listed(choices['label_values'])}."
    if (check := question.parameters["on"]) != Check.FIRST:
        return f"There is no judged {kind} in {empty} with --on {check}."
    return f"There is no judged {kind} in {empty}. For archive-only citations, add --on archive."


def _listed(values: list[str] | None) -> str:
    return ", ".join((values or ["none"])[:_MOST_CHOICES_NAMED])
