"""Takes damaged files out of a store: keeps their sound rows and their bytes, and records what is lost."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from hashlib import sha256

import pyarrow as pa
import pyarrow.parquet as pq

from citewatch.schemas.identities import citation_id, sample_sha256
from citewatch.schemas.tables import ALL_TOMBSTONES, BODIES, CITATIONS, ERASURES, LOSSES, SAMPLES, TABLES, Table
from citewatch.warehouse.commit_log import DataFile, commit_name, read_entry
from citewatch.warehouse.data_files import PAGE_CHECKSUMS, conformed, regrouped
from citewatch.warehouse.storage import Folder
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

KEPT_IN = "damaged"
_COPY_BYTES = 1 << 20

# For tables whose rows hold their own hash, whether a row still gives it.
_PROOFS = {
    BODIES.name: lambda row: sha256(row["body"] or b"").hexdigest() == row["body_sha256"],
    CITATIONS.name: lambda row: (
        citation_id(row["url"], row["quote"], row["day"], row.get("document_sha256")) == row["citation_id"]
    ),
}


def salvage(store: Store, file: DataFile) -> int:
    """Replaces a damaged file by the rows that are provably sound, and returns how many are not."""
    (table,) = (table for table in TABLES if table.name == file.table)
    kept = _keep_a_copy(store.folder, file)
    sound = store.write(table, regrouped(_sound_rows(store.folder, kept, table))) if kept else None
    rows_lost = file.rows - (sound.rows if sound else 0)
    loss = loss_of(file, rows_lost)
    if table is LOSSES:  # any sample may have had a loss on record
        loss |= {"first_sample": 1, "last_sample": store.snapshot().newest_sample}
    store.commit("repair", [sound, store.write_rows(LOSSES, [loss] if rows_lost else [])], remove=[file.path])
    return rows_lost


def loss_of(file: DataFile, rows_lost: int) -> Row:
    first, last = file.ranges.get("sample", (None, None))
    what = {"table_name": file.table, "path": file.path, "rows_lost": rows_lost}
    return what | {"recorded_at": datetime.now(UTC), "first_sample": first, "last_sample": last}


def _keep_a_copy(folder: Folder, file: DataFile) -> str | None:
    """Copies what can be read of the file, for other tools to try. Returns the copy's name."""
    if not folder.has(file.path):
        return None
    name = KEPT_IN + file.path.removeprefix("data")
    with folder.writing(name) as copy:
        copy.writelines(_readable_bytes(folder, file))
    if folder.sizes_under(name.rpartition("/")[0]).get(name, 0) == 0:
        folder.delete(name)
        return None
    return name


def _readable_bytes(folder: Folder, file: DataFile) -> Iterator[bytes]:
    bad_sector = (OSError,) if folder.is_local else ()  # a remote error may pass
    with folder.open(file.path) as original, suppress(*bad_sector):
        while chunk := original.read(_COPY_BYTES):
            yield chunk


def _sound_rows(folder: Folder, name: str, table: Table) -> Iterator[pa.Table]:
    """Changed bytes often still decode, so a row counts only if a checksum vouches for it."""
    content, proof = pa.BufferReader(folder.read(name)), _PROOFS.get(table.name)
    try:
        parquet = pq.ParquetFile(content, page_checksum_verification=True)
        has_checksums = PAGE_CHECKSUMS.encode() in (parquet.metadata.metadata or {})
        is_declared = set(parquet.schema_arrow.names) <= set(table.schema.names)
    except (OSError, ValueError, pa.ArrowException):
        return
    if not (is_declared and (has_checksums or proof)):
        return
    for number in range(parquet.num_row_groups):
        try:
            rows = conformed(parquet.read_row_group(number), table.schema)
            rows.validate(full=True)
            if proof:
                rows = rows.filter([proof(row) for row in rows.to_pylist()])
        except (OSError, ValueError, TypeError, AttributeError, OverflowError, pa.ArrowException):
            continue
        yield rows


def account_for_losses(store: Store) -> None:
    """Puts back what later runs rely on: each sample's row, each erasure, and a tombstone for each lost body."""
    now = datetime.now(UTC)
    with store.views() as views:
        lost_tables = {row["table_name"] for row in views.rows("steps/repair/losses")}
        files = [store.write_rows(SAMPLES, list(_samples_again(store, views.rows("steps/repair/lost_samples"))))]
        if lost_tables & {BODIES.name, ALL_TOMBSTONES.name}:
            files.append(store.write(ALL_TOMBSTONES, views.batches("steps/repair/tombstones", now=now)))
        if ERASURES.name in lost_tables:
            files.append(store.write(ERASURES, views.batches("steps/repair/erasures")))
    store.commit("repair", files)


def _samples_again(store: Store, lost: list[Row]) -> Iterator[Row]:
    """The rows of these samples, from their citations and from the commits that froze them."""
    wanted = {row["sample"]: row for row in lost}
    for number in range(1, store.snapshot().number + 1):
        if not wanted:
            return
        entry = read_entry(store.folder, commit_name(number))
        added = {file["table"]: file for file in entry["add"]}
        if entry["operation"] != "freeze" or SAMPLES.name not in added:
            continue
        ranges, frozen_at = added[SAMPLES.name]["ranges"], datetime.fromisoformat(entry["committed_at"])
        if row := wanted.pop(ranges["sample"][0], None):
            with store.views(row["sample"]) as views:
                ids = sorted(each["citation_id"] for each in views.stream("steps/quality/citation_ids"))
            yield row | {
                "sample_sha256": sample_sha256(ids),
                "run_day": date.fromisoformat(ranges["run_day"][0]) if "run_day" in ranges else frozen_at.date(),
                "frozen_at": frozen_at,
                "citations": added[CITATIONS.name]["rows"],
            }
