"""An in-memory DuckDB over one snapshot of the store."""

import glob
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any, Self

import duckdb
import pyarrow as pa

from citewatch.schemas.tables import TABLES, Table
from citewatch.warehouse.commit_log import DataFile, Snapshot
from citewatch.warehouse.data_files import range_value
from citewatch.warehouse.locks import reading
from citewatch.warehouse.statements import all_definitions, needs_of, statement
from citewatch.warehouse.storage import Folder

_CATALOG = re.compile(r"information_schema|duckdb_|sqlite_|pg_|pragma_|\bshow\b", re.IGNORECASE)

Row = dict[str, Any]
Spans = Sequence[tuple[Any, Any]]  # each is the least and the greatest value


class Views:
    """Every table and view by its name. `bounds` has the spans of `sample` and `day` to keep.

    They narrow each table that has such a column, and spare the reading of all other files. So a query about one
    night costs the same in a store of any age.
    """

    def __init__(
        self,
        folder: Folder,
        take_snapshot: Callable[[], Snapshot],
        bounds: dict[str, Spans],
        connecting: AbstractContextManager[duckdb.DuckDBPyConnection],
    ) -> None:
        self._folder = folder
        self._bounds = bounds
        self._defined: set[str] = set()
        with ExitStack() as resources:
            resources.enter_context(reading(folder))
            self.snapshot = take_snapshot()
            self._connection = resources.enter_context(connecting)
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._resources.__exit__(*failure)

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        """For any SQL: every table, view and macro is defined on it."""
        self._define([table.name for table in TABLES], all_definitions())
        return self._connection

    def ask(self, sql: str, parameters: object = None) -> duckdb.DuckDBPyConnection:
        """Runs a user's SQL."""
        only_reads = sql.lstrip().lower().startswith(("select", "with", "from")) and not _CATALOG.search(sql)
        return (self._prepared(sql) if only_reads else self.connection).execute(sql, parameters)

    def attach(self, name: str, rows: pa.Table | Path) -> None:
        """Lets the statements read rows from outside the store: an Arrow table or a Parquet file."""
        if isinstance(rows, Path):
            self._connection.read_parquet(glob.escape(str(rows)), hive_partitioning=False).create_view(name)
        else:
            self._connection.register(name, rows)

    def execute(self, name: str, /, **parameters: object) -> duckdb.DuckDBPyConnection:
        """Runs `sql/<name>.sql`."""
        return self._prepared(statement(name)).execute(statement(name), parameters)

    def rows(self, name: str, /, **parameters: object) -> list[Row]:
        return list(self.stream(name, **parameters))

    def row(self, name: str, /, **parameters: object) -> Row:
        (only,) = self.rows(name, **parameters)
        return only

    def stream(self, name: str, /, **parameters: object) -> Iterator[Row]:
        """The rows, in bounded memory. Another query on these views ends the stream."""
        return rows_of(self.execute(name, **parameters))

    def batches(self, name: str, /, rows_at_once: int = 50_000, **parameters: object) -> pa.RecordBatchReader:
        return self._prepared(statement(name)).sql(statement(name), params=parameters).to_arrow_reader(rows_at_once)

    def _prepared(self, sql: str) -> duckdb.DuckDBPyConnection:
        """Defining a table lists its files, so only what the SQL names is defined."""
        self._define(*needs_of(sql))
        return self._connection

    def _define(self, names: Collection[str], definitions: Iterable[str]) -> None:
        for table in TABLES:
            if table.name in names and table.name not in self._defined:
                self._define_table(table)
                self._defined.add(table.name)
        for definition in definitions:
            if definition not in self._defined:
                self._connection.execute(statement(definition))
                self._defined.add(definition)

    def _define_table(self, table: Table) -> None:
        bounds = {name: spans for name, spans in self._bounds.items() if name in table.schema.names}
        files = [file for file in self.snapshot.files_of(table.name) if _overlaps(file, bounds)]
        if files:
            # DuckDB takes every path for a pattern, and folders named like `a=b` for columns.
            paths = [glob.escape(self._folder.url(file.path)) for file in files]
            relation = self._connection.read_parquet(paths, hive_partitioning=False)
        else:
            relation = self._connection.from_arrow(pa.Table.from_batches([], table.schema))
        for name, spans in bounds.items():
            within = (duckdb.ColumnExpression(name).between(*map(duckdb.ConstantExpression, span)) for span in spans)
            relation = relation.filter(reduce(or_, within, duckdb.ConstantExpression(False)))
        relation.create_view(table.name)


def rows_of(result: duckdb.DuckDBPyConnection) -> Iterator[Row]:
    names = [column[0] for column in result.description or ()]
    while names and (rows := result.fetchmany(2048)):
        for row in rows:
            yield dict(zip(names, row, strict=True))


def _overlaps(file: DataFile, bounds: dict[str, Spans]) -> bool:
    def overlaps(held: list[Any], spans: Spans) -> bool:
        return any(held[0] <= range_value(greatest) and range_value(least) <= held[1] for least, greatest in spans)

    return all(name in file.ranges and overlaps(file.ranges[name], spans) for name, spans in bounds.items())
