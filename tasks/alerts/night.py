"""A run's alerts: decides what changed, commits that, and only then delivers it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime

from citewatch.schemas.alerts import Alert, AlertState
from citewatch.schemas.progress import log
from citewatch.schemas.results import RunResult
from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import ALL_ALERTS
from citewatch.tasks.alerts import rules
from citewatch.tasks.alerts.delivery import deliver_owed, send_unrecorded
from citewatch.tasks.alerts.messages import describe
from citewatch.tasks.alerts.operational import operational_news, rechecks_alert, run_failed
from citewatch.tasks.alerts.targets import targets_of
from citewatch.tasks.analysis.alert_ledger import Ledger, StateChange
from citewatch.tasks.analysis.standing import night_of, weigh
from citewatch.warehouse.commit_log import DataFile
from citewatch.warehouse.store import Store

_WEIGHED_CURSOR = "citewatch:alerts"  # the newest sample that the rules have seen
_MOST_NIGHTS_CAUGHT_UP = 3

_News = tuple[StateChange, Alert]


def send_alerts(store: Store, settings: Settings, day: date, result: RunResult) -> list[Alert]:
    """Records and delivers this run's alerts, and returns them. Earlier ones that a target lacks are sent too."""
    with store.views() as views:
        days = {row["sample"]: row["day"] for row in views.rows("steps/samples/live")}
        published = {row["sample"] for row in views.rows("reports/alerts/published")}
        ledger = Ledger.read(views)
        weighed_until = int(views.snapshot.cursors.get(_WEIGHED_CURSOR, 0))
    last_number, newest = ledger.entries, max(days, default=0)
    operational = operational_news(settings, day, result, max(days.values(), default=None), ledger)
    news = [(StateChange(alert.key, alert.state, newest), _with_line(alert, f"Run of {day}.")) for alert in operational]
    # The newest sample is weighed again, so that a changed threshold takes effect at once.
    due = [sample for sample in days if sample in published and (sample > weighed_until or sample == newest)]
    if not result.is_published:
        due = [sample for sample in due if sample != result.sample]
    for sample in due[-_MOST_NIGHTS_CAUGHT_UP:]:
        news += _rate_news(store, settings, days, sample, ledger)
    if link := settings.alerts.dashboard_url or result.dashboard:
        news = [(change, _with_line(alert, f"Dashboard: {link}")) for change, alert in news]
    entries = _write_entries(store, settings, last_number, day, news)
    store.commit("alert", [entries], cursors={_WEIGHED_CURSOR: str(due[-1])} if due else None)
    deliver_owed(store, settings)
    return [alert for _, alert in news]


def alert_rechecks(store: Store, settings: Settings, day: date, cause: str | None) -> list[Alert]:
    """Raises the alert on failed re-checks if there is a cause, and ends it if there is none."""
    alert = _with_run(rechecks_alert(settings, cause), settings, day)
    if not _record_if_new(store, settings, day, alert):
        return []
    deliver_owed(store, settings)
    return [alert]


def alert_failure(settings: Settings, day: date, message: str) -> list[Alert]:
    """Tells that the run failed, unless that is known already. It never raises, and it works without the store."""
    alert = _with_run(run_failed(settings, message), settings, day)
    try:
        store = Store(settings.store)
        if not (settings.notify or store.snapshot().number):  # a first try that went wrong leaves no store behind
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
    news = [(StateChange(alert.key, alert.state, newest), alert)]
    store.commit("alert", [_write_entries(store, settings, ledger.entries, day, news)])
    return True


def _rate_news(store: Store, settings: Settings, days: dict[int, date], sample: int, ledger: Ledger) -> Iterator[_News]:
    with night_of(store, settings.alerts, list(days), sample) as night:
        night.views.execute("reports/alerts/count_labels", kind=night.kind)
        weighed = weigh(night, settings.alerts, rules.histories(ledger, night))
        for rule, case, change in rules.decide(night, weighed, settings, ledger):
            yield change, _with_line(describe(rule, case, change), f"Sample {sample}, of {days[sample]}.")


def _with_run(alert: Alert, settings: Settings, day: date) -> Alert:
    link = settings.alerts.dashboard_url
    return _with_line(alert, f"Run of {day}." + (f"\nDashboard: {link}" if link else ""))


def _with_line(alert: Alert, line: str) -> Alert:
    return replace(alert, body=f"{alert.body}\n{line}")


def _write_entries(store: Store, settings: Settings, last_number: int, day: date, news: list[_News]) -> DataFile | None:
    if not news:
        return None
    targets = [target.fingerprint for target in targets_of(settings)]
    shared = {"raised_at": datetime.now(UTC), "day": day, "targets": targets}
    rows = [
        shared
        | {"alert": number, "sample": change.sample, "key": change.key, "state": change.state}
        | {"title": alert.title, "body": alert.body, "recovers_at": change.recovers_at}
        for number, (change, alert) in enumerate(news, start=last_number + 1)
    ]
    return store.write_rows(ALL_ALERTS, rows)
