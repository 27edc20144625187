"""The alerts so far. An alert's state is that of its newest entry."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import date

from citewatch.schemas.alerts import AlertState
from citewatch.warehouse.views import Views


@dataclass(frozen=True, slots=True)
class StateChange:
    """An alert was raised or ended."""

    key: str
    state: AlertState
    sample: int
    night: date  # the run day of that sample
    recovers_at: float | None = None  # the share at or under which a jump has ended
    part_of: int | None = None  # the number of the entry whose message tells of this one too


class Ledger:
    """The changes of state of every alert."""

    def __init__(self, changes: Iterable[StateChange] = ()) -> None:
        self.entries = 0
        self.changes: dict[str, list[StateChange]] = {}  # by key, oldest first
        for change in changes:
            self.add(change)

    @classmethod
    def read(cls, views: Views) -> "Ledger":
        names = [field.name for field in fields(StateChange)]
        ledger = cls(
            StateChange(**{name: row[name] for name in names}) for row in views.stream("reports/alerts/ledger")
        )
        ledger.entries = views.row("reports/alerts/last_number")["alert"]
        return ledger

    def add(self, change: StateChange) -> None:
        self.entries += 1
        self.changes.setdefault(change.key, []).append(change)

    def newest(self, key: str) -> StateChange | None:
        return self.changes[key][-1] if key in self.changes else None

    def raised(self, key: str) -> StateChange | None:
        """The entry that raised this alert, if it is open."""
        change = self.newest(key)
        return change if change and change.state == AlertState.RAISED else None

    def open_keys(self) -> list[str]:
        return [key for key in self.changes if self.raised(key)]


def key_of(rule: str, kind: str, name: str) -> str:
    return ":".join((rule, kind, name) if name else (rule, kind))


def parts_of(key: str) -> tuple[str, str, str]:
    """The rule, the kind and the name. Those that the key lacks are empty."""
    rule, kind, name, *_ = *key.split(":", 2), "", ""
    return rule, kind, name
