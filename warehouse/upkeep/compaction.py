"""Merges small data files."""

from collections.abc import Iterator
from itertools import chain

from citewatch.schemas.tables import TABLES
from citewatch.warehouse.commit_log import DataFile
from citewatch.warehouse.rewriting import regrouped, row_groups
from citewatch.warehouse.store import Store

_SMALL_BYTES = 8 << 20
_MERGED_BYTES = 32 << 20


def compact(store: Store, *, dry_run: bool) -> int:
    """How many files were merged. Each merge is a commit of its own, so a kill loses only the one under way."""
    merged = 0
    for table in TABLES:
        for files in _runs_to_merge(store.snapshot().files_of(table.name)):
            merged += len(files)
            if not dry_run:
                groups = chain.from_iterable(row_groups(store.folder, file) for file in files)
                store.commit("compact", [store.write(table, regrouped(groups))], remove=[file.path for file in files])
    return merged


def _runs_to_merge(files: list[DataFile]) -> Iterator[list[DataFile]]:
    """Neighbours by sample, so that a query about one night still passes by most files."""
    small = [file for file in files if file.size_bytes < _SMALL_BYTES]
    runs: list[list[DataFile]] = [[]]
    size_bytes = 0
    for file in sorted(small, key=lambda file: file.ranges.get("sample", [0])):
        if size_bytes >= _MERGED_BYTES:
            runs.append([])
            size_bytes = 0
        runs[-1].append(file)
        size_bytes += file.size_bytes
    return (run for run in runs if len(run) > 1)
