"""Parquet. A row's number stands for its line."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from citewatch.schemas.errors import BadInputError
from citewatch.tasks.ingest.formats.log import Log, NumberedRecord
from citewatch.tasks.ingest.values import Object

BATCH_ROWS = 1000


def records(log: Log) -> Iterator[NumberedRecord]:
    try:
        with log.open() as stream:
            file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            yield from enumerate(rows_in(file.iter_batches(BATCH_ROWS, use_threads=False)), 1)
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise BadInputError(f"{log.name}: not a Parquet file that can be read. It may be cut off.") from None


def rows_in(batches: Iterable[Any]) -> Iterator[Object]:
    for batch in batches:
        plain = pa.RecordBatch.from_arrays([_plain(column) for column in batch.columns], batch.schema.names)
        yield from plain.to_pylist(maps_as_pydicts="lossy")


def _plain(column: Any) -> Any:
    if pa.types.is_binary(column.type):  # Older writers do not mark their text as such.
        return pa.array(
            [(value and value.decode(errors="replace")) or None for value in column.to_pylist()], pa.string()
        )
    plain_type = _in_microseconds(column.type)
    return column if plain_type == column.type else column.cast(plain_type, safe=False)


def _in_microseconds(kind: Any) -> Any:
    """The type with microseconds in place of nanoseconds, which Python cannot hold."""
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz and "UTC")
    if getattr(kind, "unit", None) == "ns":
        return pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_in_microseconds(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_in_microseconds(kind.key_type), _in_microseconds(kind.item_type))
    if hasattr(kind, "value_field") and (items := _in_microseconds(kind.value_type)) != kind.value_type:
        return pa.large_list(items)
    return kind
