"""The public record: one row a citation, with no quote and no full URL."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import PurePath
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings import Settings
from citewatch.tasks.publish.json_lines import output_file, to_json
from citewatch.tasks.samples import closed_samples
from citewatch.tasks.sites import is_among
from citewatch.warehouse.store import Store

_SAMPLES_AT_ONCE = 20  # bounds the sort
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")

Batches = Iterator[pa.RecordBatch]


def public_store(store: Store, settings: Settings) -> Store:
    """The store as public forms show it. A host may have been cited before the settings named it as private."""
    named = settings.fetch.private_hosts
    return store.public(partial(is_among, names=named) if named else None)


def export_record(store: Store, out: str, file_format: str | None = None, sample: int | None = None) -> int:
    """Writes one sample, or all that passed the quality gate. Returns the number of citations."""
    write = _writer_of(out, file_format)
    samples = closed_samples(store, sample)
    written = 0

    def counted_batches() -> Batches:
        nonlocal written
        for batch in record_batches(store, samples):
            written += batch.num_rows
            yield batch

    with output_file(out) as file:
        write(file, counted_batches())
    return written


def record_batches(store: Store, samples: Sequence[int]) -> Batches:
    public = store.public()
    for start in range(0, len(samples), _SAMPLES_AT_ONCE):
        some = list(samples[start : start + _SAMPLES_AT_ONCE])
        with public.views((some[0], some[-1])) as views:
            yield from views.batches("reports/export/public_record", samples=some)


def write_csv(file: BinaryIO, batches: Batches) -> None:
    for position, batch in enumerate(batches):
        if position == 0:
            file.write(csv_bytes([batch.schema.names]))
        file.write(csv_bytes(zip(*batch.to_pydict().values(), strict=True)))


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """CSV whose cells a spreadsheet cannot take for formulas."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return str(value).lower() if isinstance(value, bool) else value


def _write_json_lines(file: BinaryIO, batches: Batches) -> None:
    for batch in batches:
        file.writelines(map(to_json, batch.to_pylist()))


def _write_json(file: BinaryIO, batches: Batches) -> None:
    file.write(b"[")
    for position, row in enumerate(row for batch in batches for row in batch.to_pylist()):
        file.write((b",\n" if position else b"\n") + to_json(row).rstrip())
    file.write(b"\n]\n")


def _write_parquet(file: BinaryIO, batches: Batches) -> None:
    if (first := next(batches, None)) is None:
        return
    with pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
        writer.write_batch(first)
        for batch in batches:
            writer.write_batch(batch)


_WRITERS = {"json": _write_json, "jsonl": _write_json_lines, "csv": write_csv, "parquet": _write_parquet}


def _writer_of(out: str, file_format: str | None) -> Callable[[BinaryIO, Batches], None]:
    name = file_format or ("jsonl" if out == "-" else PurePath(out).suffix.removeprefix(".").lower())
    if name not in _WRITERS:
        known = ", ".join(_WRITERS)
        raise BadInputError(f"Cannot tell which format to write to {out}. Use a suffix or a --format of: {known}.")
    return _WRITERS[name]
