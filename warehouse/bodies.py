"""Reads archived bodies, a row group at a time."""

from collections.abc import Collection, Iterator

import pyarrow.parquet as pq

from citewatch.schemas.tables.observed import BODIES
from citewatch.warehouse.locks import reading
from citewatch.warehouse.store import Store


def read_bodies(store: Store, hashes: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """Each of these bodies that the store holds, once, newest first."""
    with reading(store.folder):
        yield from _bodies_among(store, set(hashes))


def _bodies_among(store: Store, wanted: set[str]) -> Iterator[tuple[str, bytes]]:
    for data_file in reversed(store.snapshot().files_of(BODIES.name)):
        if not wanted:
            return
        with store.folder.open(data_file.path) as file:
            parquet = pq.ParquetFile(file)
            for group in range(parquet.num_row_groups):
                held = parquet.read_row_group(group, ["body_sha256"])["body_sha256"].to_pylist()
                if wanted.isdisjoint(held):
                    continue
                bodies = parquet.read_row_group(group, ["body"])["body"]
                for index, body_sha256 in enumerate(held):
                    if body_sha256 in wanted:
                        wanted.remove(body_sha256)
                        yield body_sha256, bodies[index].as_py()
