"""The alerts so far. An alert's state is that of its newest entry."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime

from citewatch.schemas.alerts import Alert, AlertState
from citewatch.schemas.tables import ALL_ALERTS
from citewatch.warehouse.commit_log import DataFile
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views


@dataclass(frozen=True, slots=True)
class Change:
    key: str
    state: AlertState
    sample: int
    recovers_at: float | None = None


class Ledger:
    def __init__(self, changes: Iterable[Change] = ()) -> None:
        self.entries = 0
        self.changes: dict[str, list[Change]] = {}  # by key, oldest first
        for change in changes:
            self.add(change)

    @classmethod
    def read(cls, views: Views) -> "Ledger":
        names = [field.name for field in fields(Change)]
        return cls(Change(**{name: row[name] for name in names}) for row in views.stream("reports/alerts/ledger"))

    def add(self, change: Change) -> None:
        self.entries += 1
        self.changes.setdefault(change.key, []).append(change)

    def newest(self, key: str) -> Change | None:
        return self.changes[key][-1] if key in self.changes else None

    def raised(self, key: str) -> Change | None:
        """The entry that raised this alert, if it is open."""
        change = self.newest(key)
        return change if change and change.state == AlertState.RAISED else None

    def open_keys(self) -> list[str]:
        return [key for key in self.changes if self.raised(key)]


def write_entries(
    store: Store, last_number: int, day: date, news: Iterable[tuple[Change, Alert]], targets: list[str]
) -> DataFile | None:
    shared = {"raised_at": datetime.now(UTC), "day": day, "targets": targets}
    rows = [
        shared
        | {"alert": number, "sample": change.sample, "key": change.key, "state": change.state}
        | {"title": alert.title, "body": alert.body, "recovers_at": change.recovers_at}
        for number, (change, alert) in enumerate(news, start=last_number + 1)
    ]
    return store.write_rows(ALL_ALERTS, rows)
