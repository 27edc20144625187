"""A run's alerts: decides what changed, commits that, and only then delivers it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from citewatch.schemas.alerts import Alert
from citewatch.schemas.progress import log
from citewatch.schemas.results import RunResult
from citewatch.schemas.settings import Settings
from citewatch.tasks.alerts import rules
from citewatch.tasks.alerts.delivery import deliver_owed, send_unrecorded
from citewatch.tasks.alerts.evidence import night_of, weigh
from citewatch.tasks.alerts.ledger import Change, Ledger, write_entries
from citewatch.tasks.alerts.messages import describe
from citewatch.tasks.alerts.targets import targets_of
from citewatch.tasks.alerts.troubles import run_failed, trouble_news
from citewatch.tasks.publish.dashboard import post_alerts
from citewatch.warehouse.store import Store

_WEIGHED_CURSOR = "citewatch:alerts"  # the newest sample that the rules have seen
_MOST_NIGHTS_CAUGHT_UP = 3

_News = tuple[Change, Alert]


def send_alerts(store: Store, settings: Settings, day: date, result: RunResult) -> list[Alert]:
    """Gives the alerts that this run raised or ended. Earlier ones that a target still lacks are delivered too."""
    with store.views() as views:
        days = {row["sample"]: row["day"] for row in views.rows("steps/samples/live")}
        published = {row["sample"] for row in views.rows("reports/alerts/published")}
        ledger = Ledger.read(views)
        weighed_until = int(views.snapshot.cursors.get(_WEIGHED_CURSOR, 0))
    last_number, newest = ledger.entries, max(days, default=0)
    troubles = trouble_news(settings, day, result, max(days.values(), default=None), ledger)
    news = [(Change(alert.key, alert.state, newest), _signed(alert, f"Run of {day}.")) for alert in troubles]
    # The newest sample is weighed again, so that a changed threshold takes effect at once.
    due = [sample for sample in days if sample in published and (sample > weighed_until or sample == newest)]
    if result.stopped_by:
        due = [sample for sample in due if sample != result.sample]
    for sample in due[-_MOST_NIGHTS_CAUGHT_UP:]:
        news += _rate_news(store, settings, days, sample, ledger)
    if link := settings.alerts.dashboard_url or result.dashboard:
        news = [(change, _signed(alert, f"Dashboard: {link}")) for change, alert in news]
    entries = write_entries(store, last_number, day, news, _fingerprints(settings) if news else [])
    store.commit("alert", [entries], cursors={_WEIGHED_CURSOR: str(due[-1])} if due else None)
    deliver_owed(store, settings)
    return [alert for _, alert in news]


def alert_failure(settings: Settings, day: date, message: str) -> list[Alert]:
    """Tells that the run failed, unless that is known already. It never raises, and it works without the store."""
    alert = _signed(run_failed(settings, message), f"Run of {day}.")
    if settings.alerts.dashboard_url:
        alert = _signed(alert, f"Dashboard: {settings.alerts.dashboard_url}")
    try:
        store = Store(settings.store)
        is_news = _record_failure(store, settings, day, alert)
    except Exception:  # whatever broke the run may break the store too
        for failure in send_unrecorded(settings, alert):
            log.warning("%s", failure)
        return [alert]
    try:
        deliver_owed(store, settings)
    except Exception as error:
        log.warning("A delivery could not be recorded, so it may be repeated: %s", error)
    try:
        if is_news and store.snapshot().number:
            post_alerts(store, settings)
    except Exception as error:
        log.warning("The dashboard could not be made to show the failure: %s", error)
    return [alert] if is_news else []


def _record_failure(store: Store, settings: Settings, day: date, alert: Alert) -> bool:
    if not (settings.notify or store.snapshot().number):  # a first try that went wrong leaves no store behind
        return True
    with store.views() as views:
        newest = views.row("steps/samples/newest")["live_sample"] or 0
        ledger = Ledger.read(views)
    if ledger.raised(alert.key):
        return False
    news = [(Change(alert.key, alert.state, newest), alert)]
    store.commit("alert", [write_entries(store, ledger.entries, day, news, _fingerprints(settings))])
    return True


def _rate_news(store: Store, settings: Settings, days: dict[int, date], sample: int, ledger: Ledger) -> Iterator[_News]:
    with night_of(store, settings.alerts, list(days), sample) as night:
        night.views.execute("reports/alerts/count_labels", kind=night.kind)
        weighed = weigh(night, settings.alerts, rules.histories(ledger, night))
        for rule, case, change in rules.decide(night, weighed, settings, ledger):
            yield change, _signed(describe(rule, case, change), f"Sample {sample}, of {days[sample]}.")


def _signed(alert: Alert, line: str) -> Alert:
    return replace(alert, body=f"{alert.body}\n{line}")


def _fingerprints(settings: Settings) -> list[str]:
    return [target.fingerprint for target in targets_of(settings)]
