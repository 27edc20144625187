"""SQL over one snapshot of the store, in an in-memory DuckDB."""

import glob
import re
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, reduce
from operator import and_, or_
from pathlib import Path
from typing import Any, Self

import duckdb
import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import ColumnExpression, ConstantExpression

from citewatch.schemas.tables import ALL_JUDGEMENTS, TABLES, Table
from citewatch.warehouse.commit_log import DataFile, Snapshot
from citewatch.warehouse.data_files import RANGED_COLUMNS, DataFileError, range_value
from citewatch.warehouse.locks import reading
from citewatch.warehouse.statements import statement, statements_in
from citewatch.warehouse.storage import Folder

_DATA_FILE = re.compile(r"data/\w+/[0-9a-f]{32}\.parquet")

Row = dict[str, Any]
Spans = Sequence[tuple[Any, Any]]  # each is the least and the greatest value


class Database:
    """A DuckDB with the store's macros and views. Each connection to it defines the tables that those read.

    A `shared` one serves many connections, within a limit on memory. Otherwise it serves one, with the whole machine.
    """

    def __init__(self, folder: Folder, *, shared: bool) -> None:
        self.folder, self.shared = folder, shared
        resources = ExitStack()
        self.close = weakref.finalize(self, resources.close)
        scratch = resources.enter_context(tempfile.TemporaryDirectory(prefix="citewatch-"))
        self.empty_file = f"{scratch}/empty.parquet"  # DuckDB reads no table from an empty list of files
        pq.write_table(pa.schema({"sample": pa.int64()}).empty_table(), self.empty_file)
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "enable_external_file_cache": not folder.is_local,  # the system caches a disk better
            "temp_directory": scratch,
        }
        self._root = resources.enter_context(duckdb.connect(config=config))
        if not folder.is_local:
            self._root.register_filesystem(folder.fs)
        limits = [statement("steps/engine/limits")] if shared else []
        self._root.execute("\n".join(limits + statements_in("macros") + statements_in("views")))

    @contextmanager
    def connect(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with self._root.cursor() as connection:
                yield connection.execute(statement("steps/engine/session"))
        except duckdb.Error as error:
            cause, location = str(error).partition("\n")[0], self.folder.location
            # Damage inside a file gives an error of no particular class, which names no file.
            if not (_DATA_FILE.search(cause) or type(error) in (duckdb.Error, duckdb.HTTPException)):
                raise
            raise DataFileError(
                f"Cannot read {location}: {cause}\nCheck it with: citewatch verify --store {location}"
            ) from error
        finally:
            if not self.shared:
                self.close()


class Views:
    """Every table and view by its name. `bounds` has, for columns such as `sample` and `day`, the spans to keep.

    They narrow each table that has such a column, and spare the reading of all other files. So a query about one
    night costs the same in a store of any age. What a statement creates must be TEMP, as the database may be shared.
    """

    def __init__(
        self,
        database: Database,
        take_snapshot: Callable[[], Snapshot],
        bounds: dict[str, Spans],
        *,
        published: bool,
        stand_ins: Sequence[Row] = (),
    ) -> None:
        self._published = published
        self._has_stand_ins = bool(stand_ins)
        self._database = database
        self._bounds = bounds
        with ExitStack() as resources:
            resources.enter_context(reading(database.folder))
            self.snapshot = take_snapshot()
            self.connection = resources.enter_context(database.connect())
            if stand_ins:
                self.attach("stand_ins", pa.Table.from_pylist(stand_ins))
            self.connection.execute("\n".join(map(self._definition_of, TABLES)))
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._resources.__exit__(*failure)

    def ask(self, sql: str, parameters: object = None) -> duckdb.DuckDBPyConnection:
        """Runs a user's SQL."""
        return self.connection.execute(sql, parameters)

    def attach(self, name: str, rows: pa.Table | Path) -> None:
        """Lets the statements read rows from outside the store: an Arrow table or a Parquet file."""
        if isinstance(rows, Path):
            rows = self.connection.read_parquet(glob.escape(str(rows)), hive_partitioning=False)
        self.connection.register(name, rows)

    def execute(self, name: str, /, **parameters: object) -> duckdb.DuckDBPyConnection:
        """Runs `sql/<name>.sql`."""
        return self.connection.execute(statement(name), parameters)

    def rows(self, name: str, /, **parameters: object) -> list[Row]:
        return list(self.stream(name, **parameters))

    def row(self, name: str, /, **parameters: object) -> Row:
        (only,) = self.rows(name, **parameters)
        return only

    def stream(self, name: str, /, **parameters: object) -> Iterator[Row]:
        """The rows, in bounded memory. Another query on these views ends the stream."""
        return rows_of(self.execute(name, **parameters))

    def batches(self, name: str, /, rows_at_once: int = 50_000, **parameters: object) -> pa.RecordBatchReader:
        return self.connection.sql(statement(name), params=parameters).to_arrow_reader(rows_at_once)

    def _definition_of(self, table: Table) -> str:
        """The statement that defines the table. It opens no file. A view takes no parameters, so DuckDB quotes them."""
        bounds = {name: spans for name, spans in self._bounds.items() if name in table.schema.names}
        files = self.snapshot.files_of(table.name)
        for name in bounds.keys() & RANGED_COLUMNS:
            spans = [(range_value(least), range_value(greatest)) for least, greatest in bounds[name]]
            files = [file for file in files if _overlaps(file, name, spans)]
        root = glob.escape(self._database.folder.url(""))  # DuckDB takes every path for a pattern
        paths = [root + file.path for file in files] or [glob.escape(self._database.empty_file)]
        rows = f"FROM read_table({_json_literal(paths)}, {_declared_columns()[table.name]})"
        for rewrite in self.snapshot.pending_rewrites(table.name):
            rows = _passed_through(rewrite, "old_rows", rows)
        if self._published and table is ALL_JUDGEMENTS:
            rows = _passed_through("steps/engine/published_judgements", "judged", rows)
        for column in ("host", "site") if self._has_stand_ins else ():
            if column in table.schema.names:
                rows = _passed_through(f"steps/engine/stand_in_{column}s", "named", rows)
        within = reduce(and_, (_within(*bound) for bound in bounds.items()), ConstantExpression(True))
        # The cursors that other libraries open on a user's connection would not see a TEMP view.
        view = "TEMP VIEW" if self._database.shared else "VIEW"
        return f"CREATE {view} {table.name} WITH (defer_binding) AS {rows} WHERE {within};"


def _passed_through(query: str, name: str, rows: str) -> str:
    """What `sql/<query>.sql` makes of the rows, which it reads by that name."""
    return f"FROM (WITH {name} AS ({rows}) {statement(query).rstrip().removesuffix(';')})"


def rows_of(result: duckdb.DuckDBPyConnection) -> Iterator[Row]:
    names = [column[0] for column in result.description or ()]
    while names and (rows := result.fetchmany(2048)):
        for row in rows:
            yield dict(zip(names, row, strict=True))


@cache
def _declared_columns() -> dict[str, str]:
    """Each table's columns, as `read_table` takes them."""
    declared = {}
    with duckdb.connect() as connection:
        for table in TABLES:
            types = zip(table.schema.names, connection.from_arrow(table.schema.empty_table()).types, strict=True)
            columns = {name: {"name": name, "type": str(type_), "default_value": None} for name, type_ in types}
            declared[table.name] = _json_literal(columns)
    return declared


def _json_literal(value: object) -> str:
    """One string, which DuckDB parses much faster than a list of thousands."""
    return str(ConstantExpression(orjson.dumps(value).decode()))


def _within(column: str, spans: Spans) -> duckdb.Expression:
    each = (ColumnExpression(column).between(*map(ConstantExpression, span)) for span in spans)
    return reduce(or_, each, ConstantExpression(False))


def _overlaps(file: DataFile, column: str, spans: Spans) -> bool:
    held = file.ranges.get(column)
    return held is not None and any(held[0] <= greatest and least <= held[1] for least, greatest in spans)
