"""Delivers each recorded alert to each target once, and keeps trying until the target accepts it."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

import orjson

from citewatch.schemas.alerts import Alert, AlertState, AlertSubject
from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.progress import log
from citewatch.schemas.settings import Settings
from citewatch.schemas.summaries import Rate
from citewatch.schemas.tables import DELIVERIES
from citewatch.tasks.alerts.links import with_link, with_token
from citewatch.tasks.alerts.mutes import MuteHistory
from citewatch.tasks.alerts.operational import SOURCE_RULES
from citewatch.tasks.alerts.targets import Target, check_targets, targets_of
from citewatch.tasks.analysis.alert_ledger import parts_of
from citewatch.tasks.analysis.standing import source_in
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, Views

_MOST_FAILURES = 3  # in one run, before a target is left for the next


def owed_alerts(store: Store, settings: Settings) -> dict[Target, dict[int, Alert]]:
    """For each target, the alerts that it has yet to accept, by number. A new target is owed the open ones."""
    if not (targets := targets_of(settings)):
        return {}
    with store.views() as views:
        outbox = _Outbox(views, settings.alerts.retry_days)
    return {
        target: {number: _alert(entry) for number, entry in outbox.entries.items() if outbox.is_owed(entry, target)}
        for target in targets
    }


class _Outbox:
    """The ledger's entries, with what has been delivered and what is muted."""

    def __init__(self, views: Views, retry_days: int) -> None:
        self.entries = {entry["alert"]: entry for entry in views.rows("reports/alerts/ledger")}
        self._delivered_at = {
            (row["alert"], row["target"]): row["delivered_at"] for row in views.stream("reports/alerts/deliveries")
        }
        self._mutes = MuteHistory(views)
        self._oldest_retried = self._mutes.now - timedelta(days=retry_days)
        self._raised_by: dict[int, Row] = {}  # for an entry that ends an alert, the one that raised it
        self._told_of: dict[int, set[str | None]] = {}  # the sources that each message is about
        still_open: dict[str, Row] = {}
        for number, entry in self.entries.items():
            if entry["state"] == AlertState.RAISED:
                still_open[entry["key"]] = entry
            elif raised := still_open.pop(entry["key"], None):
                self._raised_by[number] = raised
            for message in (number, entry["part_of"]):
                self._told_of.setdefault(message, set()).add(_source_of(entry["key"]))
        self._open = {entry["alert"] for entry in still_open.values()}

    def is_owed(self, entry: Row, target: Target) -> bool:
        number, key = entry["alert"], entry["key"]
        if target.sources is not None and not target.sources & self._told_of[number]:
            return False
        if self._mutes.at(key, self._mutes.now):
            return False
        delivered_at = self._delivered_at.get((number, target.fingerprint))
        if number in self._open and self._mutes.has_ended_since(key, delivered_at or entry["raised_at"]):
            return True
        if delivered_at or (entry["part_of"] and not self._needs_own_message(entry, target)):
            return False
        if number in self._open:
            return True
        was_meant = target.fingerprint in entry["targets"] and self._is_still_tried(entry)
        return was_meant and not self._was_silenced(self._raised_by.get(number, entry), target)

    def _is_still_tried(self, entry: Row) -> bool:
        """For a message that a mute held back, the days of retries count from the mute's end."""
        key, raised_at = entry["key"], entry["raised_at"]
        was_held = self._mutes.at(key, raised_at) is not None
        return raised_at >= self._oldest_retried or (
            was_held and self._mutes.has_ended_since(key, self._oldest_retried)
        )

    def _needs_own_message(self, part: Row, target: Target) -> bool:
        """Whether a change that another's message tells of must be sent, as the target will not get that message."""
        whole, is_open = self.entries[part["part_of"]], part["alert"] in self._open
        if raised := self._raised_by.get(part["alert"]):
            return self._was_delivered(raised, target) and self._was_silenced(whole, target)
        if not self._was_silenced(whole, target):
            was_told = self._was_delivered(whole, target) or target.fingerprint in whole["targets"]
            return is_open and not (was_told or whole["alert"] in self._open)
        # To mute a rate is to mute its parts, but one site or label does not speak for another.
        is_about_one = bool(parts_of(whole["key"])[2]) and self._mutes.at(whole["key"], self._mutes.now) is not None
        return is_open and (is_about_one or whole["alert"] not in self._open)

    def _was_silenced(self, entry: Row, target: Target) -> bool:
        return bool(self._mutes.at(entry["key"], entry["raised_at"])) and not self._was_delivered(entry, target)

    def _was_delivered(self, entry: Row, target: Target) -> bool:
        return (entry["alert"], target.fingerprint) in self._delivered_at


def _source_of(key: str) -> str | None:
    rule, _, name = key.partition(":")
    return name if rule in SOURCE_RULES else source_in(parts_of(key)[2])


def undelivered_count(store: Store, settings: Settings) -> int:
    return sum(map(len, owed_alerts(store, settings).values()))


def deliver_owed(store: Store, settings: Settings) -> None:
    for target, alerts in owed_alerts(store, settings).items():
        for number in _accepted(target, alerts, settings):
            row = {"alert": number, "target": target.fingerprint, "delivered_at": datetime.now(UTC)}
            store.commit("deliver", [store.write_rows(DELIVERIES, [row])])


def send_unrecorded(settings: Settings, alert: Alert) -> list[str]:
    """Tries each target once, without the store. Gives a sentence on each failure."""
    alert = with_token(alert, settings)
    failures = ((target, target.send(alert, settings.alerts.timeout_s)) for target in targets_of(settings))
    return [f"An alert did not reach {target}: {why}." for target, why in failures if why]


def send_test_alert(settings: Settings) -> list[str]:
    """The labels of the targets, once all have accepted a test alert. Raises CitewatchError if one has not."""
    labels = check_targets(settings)
    if not labels:
        raise BadInputError("There is no target for a test alert. Give one with --notify URL or --webhook URL.")
    alert = Alert(
        "test", "This is a test alert", "Alerts reach this target. Nothing is wrong.", day=datetime.now(UTC).date()
    )
    if failures := send_unrecorded(settings, with_link(alert, settings)):
        raise CitewatchError("\n".join(failures))
    return labels


def _accepted(target: Target, alerts: dict[int, Alert], settings: Settings) -> Iterator[int]:
    held_keys: set[str] = set()  # a recovery must not overtake its alert
    for number, alert in alerts.items():
        if alert.key in held_keys or len(held_keys) == _MOST_FAILURES:
            continue
        if why := target.send(with_token(alert, settings), settings.alerts.timeout_s):
            held_keys.add(alert.key)
            log.warning("An alert did not reach %s: %s. It is kept, and the next run tries again.", target, why)
        else:
            yield number


def details_of(alert: Alert) -> str:
    """What the ledger keeps of an alert beside its words, as JSON."""
    return orjson.dumps({name: getattr(alert, name) for name in ("day", "rate", "sites", "labels", "link")}).decode()


def _alert(entry: Row) -> Alert:
    details = orjson.loads(entry["details"] or "{}")
    return Alert(
        entry["key"],
        entry["title"],
        entry["body"],
        AlertState(entry["state"]),
        day=date.fromisoformat(details["day"]) if details else entry["day"],
        rate=Rate(**details["rate"]) if details.get("rate") else None,
        sites=tuple(AlertSubject(**each) for each in details.get("sites", ())),
        labels=tuple(AlertSubject(**each) for each in details.get("labels", ())),
        link=details.get("link"),
    )
