"""Fills a store with earlier nights, each a copy of one real night under other names and days."""

from datetime import timedelta

import pyarrow as pa
import pyarrow.compute as pc

from citewatch.schemas.tables import TABLES
from citewatch.warehouse.bodies import ArchivedBodies
from citewatch.warehouse.commit_log import commit_name, read_entry
from citewatch.warehouse.data_files import row_groups
from citewatch.warehouse.store import Store

_HASHES = {"sample_sha256", "citation_id", "occurrence_id", "row_key", "fetch_id", "body_sha256", "page_sha256"}
# A night reads no older page text, and no earlier body, so those are left empty to spare the disk.
_NIGHTS_WITH_TEXT = 8
_TABLES = {table.name: table for table in TABLES if table.name not in ("all_alerts", "deliveries")}


def fill(store: Store, template: Store, nights: int) -> None:
    """The copies have the template's commits, files and row groups."""
    snapshot = template.snapshot()
    commits = []
    for number in range(1, snapshot.number + 1):
        entry = read_entry(template.folder, commit_name(number))
        files = [snapshot.files[file["path"]] for file in entry["add"] if file["table"] in _TABLES]
        contents = [
            (file.table, [_without(group, "body") for group in row_groups(template.folder, file)]) for file in files
        ]
        commits.append((entry, contents))
    for sample in range(1, nights + 1):
        days_ago = nights + 1 - sample
        ArchivedBodies(store)  # each night keeps the index up to date in this way
        for entry, contents in commits:
            written = []
            for name, groups in contents:
                kept = groups if days_ago <= _NIGHTS_WITH_TEXT else [_without(group, "text") for group in groups]
                batches = (batch for group in kept for batch in _moved(group, sample, days_ago).to_batches())
                written.append(store.write(_TABLES[name], batches))
            store.commit(entry["operation"], written, cursors=dict.fromkeys(entry["cursors"], str(sample)))


def _without(rows: pa.Table, name: str) -> pa.Table:
    if name not in rows.schema.names:
        return rows
    field = rows.schema.field(name)
    return rows.set_column(rows.schema.get_field_index(name), field, pa.array([""] * len(rows)).cast(field.type))


def _moved(rows: pa.Table, sample: int, days_ago: int) -> pa.Table:
    def moved(field: pa.Field, column: pa.ChunkedArray) -> pa.ChunkedArray:
        if field.name == "sample":
            return pc.multiply(column, sample)
        if field.name in _HASHES:
            return pc.utf8_replace_slice(column, 4, 8, f"n{sample:03x}")
        if field.name == "url":
            return pc.binary_join_element_wise(column, str(sample), "?night=")
        if pa.types.is_temporal(field.type):
            return pc.subtract(column, timedelta(days=days_ago)).cast(field.type)
        return column

    return pa.table([moved(field, rows[field.name]) for field in rows.schema], rows.schema)
