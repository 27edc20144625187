"""The store: Parquet files that count once a commit names them."""

import copy
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import cached_property

import pyarrow as pa

from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.tables import TABLES, Table
from citewatch.warehouse import commit_log
from citewatch.warehouse.commit_log import DataFile, Snapshot
from citewatch.warehouse.data_files import write_data_file
from citewatch.warehouse.locks import check_leases
from citewatch.warehouse.stand_ins import stand_ins_for
from citewatch.warehouse.storage import Folder
from citewatch.warehouse.views import Database, Row, Spans, Views


class ConflictError(CitewatchError):
    """Another writer changed what a commit was worked out from."""


class Store:
    """A store at one location. Any number of threads and processes may read and commit at once."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.folder = Folder(location)
        self._known = Snapshot()
        self._published = self._public = False
        self.stand_ins: list[Row] = []

    @cached_property
    def _database(self) -> Database:
        return Database(self.folder, shared=True)

    @classmethod
    def existing(cls, location: str | os.PathLike[str]) -> "Store":
        store = cls(location)
        if store.snapshot().number == 0:
            raise BadInputError(f"{location} holds no store. Make one with: citewatch run LOG --store {location}")
        return store

    def published(self) -> "Store":
        """The same store, whose views leave out the live judgements that have not passed the quality gate."""
        published = copy.copy(self)
        published._database, published._published = self._database, True
        return published

    def public(self, is_private: Callable[[str], bool] | None = None) -> "Store":
        """The published store as public forms show it: each column `host` or `site` has stand-ins for private names.

        `is_private` tells the hosts to hide besides those that the store knows for private.
        """
        if self._public:
            return self
        public = self.published()
        with public.views() as views:
            public.stand_ins = stand_ins_for(views, self.folder, is_private)
        public._public = True
        return public

    def snapshot(self) -> Snapshot:
        self._known = known = commit_log.read_log(self.folder, self._known)
        return known

    def views(
        self,
        sample: int | tuple[int, int] | set[int] | None = None,
        days: tuple[date, date] | None = None,
        *,
        judged_until: datetime | None = None,
        as_of: Snapshot | None = None,
        unlimited: bool = False,
    ) -> Views:
        """The store as it is now: whole, or narrowed to one sample, a range or a set of samples, or a range of days.

        `judged_until` leaves out the judgements made after that time.
        `unlimited` is for work that someone waits on, and that has the machine to itself.
        """
        bounds: dict[str, Spans] = {} if sample is None else {"sample": _spans_of(sample)}
        if days:
            bounds["day"] = [days]
        if judged_until:
            bounds["judged_at"] = [(datetime.fromtimestamp(0, UTC), judged_until)]
        database = Database(self.folder, shared=False) if unlimited else self._database
        return Views(
            database, lambda: as_of or self.snapshot(), bounds, published=self._published, stand_ins=self.stand_ins
        )

    def write(self, table: Table, batches: Iterable[pa.RecordBatch]) -> DataFile | None:
        return write_data_file(self.folder, table, batches)

    def write_rows(self, table: Table, rows: Sequence[Row]) -> DataFile | None:
        return self.write(table, [pa.RecordBatch.from_pylist(rows, table.schema)])

    def commit(
        self,
        operation: str,
        add: Iterable[DataFile | None] = (),
        *,
        remove: Collection[str] = (),
        cursors: Mapping[str, str] | None = None,
        unless_changed: tuple[Table, Snapshot] | None = None,
    ) -> None:
        """Makes the files count, all or none. A commit that would change nothing is not written.

        `unless_changed` names a table that must still be as it was in that snapshot.
        """
        added = [file for file in add if file]
        while True:
            now = self.snapshot()
            moved = {name: position for name, position in (cursors or {}).items() if now.cursors.get(name) != position}
            if not (added or remove or moved):
                return
            check_leases(self.folder)
            now = self.migrate() if now.format < commit_log.FORMAT else now
            if _has_changed(now, unless_changed) or any(path not in now.files for path in remove):
                self._discard(added)
                raise ConflictError(f"Another process changed {self.folder.location} during `{operation}`. Run again.")
            if commit_log.append(self.folder, now, operation, added, remove, moved):
                return

    def migrate(self) -> Snapshot:
        """Brings an older store to today's format, in one commit. Returns the store as it then is."""
        while (old := self.snapshot()).format < commit_log.FORMAT:
            tables = (table for table in TABLES if old.pending_rewrites(table.name))
            outdated = [(table, file) for table in tables for file in old.files_of(table.name)]
            added = [new for table, file in outdated if (new := self._migrated(old, table, file))]
            if not commit_log.append(self.folder, old, "migrate", added, [file.path for _, file in outdated], {}):
                self._discard(added)
        return old

    def _migrated(self, old: Snapshot, table: Table, file: DataFile) -> DataFile | None:
        with self.views(as_of=replace(old, files={file.path: file})) as views:
            return self.write(table, views.batches("steps/engine/whole_table", name=table.name))

    def _discard(self, uncommitted: Iterable[DataFile]) -> None:
        for file in uncommitted:
            self.folder.delete(file.path)


def _spans_of(sample: int | tuple[int, int] | set[int]) -> Spans:
    if isinstance(sample, tuple):
        return [sample]
    numbers = {sample} if isinstance(sample, int) else sample
    firsts, lasts = (sorted(number for number in numbers if number + step not in numbers) for step in (-1, 1))
    return list(zip(firsts, lasts, strict=True))


def _has_changed(now: Snapshot, watched: tuple[Table, Snapshot] | None) -> bool:
    if watched is None:
        return False
    table, then = watched
    return now.files_of(table.name) != then.files_of(table.name)
