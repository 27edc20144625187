"""The numbered log that says which files count."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import orjson

from citewatch.schemas.errors import CitewatchError
from citewatch.warehouse.storage import Folder

# For each format, the tables that its migration rewrites, and the statement that gives the new rows from `old_rows`,
# row by row. Readers of an older store apply the same statements as they read. A new table or column needs no entry.
MIGRATIONS: dict[int, dict[str, str]] = {
    2: {},  # no row changes; it keeps out the releases that cannot read a table whose files differ in their columns
}
FORMAT = max(MIGRATIONS)
CHECKPOINT_EVERY = 100
DAMAGED_CURSOR = "citewatch:damaged"  # JSON: the paths of the files that are set aside
_LOG_FILE = re.compile(r"(\d{10})\.(checkpoint\.)?json")


@dataclass(frozen=True, slots=True)
class DataFile:
    path: str
    table: str
    rows: int
    size_bytes: int
    sha256: str
    ranges: Mapping[str, list[Any]]  # the least and greatest of each ranged column, so that queries can skip it


@dataclass(frozen=True)
class Snapshot:
    """The store as of one commit."""

    number: int = 0
    files: Mapping[str, DataFile] = field(default_factory=dict)
    cursors: Mapping[str, str] = field(default_factory=dict)
    format: int = FORMAT

    def pending_rewrites(self, table: str) -> list[str]:
        """The statements that bring the table's rows to today's format, in their order."""
        return [tables[table] for number, tables in MIGRATIONS.items() if number > self.format and table in tables]

    def files_of(self, table: str) -> list[DataFile]:
        """The table's files, less those that are set aside."""
        return list(self._files_by_table.get(table, ()))

    @cached_property
    def damaged(self) -> list[DataFile]:
        """The files that were found lost or damaged, and are set aside until they are restored or repaired."""
        return [self.files[path] for path in orjson.loads(self.cursors.get(DAMAGED_CURSOR, "[]")) if path in self.files]

    @property
    def newest_sample(self) -> int:
        """The highest number given so far, even if that sample's rows are lost."""
        return max((file.ranges["sample"][1] for file in self.files.values() if "sample" in file.ranges), default=0)

    @cached_property
    def _files_by_table(self) -> dict[str, list[DataFile]]:
        by_table: dict[str, list[DataFile]] = {}
        set_aside = {file.path for file in self.damaged}
        for file in self.files.values():
            if file.path not in set_aside:
                by_table.setdefault(file.table, []).append(file)
        return by_table


def commit_name(number: int) -> str:
    return f"log/{number:010}.json"


def checkpoint_name(number: int) -> str:
    return f"log/{number:010}.checkpoint.json"


def read_log(folder: Folder, known: Snapshot) -> Snapshot:
    """The newest snapshot. Only the entries after `known`, or after a later checkpoint, are read."""
    if known.number and not folder.has(commit_name(known.number + 1)):  # spares listing years of entries
        return known
    entries = [match for name in folder.names_in("log") if (match := _LOG_FILE.fullmatch(name))]
    newest = max((int(entry[1]) for entry in entries), default=0)
    checkpoint = max((int(entry[1]) for entry in entries if entry[2]), default=0)
    if checkpoint > known.number:
        known = replay(folder, Snapshot(), [checkpoint_name(checkpoint)])
    return replay(folder, known, [commit_name(number) for number in range(known.number + 1, newest + 1)])


def replay(folder: Folder, start: Snapshot, names: list[str]) -> Snapshot:
    if not names:
        return start
    files, cursors = dict(start.files), dict(start.cursors)
    for name in names:
        try:
            entry = read_entry(folder, name)
            for path in entry["remove"]:
                del files[path]
            files.update((file["path"], DataFile(**file)) for file in entry["add"])
            cursors.update(entry["cursors"])
            number, store_format = entry["number"], entry["format"]
        except (orjson.JSONDecodeError, KeyError, TypeError) as error:
            raise CitewatchError(f"{folder.url(name)} is damaged. Restore it from a backup.") from error
    return Snapshot(number, files, cursors, store_format)


def read_entry(folder: Folder, name: str) -> dict[str, Any]:
    try:
        entry: dict[str, Any] = orjson.loads(folder.read(name))
    except FileNotFoundError as error:
        raise CitewatchError(f"{folder.url(name)} is missing from the commit log. Restore it from a backup.") from error
    if entry["format"] > FORMAT:
        raise CitewatchError(
            f"{folder.location} is a store of format {entry['format']}, and this citewatch reads up to "
            f"format {FORMAT}. Upgrade citewatch to open it."
        )
    return entry


def append(
    folder: Folder,
    after: Snapshot,
    operation: str,
    add: Iterable[DataFile],
    remove: Iterable[str],
    cursors: Mapping[str, str],
) -> bool:
    """Writes the commit that follows `after`. False means that another writer took the number."""
    number = after.number + 1
    name, entry = commit_name(number), _entry(number, operation, add, remove, cursors)
    # A client that repeats a write whose answer was lost is told that the name is taken, by its own entry.
    if not folder.create(name, entry) and folder.read(name) != entry:
        return False
    if number % CHECKPOINT_EVERY == 0:
        state = replay(folder, after, [name])
        folder.create(checkpoint_name(number), _entry(number, "checkpoint", state.files.values(), (), state.cursors))
    return True


def _entry(
    number: int, operation: str, add: Iterable[DataFile], remove: Iterable[str], cursors: Mapping[str, str]
) -> bytes:
    return orjson.dumps(
        {
            "format": FORMAT,
            "number": number,
            "committed_at": datetime.now(UTC),
            "operation": operation,
            "add": list(add),
            "remove": list(remove),
            "cursors": dict(cursors),
        },
        option=orjson.OPT_APPEND_NEWLINE,
    )
