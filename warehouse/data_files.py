"""Writes and reads a table's Parquet files, in bounded memory."""

import uuid
from collections.abc import Iterable, Iterator
from datetime import date
from hashlib import sha256
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.tables import TABLES, Table
from citewatch.warehouse.commit_log import DataFile
from citewatch.warehouse.storage import Folder

ROW_GROUP_BYTES = 16 << 20  # to read one body is to decompress its row group
RANGED_COLUMNS = ("sample", "day", "run_day")
PAGE_CHECKSUMS = "citewatch:page_checksums"  # marks the files that have them, which a reader cannot otherwise tell
_BULKY_COLUMNS = ("body", "text", "quote", "passage", "passage_link", "diff")
_BULKY_ROWS_AT_ONCE = 128
_READ_BYTES = 1 << 20


class DataFileError(CitewatchError):
    """A data file could not be read, perhaps because it is lost or damaged."""


class _HashingFile:
    closed = False

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.hash = sha256()
        self.size_bytes = 0

    def write(self, data: bytes) -> int:
        self.hash.update(data)
        self.size_bytes += len(data)
        return self._file.write(data)


def write_data_file(folder: Folder, table: Table, batches: Iterable[pa.RecordBatch]) -> DataFile | None:
    """Writes each batch as a row group, or returns None if there are no rows. The file counts once it is committed."""
    filled = (batch for batch in batches if batch.num_rows)
    batch = next(filled, None)
    if batch is None:
        return None
    path = f"data/{table.name}/{uuid.uuid4().hex}.parquet"
    indexed = [name for name in table.schema.names if name not in _BULKY_COLUMNS]
    rows = 0
    ranges: dict[str, list[Any]] = {}
    with folder.writing(path) as file:
        sink = _HashingFile(file)
        options = {"compression": "zstd", "use_dictionary": indexed, "write_statistics": indexed, "store_schema": False}
        with pq.ParquetWriter(sink, table.schema, write_page_checksum=True, **options) as writer:
            writer.add_key_value_metadata({PAGE_CHECKSUMS: "true"})
            while batch is not None:
                writer.write_batch(batch.select(table.schema.names).cast(table.schema))
                rows += batch.num_rows
                _widen(ranges, batch)
                batch = next(filled, None)
    return DataFile(path, table.name, rows, sink.size_bytes, sink.hash.hexdigest(), ranges)


def _widen(ranges: dict[str, list[Any]], batch: pa.RecordBatch) -> None:
    for name in RANGED_COLUMNS:
        if name in batch.schema.names:
            seen = [range_value(value) for value in batch[name].unique().drop_null().to_pylist()] + ranges.get(name, [])
            if seen:
                ranges[name] = [min(seen), max(seen)]


def range_value(value: int | date) -> int | str:
    """A value as the commit log holds it."""
    return value.isoformat() if isinstance(value, date) else value


def is_as_committed(folder: Folder, data_file: DataFile) -> bool:
    """Whether the file still has the checksum that its commit gives."""
    running = sha256()
    with folder.open(data_file.path) as file:
        while chunk := file.read(8 * _READ_BYTES):
            running.update(chunk)
    return running.hexdigest() == data_file.sha256


def row_groups(folder: Folder, data_file: DataFile, columns: list[str] | None = None) -> Iterator[pa.Table]:
    """The file's rows with these of the table's declared columns, or all. One that the file lacks is null."""
    wanted = _declared(data_file, columns)
    with folder.open(data_file.path) as file:
        parquet = pq.ParquetFile(file)
        unknown = [name for name in parquet.schema_arrow.names if name not in wanted.names]
        if unknown and not columns:  # a copy would lose it
            raise CitewatchError(
                f"{folder.url(data_file.path)} has the column `{unknown[0]}` of a later release. Upgrade citewatch."
            )
        for number in range(parquet.num_row_groups):
            yield conformed(parquet.read_row_group(number, wanted.names), wanted)


def take_rows(
    folder: Folder, data_file: DataFile, key: list[str], wanted: set[tuple[Any, ...]], columns: list[str]
) -> Iterator[dict[str, Any]]:
    """The first row for each wanted value of the `key` columns. Each value that is found is taken out of `wanted`.

    It is for bodies and page texts, of which DuckDB would hold 2,048 in memory at once.
    """
    key_schema, schema = _declared(data_file, key), _declared(data_file, key + columns)

    def keys_of(rows: pa.Table) -> Iterator[tuple[Any, ...]]:
        return zip(*(rows[name].to_pylist() for name in key), strict=True)

    with folder.open(data_file.path) as file:
        parquet = pq.ParquetFile(file, pre_buffer=False, buffer_size=_READ_BYTES)
        for number in range(parquet.num_row_groups):
            if wanted.isdisjoint(keys_of(conformed(parquet.read_row_group(number, key), key_schema))):
                continue
            for batch in parquet.iter_batches(_BULKY_ROWS_AT_ONCE, [number], schema.names):
                rows = conformed(batch, schema)
                for index, value in enumerate(keys_of(rows)):
                    if value in wanted:
                        wanted.remove(value)
                        yield rows.slice(index, 1).to_pylist()[0]


def _declared(data_file: DataFile, columns: list[str] | None) -> pa.Schema:
    (schema,) = (table.schema for table in TABLES if table.name == data_file.table)
    return pa.schema(map(schema.field, columns or schema.names))


def conformed(rows: pa.Table | pa.RecordBatch, schema: pa.Schema) -> pa.Table:
    held = rows.schema.names
    return pa.table([rows[name] if name in held else pa.nulls(len(rows)) for name in schema.names], schema=schema)


def regrouped(groups: Iterable[pa.Table]) -> Iterator[pa.RecordBatch]:
    """Joins small row groups into ones that scan well."""
    gathered: list[pa.Table] = []
    size_bytes = 0
    for group in groups:
        gathered.append(group)
        size_bytes += group.nbytes
        if size_bytes >= ROW_GROUP_BYTES:
            yield from pa.concat_tables(gathered).combine_chunks().to_batches()
            gathered, size_bytes = [], 0
    if gathered:
        yield from pa.concat_tables(gathered).combine_chunks().to_batches()
