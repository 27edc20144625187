"""The weekly summary. It goes through the alerts' ledger, and so is delivered as they are."""

from collections.abc import Collection, Mapping
from datetime import date, timedelta
from functools import partial
from typing import get_args

from citewatch.schemas.alerts import Alert, AlertState, AlertSubject
from citewatch.schemas.dashboard_links import dashboard_fragment
from citewatch.schemas.outlines import as_text
from citewatch.schemas.period_wording import period_outline
from citewatch.schemas.periods import WorstPart
from citewatch.schemas.results import RunResult
from citewatch.schemas.settings import Settings, Weekday
from citewatch.tasks.alerts.messages import plain_text
from citewatch.tasks.analysis.period import summarise_period
from citewatch.warehouse.store import Store

SUMMARY_CURSOR = "citewatch:alerts:summary"  # the day on which the last summary was due
_WEEK = timedelta(days=7)
_MOST_WEEKS_CAUGHT_UP = 4


def due_days(
    settings: Settings, day: date, result: RunResult, cursors: Mapping[str, str], run_days: Collection[date]
) -> list[date]:
    """The days whose summary this run owes, oldest first."""
    if settings.alerts.weekly_summary is None:
        return []
    due = day - timedelta(days=(day.weekday() - get_args(Weekday).index(settings.alerts.weekly_summary)) % 7)
    if due == day and (result.stopped_by or result.unfetched_urls or result.sources_down):
        due -= _WEEK  # the week's last citations are missing, and the next run may have them
    if SUMMARY_CURSOR not in cursors:
        return [due] if any(run_day <= due for run_day in run_days) else []
    days = (due - weeks * _WEEK for weeks in reversed(range(_MOST_WEEKS_CAUGHT_UP)))
    return [each for each in days if each > date.fromisoformat(cursors[SUMMARY_CURSOR])]


def weekly_summary(store: Store, due: date) -> Alert:
    """The summary of the seven days before `due`."""
    first, last = due - _WEEK, due - timedelta(days=1)
    summary = summarise_period(store, first, last)
    body = "\n".join(as_text(period_outline(summary, partial(plain_text, most_chars=160))))

    def subjects(parts: list[WorstPart]) -> tuple[AlertSubject, ...]:
        return tuple(
            AlertSubject(each.name, each.rate.count, each.rate.of) for each in parts if each.kind == summary.kind
        )

    return Alert(
        "weekly_summary",
        f"Weekly summary, {first} to {last}",
        body,
        AlertState.SUMMARY,
        day=due,
        rate=summary.not_on_page_rate,
        sites=subjects(summary.worst_sites),
        labels=subjects(summary.worst_labels),
        link=dashboard_fragment(first, due),  # a day's citations may come with the next day's run
    )
