"""Delivers each recorded alert to each target once, and keeps trying until the target accepts it."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from citewatch.schemas.alerts import Alert, AlertState
from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.progress import log
from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import DELIVERIES
from citewatch.tasks.alerts.targets import Target, check_targets, targets_of
from citewatch.tasks.analysis.alert_ledger import parts_of
from citewatch.tasks.analysis.standing import source_in
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

_MOST_FAILURES = 3  # in one run, before a target is left for the next


def owed_alerts(store: Store, settings: Settings) -> dict[Target, dict[int, Alert]]:
    """For each target, the alerts that it has yet to accept, by number. A new target is owed the open ones."""
    if not targets_of(settings):
        return {}
    with store.views() as views:
        entries = views.rows("reports/alerts/ledger")
        delivered = {(row["alert"], row["target"]) for row in views.stream("reports/alerts/deliveries")}
    newest = {entry["key"]: entry for entry in entries}
    open_numbers = {entry["alert"] for entry in newest.values() if entry["state"] == AlertState.RAISED}
    oldest_retried = datetime.now(UTC) - timedelta(days=settings.alerts.retry_days)
    told_of: dict[int, set[str | None]] = {}  # the sources that each message is about
    for entry in entries:
        for number in (entry["alert"], entry["part_of"]):
            told_of.setdefault(number, set()).add(_source_of(entry["key"]))

    def is_owed(entry: Row, target: Target) -> bool:
        if target.sources is not None and not target.sources & told_of[entry["alert"]]:
            return False
        is_open = entry["alert"] in open_numbers
        if whole := entry["part_of"]:  # it needs a message only if it has outlasted one that the target never got
            was_told = (whole, target.fingerprint) in delivered or target.fingerprint in entry["targets"]
            if was_told or whole in open_numbers or not is_open:
                return False
        was_meant = target.fingerprint in entry["targets"] and entry["raised_at"] >= oldest_retried
        return (is_open or was_meant) and (entry["alert"], target.fingerprint) not in delivered

    return {
        target: {entry["alert"]: _alert(entry) for entry in entries if is_owed(entry, target)}
        for target in targets_of(settings)
    }


def _source_of(key: str) -> str | None:
    rule, _, name = key.partition(":")
    return name if rule in ("source_down", "source_silent") else source_in(parts_of(key)[2])


def undelivered_count(store: Store, settings: Settings) -> int:
    return sum(map(len, owed_alerts(store, settings).values()))


def deliver_owed(store: Store, settings: Settings) -> None:
    for target, alerts in owed_alerts(store, settings).items():
        for number in _accepted(target, alerts, settings.alerts.timeout_s):
            row = {"alert": number, "target": target.fingerprint, "delivered_at": datetime.now(UTC)}
            store.commit("deliver", [store.write_rows(DELIVERIES, [row])])


def send_unrecorded(settings: Settings, alert: Alert) -> list[str]:
    """Tries each target once, without the store. Gives a sentence on each failure."""
    failures = ((target, target.send(alert, settings.alerts.timeout_s)) for target in targets_of(settings))
    return [f"An alert did not reach {target}: {why}." for target, why in failures if why]


def send_test_alert(settings: Settings) -> list[str]:
    """The labels of the targets, once all have accepted a test alert. Raises CitewatchError if one has not."""
    labels = check_targets(settings)
    if not labels:
        raise BadInputError("There is no target for a test alert. Give one with --notify URL or CITEWATCH_NOTIFY.")
    alert = Alert("test", "This is a test alert", "Alerts reach this target. Nothing is wrong.")
    if failures := send_unrecorded(settings, alert):
        raise CitewatchError("\n".join(failures))
    return labels


def _accepted(target: Target, alerts: dict[int, Alert], timeout_s: float) -> Iterator[int]:
    held_keys: set[str] = set()  # a recovery must not overtake its alert
    for number, alert in alerts.items():
        if alert.key in held_keys or len(held_keys) == _MOST_FAILURES:
            continue
        if why := target.send(alert, timeout_s):
            held_keys.add(alert.key)
            log.warning("An alert did not reach %s: %s. It is kept, and the next run tries again.", target, why)
        else:
            yield number


def _alert(entry: Row) -> Alert:
    return Alert(entry["key"], entry["title"], entry["body"], AlertState(entry["state"]))
