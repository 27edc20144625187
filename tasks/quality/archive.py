"""Finds out whether the archive still holds a sample's pages."""

from collections.abc import Collection
from hashlib import sha256

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from citewatch.schemas.tables import BODIES
from citewatch.warehouse.commit_log import DataFile
from citewatch.warehouse.locks import reading
from citewatch.warehouse.storage import Folder
from citewatch.warehouse.store import Store

_CHUNK_BYTES = 8 << 20


def lost_bodies(store: Store, hashes: Collection[str]) -> tuple[set[str], list[str]]:
    """The bodies that no sound file holds, and the damaged files that were met in the search for them."""
    lost = set(hashes)
    damaged = []
    with reading(store.folder):
        for data_file in reversed(store.snapshot().files_of(BODIES.name)):
            if not lost:
                break
            try:
                lost.difference_update(_held(store.folder, data_file, lost))
            except (OSError, ValueError, KeyError, pa.ArrowException):
                damaged.append(data_file.path)
    return lost, damaged


def _held(folder: Folder, data_file: DataFile, wanted: set[str]) -> list[str]:
    """The wanted bodies in this file. If it holds no others, its checksum is verified too.

    Files shared with older samples are not read whole, so that the cost does not grow with the store.
    """
    with folder.open(data_file.path) as file:
        column = pq.ParquetFile(file).read(["body_sha256"])["body_sha256"]
        held: list[str] = column.filter(pc.is_in(column, pa.array(wanted, pa.string()))).to_pylist()
        if len(held) == data_file.rows:
            file.seek(0)
            running = sha256()
            while chunk := file.read(_CHUNK_BYTES):
                running.update(chunk)
            if running.hexdigest() != data_file.sha256:
                raise ValueError("the file is not the one that was committed")
    return held
