"""`rejudge` and `compare`. Neither fetches a page or needs Prefect."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from typing import Any, TypeVar

from citewatch.api.arguments import Config, Day, day_of
from citewatch.schemas.comparisons import Comparison, PageChoice, RejudgeResult
from citewatch.schemas.days import days_between
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.analysis import comparison, comparison_plans
from citewatch.tasks.configuration import load_settings
from citewatch.warehouse.locks import only_run
from citewatch.warehouse.store import Store

Choice = TypeVar("Choice", bound=StrEnum)


def rejudge(*, config: Config = None, **settings: Any) -> RejudgeResult:
    """Judges the archived pages again with today's reader and rules, and restates the past rates. No alert is sent.

    Claims go to the judge that `support` names.
    """
    from citewatch.tasks.analysis.archives import remember_figures
    from citewatch.tasks.checks.support.judges import check_judge
    from citewatch.tasks.checks.version import judge_version
    from citewatch.tasks.followups.rejudge import judge_again
    from citewatch.tasks.followups.support import judge_claims
    from citewatch.tasks.publish.dashboard import post_notice, publish_dashboard
    from citewatch.tasks.quality.gate import restate_counts

    chosen = load_settings(config, **settings)
    store = Store.existing(chosen.store)
    check_judge(chosen)
    with only_run(store.folder, "rejudge"):  # each step asks the store what is left, so the next run ends a killed one
        fetches, pruned, missing = judge_again(store, chosen)
        claims = judge_claims(store, chosen, day_of(None), whole_store=True, again=True)
        restatements = list(restate_counts(store, chosen))
        remember_figures(store)
        if stopped := [each for each in restatements if each.stopped_by]:
            notice = f"The quality gate stopped the new figures of {stopped[-1].day}."
            dashboard = post_notice(store, chosen, f"{notice} {stopped[-1].stopped_by[0].message}")
        else:
            dashboard = publish_dashboard(store, chosen)
    return RejudgeResult(
        judge_version=judge_version(chosen.read),
        fetches=fetches,
        pruned=pruned,
        missing=missing,
        restated=[each for each in restatements if not each.stopped_by],
        stopped=stopped,
        dashboard=dashboard,
        claims=claims,
    )


def compare(
    *,
    judges: tuple[str, str] | None = None,
    checks: tuple[str, str] | None = None,
    periods: tuple[str, str] | None = None,
    samples: tuple[int, int] | None = None,
    models: tuple[str, str] | None = None,
    label: str = "model",
    on: str | None = None,
    kind: str | None = None,
    first_day: Day = None,
    last_day: Day = None,
    config: Config = None,
    **settings: Any,
) -> Comparison:
    """Compares two judge versions or two checks pair by pair; or two periods, samples or models by their rates.

    A check is "first", "latest" or "archive". `on` is the check that the other comparisons look at. With no choice,
    it shows what the last rejudge changed, or else the first of the other comparisons that the store allows.
    `judges` may name two judges of claims, such as "lexical" and "nli".
    """
    from citewatch.tasks.analysis.support_pairs import names_support_judge, pair_supports

    given: list[Sequence[object]] = [pair for pair in (judges, checks, periods, samples, models) if pair]
    if len(given) > 1 or any(isinstance(pair, str) or len(pair) != 2 for pair in given):
        raise BadInputError("Give one of --judges, --checks, --periods, --samples and --models, with two values.")
    check = _one_of(PageChoice, on or PageChoice.FIRST)
    plan = None
    if judges:
        plan = comparison_plans.judges(str(judges[0]), str(judges[1]), check)
    elif checks:
        plan = comparison_plans.checks(_one_of(PageChoice, checks[0]), _one_of(PageChoice, checks[1]))
    elif periods:
        plan = comparison_plans.periods(
            comparison_plans.period_of(periods[0]), comparison_plans.period_of(periods[1]), check
        )
    elif samples:
        plan = comparison_plans.samples(*samples, check)
    elif models:
        plan = comparison_plans.labels(label, *models, check)
    days = days_between(*(day_of(each) if each else None for each in (first_day, last_day)))
    store = Store.existing(load_settings(config, **settings).store)
    if judges and any(names_support_judge(str(name)) for name in judges):
        claims = pair_supports(store, (str(judges[0]), str(judges[1])), days)
        return Comparison(what="claims", kind=Kind.QUOTE, sides=[], claims=claims)
    of_quotes = comparison.compare(
        store, plan, on=check if on else None, kind=_one_of(Kind, kind) if kind else None, days=days
    )
    return of_quotes if plan else replace(of_quotes, claims=pair_supports(store, None, days))


def _one_of(choices: type[Choice], name: str) -> Choice:
    try:
        return choices(name)
    except ValueError:
        noun = "kind" if choices is Kind else "check"
        raise BadInputError(f"{name!r} is not a {noun}. Name one of: {', '.join(choices)}.") from None
