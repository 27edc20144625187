"""Finds out whether the archive still holds a sample's pages."""

from collections.abc import Collection

import pyarrow as pa

from citewatch.schemas.tables import BODIES
from citewatch.warehouse.commit_log import DataFile
from citewatch.warehouse.data_files import is_as_committed, row_groups
from citewatch.warehouse.locks import reading
from citewatch.warehouse.storage import Folder
from citewatch.warehouse.store import Store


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
            except (OSError, ValueError, pa.ArrowException):
                damaged.append(data_file.path)
    return lost, damaged


def _held(folder: Folder, data_file: DataFile, wanted: set[str]) -> list[str]:
    """The wanted bodies in this file. If it holds no others, its checksum is verified too.

    Files shared with older samples are not read whole, so that the cost does not grow with the store.
    """
    groups = row_groups(folder, data_file, ["body_sha256"])
    held = [name for group in groups for name in group["body_sha256"].to_pylist() if name in wanted]
    if len(held) == data_file.rows and not is_as_committed(folder, data_file):
        raise ValueError("the file is not the one that was committed")
    return held
