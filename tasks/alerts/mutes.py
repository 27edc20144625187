"""Mutes, each of which holds back the messages of one alert for a time."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.mutes import Mute
from citewatch.schemas.tables import ALL_MUTES
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.alerts.operational import OPERATIONAL_KEYS, SOURCE_RULES
from citewatch.tasks.alerts.rules import RULES
from citewatch.tasks.analysis.alert_ledger import Ledger, parts_of
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views


class MuteHistory:
    """All mutes so far, as of now."""

    def __init__(self, views: Views) -> None:
        self.now = datetime.now(UTC)
        self._by_key: dict[str, list[Mute]] = defaultdict(list)
        for row in views.stream("reports/alerts/mutes"):
            self._by_key[row["key"]].append(Mute(**row))

    def at(self, key: str, moment: datetime) -> Mute | None:
        return next((mute for mute in self._by_key.get(key, ()) if mute.since <= moment < mute.until), None)

    def in_force(self) -> dict[str, Mute]:
        return {key: mute for key in sorted(self._by_key) if (mute := self.at(key, self.now))}

    def has_ended_since(self, key: str, moment: datetime) -> bool:
        return any(moment < mute.until <= self.now for mute in self._by_key.get(key, ()))


def mutes_in_force(store: Store) -> dict[str, Mute]:
    with store.views() as views:
        return MuteHistory(views).in_force()


def start_mute(store: Store, key: str, length: timedelta) -> None:
    """Takes the place of any mute that the key has."""
    with store.views() as views:
        raised = list(Ledger.read(views).changes)
    if key not in raised and not _could_be_raised(key):
        examples = [*raised, *OPERATIONAL_KEYS, "threshold:quote", "jump:quote", "unreadable:quote", "dead_links:link"]
        near = "".join(f" Did you mean {each}?" for each in get_close_matches(key, examples, 1))
        forms = "threshold:quote, dead_links:link, site:quote:example.com or label_jump:quote:model=small"
        raise BadInputError(f"No alert can have the key {key!r}.{near} Keys look like {forms}.")
    _record(store, key, length)


def end_mute(store: Store, key: str) -> None:
    if key not in (muted := mutes_in_force(store)):
        raise BadInputError(f"{key!r} is not muted. These are: {', '.join(muted) or 'none'}.")
    _record(store, key, timedelta(0))


def _record(store: Store, key: str, length: timedelta) -> None:
    now = datetime.now(UTC)
    store.commit("mute", [store.write_rows(ALL_MUTES, [{"key": key, "since": now, "until": now + length}])])


def _could_be_raised(key: str) -> bool:
    rule_id, kind, name = parts_of(key)
    if rule := next((rule for rule in RULES if rule.id == rule_id), None):
        is_on_claims = rule.measure.id not in ("not_on_page", "unreadable", "dead_links")  # its kind is a judge's name
        return (kind in set(Kind) or (is_on_claims and bool(kind))) and bool(name) == (rule.scope != "all")
    return key in (*OPERATIONAL_KEYS, "weekly_summary") or (rule_id in SOURCE_RULES and bool(kind))
