"""A run's alerts: decides what changed, commits that, and only then delivers it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, date, datetime

from citewatch.schemas.alerts import Alert, AlertState
from citewatch.schemas.progress import log
from citewatch.schemas.results import RunResult
from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import ALL_ALERTS, ALL_SUPPORTS
from citewatch.tasks.alerts import recovery, rules, weekly
from citewatch.tasks.alerts.delivery import deliver_owed, details_of, send_unrecorded
from citewatch.tasks.alerts.links import with_link
from citewatch.tasks.alerts.messages import describe
from citewatch.tasks.alerts.mutes import mutes_in_force
from citewatch.tasks.alerts.operational import operational_news, rechecks_alert, run_failed, scores_alert, silence_news
from citewatch.tasks.alerts.targets import targets_of
from citewatch.tasks.analysis.alert_ledger import Ledger, StateChange
from citewatch.tasks.analysis.nights import Night, read_nights, recent_nights
from citewatch.tasks.analysis.standing import weigh
from citewatch.tasks.ingest.pending import LOGS_GONE
from citewatch.warehouse.commit_log import DataFile
from citewatch.warehouse.store import Store

_WEIGHED_CURSOR = "citewatch:alerts"  # the newest sample that the rules have seen
_TALLIED_CURSOR = "citewatch:alerts:tallied"  # when the newest counts that they have seen were made
_MOST_NIGHTS_CAUGHT_UP = 5

_News = tuple[StateChange, Alert]


def send_alerts(store: Store, settings: Settings, day: date, result: RunResult) -> list[Alert]:
    """Records and delivers this run's alerts, and returns them. Earlier ones that a target lacks are sent too."""
    with store.views() as views:
        days = {row["sample"]: row["day"] for row in views.rows("steps/samples/live")}
        ledger, cursors = Ledger.read(views), views.snapshot.cursors
    last_number, newest = ledger.entries, max(days, default=0)
    troubles = operational_news(settings, day, result, max(days.values(), default=None), ledger)
    troubles += silence_news(settings, result, _sources_heard(store, settings, day, days), ledger)
    news = [(StateChange(each.key, each.state, newest, day), _of_run(each, day)) for each in troubles]
    nights = read_nights(store)
    due = _due(nights, cursors, day, result)
    for night, is_latest in due:
        until = nights[: nights.index(night) + 1]
        changes = _rate_news(store, settings, day, until, ledger, may_end=is_latest and night.is_whole)
        for message in changes:
            news += _numbered(message, last_number + len(news) + 1, is_restated=_is_restated(night, cursors))
    told = [alert for change, alert in news if change.part_of is None]
    moved = _cursors_after(nights) if due and result.is_published else {}
    moved |= LOGS_GONE.removing(cursors, ((gone.source, gone.file) for gone in result.logs_gone))
    for summary_day in weekly.due_days(settings, day, result, cursors, days.values()) if targets_of(settings) else ():
        summary = weekly.weekly_summary(store, summary_day)
        news.append((StateChange(summary.key, summary.state, newest, day), summary))
        moved[weekly.SUMMARY_CURSOR] = summary_day.isoformat()
    news = [(change, with_link(alert, settings)) for change, alert in news]
    store.commit("alert", [_write_entries(store, settings, last_number, day, news)], cursors=moved)
    deliver_owed(store, settings)
    return _with_mutes(store, [with_link(alert, settings) for alert in told])


def _with_mutes(store: Store, alerts: list[Alert]) -> list[Alert]:
    mutes = mutes_in_force(store) if alerts else {}
    return [replace(each, muted_until=mutes[each.key].until) if each.key in mutes else each for each in alerts]


def _sources_heard(store: Store, settings: Settings, day: date, run_days: Mapping[int, date]) -> set[str | None]:
    """The sources that have brought citations within the quiet days."""
    lately = {sample for sample, run_day in run_days.items() if (day - run_day).days < settings.alerts.quiet_days}
    if not (settings.sources and lately):
        return set()
    with store.views(lately) as views:
        return {row["source"] for row in views.rows("reports/alerts/sources_heard")}


def _due(nights: list[Night], cursors: Mapping[str, str], day: date, result: RunResult) -> list[tuple[Night, bool]]:
    """The nights to weigh, each with whether it is the latest: those that are new or restated, and the latest.

    The latest is always weighed again, so that a changed threshold takes effect at once.
    """
    today = max(day, datetime.now(UTC).date())  # a night that a mistyped `--day` put in the future is not the latest
    latest = next((night for night in reversed(nights) if night.day <= today), None)
    weighed_until = int(cursors.get(_WEIGHED_CURSOR, 0))
    due = [
        (night, night == latest)
        for night in nights
        if night == latest or night.samples[-1] > weighed_until or _is_restated(night, cursors)
        if result.is_published or result.sample not in night.samples
    ]
    return due[-_MOST_NIGHTS_CAUGHT_UP:]


def _is_restated(night: Night, cursors: Mapping[str, str]) -> bool:
    """Whether the night has no new sample, and its counts have changed since the rules saw them."""
    if night.tallied_at is None or _TALLIED_CURSOR not in cursors:
        return False
    is_known = night.samples[-1] <= int(cursors[_WEIGHED_CURSOR])
    return is_known and night.tallied_at > datetime.fromisoformat(cursors[_TALLIED_CURSOR])


def _cursors_after(nights: list[Night]) -> dict[str, str]:
    return {
        _WEIGHED_CURSOR: str(max(night.samples[-1] for night in nights)),
        _TALLIED_CURSOR: max(night.tallied_at for night in nights if night.tallied_at).isoformat(),
    }


def alert_rechecks(store: Store, settings: Settings, day: date, cause: str | None) -> list[Alert]:
    """Raises the alert on failed re-checks if there is a cause, and ends it if there is none."""
    return _tell_once(store, settings, day, rechecks_alert(settings, cause))


def alert_scores(store: Store, settings: Settings, day: date, cause: str | None) -> list[Alert]:
    """Raises the alert on unsent scores if there is a cause, and ends it if there is none."""
    return _tell_once(store, settings, day, scores_alert(settings, cause))


def _tell_once(store: Store, settings: Settings, day: date, alert: Alert) -> list[Alert]:
    alert = with_link(_of_run(alert, day), settings)
    if not _record_if_new(store, settings, day, alert):
        return []
    deliver_owed(store, settings)
    return _with_mutes(store, [alert])


def alert_failure(settings: Settings, day: date, message: str) -> list[Alert]:
    """Tells that the run failed, unless that is known already. It never raises, and it works without the store."""
    alert = with_link(_of_run(run_failed(settings, message), day), settings)
    try:
        store = Store(settings.store)
        if not (targets_of(settings) or store.snapshot().number):  # a first try that went wrong leaves no store behind
            return [alert]
        is_news = _record_if_new(store, settings, day, alert)
    except Exception:  # whatever broke the run may break the store too
        for failure in send_unrecorded(settings, alert):
            log.warning("%s", failure)
        return [alert]
    try:
        deliver_owed(store, settings)
    except Exception as error:
        log.warning("A delivery could not be recorded, so it may be repeated: %s", error)
    return [alert] if is_news else []


def _record_if_new(store: Store, settings: Settings, day: date, alert: Alert) -> bool:
    """Commits the alert if it changes the state of its key. Returns whether it did."""
    with store.views() as views:
        newest = views.row("steps/samples/newest")["live_sample"] or 0
        ledger = Ledger.read(views)
    if bool(ledger.raised(alert.key)) == (alert.state == AlertState.RAISED):
        return False
    news = [(StateChange(alert.key, alert.state, newest, day), alert)]
    store.commit("alert", [_write_entries(store, settings, ledger.entries, day, news)])
    return True


def _rate_news(
    store: Store, settings: Settings, day: date, nights: list[Night], ledger: Ledger, *, may_end: bool
) -> Iterator[list[_News]]:
    """What the last of these nights changes. The changes of each list share the message of its first."""
    with recent_nights(store.published(), settings.alerts, nights) as recent:
        recent.views.execute("reports/alerts/count_labels", only=None)
        if recent.views.snapshot.files_of(ALL_SUPPORTS.name):
            recent.views.execute("reports/alerts/count_claims")
        weighed = weigh(recent, settings.alerts, rules.histories(ledger, recent))
        ceiling = recovery.ceiling_of_quotes if may_end else None
        for (case, change), *parts in _by_cause(list(rules.decide(recent, weighed, settings, ledger, ceiling=ceiling))):
            yield [(change, describe(case, change, day, parts)), *((c, describe(p, c, day)) for p, c in parts)]


def _by_cause(decisions: list[rules.Decision]) -> list[list[rules.Decision]]:
    """Groups the changes that go the same way in one measure and kind.

    An alert that had its own message also ends with one, as a target may hold an incident open under its key.
    A source over its limit always has its own message, and if it is the only one, the rest is told in that.
    """
    groups: list[list[rules.Decision]] = []
    first_of_cause: dict[tuple[str, ...], list[rules.Decision]] = {}
    sources_over = Counter(_cause_of(*each) for each in decisions if _is_source_over(*each))
    for case, change in sorted(decisions, key=lambda each: not _is_source_over(*each)):
        cause = _cause_of(case, change)
        if _is_source_over(case, change) and sources_over[cause] > 1:
            groups.append([(case, change)])
            continue
        had_message = change.state != AlertState.RAISED and case.ledger.changes[change.key][-2].part_of is None
        if had_message or cause not in first_of_cause:
            groups.append([(case, change)])
            first_of_cause.setdefault(cause, groups[-1])
        else:
            first_of_cause[cause].append((case, change))
    return groups


def _cause_of(case: rules.RuleInput, change: StateChange) -> tuple[str, ...]:
    return case.rule.measure.id, case.evidence.subject.kind, change.state


def _is_source_over(case: rules.RuleInput, change: StateChange) -> bool:
    return case.is_on_a_sources_limit and change.state == AlertState.RAISED


def _numbered(message: list[_News], number: int, *, is_restated: bool) -> list[_News]:
    """Marks all but the first as parts of it. `number` is the one that the first gets in the ledger."""
    (change, alert), *parts = message
    if is_restated and change.state == AlertState.RAISED:
        alert = replace(alert, title=f"{alert.title} (the night of {change.night}, restated)")
    return [(change, alert), *((replace(part, part_of=number), words) for part, words in parts)]


def _of_run(alert: Alert, day: date) -> Alert:
    return replace(alert, day=day, body=f"{alert.body}\nRun of {day}.")


def _write_entries(store: Store, settings: Settings, last_number: int, day: date, news: list[_News]) -> DataFile | None:
    if not news:
        return None
    targets = [target.fingerprint for target in targets_of(settings)]
    shared = {"raised_at": datetime.now(UTC), "day": day, "targets": targets}
    rows = [
        shared
        | {"alert": number, "sample": change.sample, "key": change.key, "state": change.state}
        | {"title": alert.title, "body": alert.body, "recovers_at": change.recovers_at, "part_of": change.part_of}
        | {"details": details_of(alert)}
        for number, (change, alert) in enumerate(news, start=last_number + 1)
    ]
    return store.write_rows(ALL_ALERTS, rows)
