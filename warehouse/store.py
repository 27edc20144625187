"""The store: Parquet files that count once a commit names them."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date

import pyarrow as pa

from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.tables import Table
from citewatch.warehouse import commit_log
from citewatch.warehouse.commit_log import DataFile, Snapshot
from citewatch.warehouse.data_files import write_data_file
from citewatch.warehouse.engines import Engines
from citewatch.warehouse.storage import Folder
from citewatch.warehouse.views import Row, Spans, Views


class ConflictError(CitewatchError):
    """Another writer changed what a commit was worked out from."""


class Store:
    """Any number of threads and processes may read and commit at once."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.folder = Folder(location)
        self._known = Snapshot()
        self._engines = Engines(self.folder)

    @classmethod
    def existing(cls, location: str | os.PathLike[str]) -> "Store":
        store = cls(location)
        if store.snapshot().number == 0:
            raise BadInputError(f"{location} holds no store. Make one with: citewatch run LOG --store {location}")
        return store

    def snapshot(self) -> Snapshot:
        self._known = known = commit_log.read_log(self.folder, self._known)
        return known

    def views(
        self,
        sample: int | tuple[int, int] | set[int] | None = None,
        days: tuple[date, date] | None = None,
        *,
        as_of: Snapshot | None = None,
        unlimited: bool = False,
    ) -> Views:
        """The store as it is now: whole, or narrowed to one sample, a range or a set of samples, or a range of days.

        `unlimited` is for work that someone waits on, and that has the machine to itself.
        """
        bounds: dict[str, Spans] = {} if sample is None else {"sample": _spans_of(sample)}
        if days:
            bounds["day"] = [days]
        connecting = self._engines.connection(unlimited=unlimited)
        return Views(self.folder, lambda: as_of or self.snapshot(), bounds, connecting)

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
            if _has_changed(now, unless_changed) or any(path not in now.files for path in remove):
                for file in added:
                    self.folder.delete(file.path)
                raise ConflictError(f"Another process changed {self.folder.location} during `{operation}`. Run again.")
            if commit_log.append(self.folder, now, operation, added, remove, moved):
                return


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
