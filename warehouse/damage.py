"""Finds the data files that are lost or damaged, and sets them aside so that work can go on without them.

A file that is set aside stays where it is, and counts again once a check finds it restored.
"""

import errno
import random
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import orjson

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.progress import log
from citewatch.schemas.tables import ERASURES, TABLES
from citewatch.warehouse.commit_log import DAMAGED_CURSOR, DataFile, Snapshot
from citewatch.warehouse.data_files import DataFileError, is_as_committed
from citewatch.warehouse.locks import reading
from citewatch.warehouse.storage import Folder
from citewatch.warehouse.store import Store

R = TypeVar("R")

_QUICK_BYTES_A_TABLE = 16 << 20  # of its newest files, and as much again of others
_COST_OF_OPENING_BYTES = {"disk": 32 << 10, "remote": 4 << 20}


def damage_of(folder: Folder, file: DataFile) -> str | None:
    """What is wrong with the file, if anything. Raises CitewatchError when the storage does not answer."""
    try:
        is_whole = is_as_committed(folder, file) or is_as_committed(folder, file)  # one reading may go wrong in transit
    except (FileNotFoundError, NotADirectoryError):
        return "is missing"
    except Exception as error:  # each kind of storage has errors of its own
        if folder.is_local and isinstance(error, OSError) and error.errno == errno.EIO:
            return "cannot be read from the disk"
        raise CitewatchError(f"Cannot read {folder.url(file.path)}: {error}") from error
    return None if is_whole else "has changed since it was committed"


def set_aside_damaged(store: Store, *, thorough: bool = False) -> bool:
    """Brings the list of files that are set aside up to date, and returns whether it grew.

    Unless `thorough`, it compares every file's size, and the checksums of a bounded share of the files.
    """
    with reading(store.folder):
        snapshot = store.snapshot()
        known = {file.path for file in snapshot.damaged}
        damaged = set(known)
        for file in snapshot.files.values() if thorough else _worth_checking(store.folder, snapshot):
            try:
                damage = damage_of(store.folder, file)
            except CitewatchError as error:  # it says nothing about the file
                log.warning("%s", error)
                continue
            if damage:
                log.warning("%s %s, and is left out.", store.folder.url(file.path), damage)
                damaged.add(file.path)
            else:
                damaged.discard(file.path)
    if damaged != known:
        store.commit("set aside", cursors={DAMAGED_CURSOR: orjson.dumps(sorted(damaged)).decode()})
    return bool(damaged - known)


def lacks_erasures(store: Store) -> bool:
    return any(file.table == ERASURES.name for file in store.snapshot().damaged)


def require_erasures(store: Store, work: str) -> None:
    """Raises unless the record of erasures is whole, for work that must leave erased pages alone."""
    files = store.snapshot().files_of(ERASURES.name)
    if lacks_erasures(store) or any(damage_of(store.folder, file) for file in files):
        raise CitewatchError(
            f"The record of erasures is damaged, so {work} could bring erased pages back. "
            "Restore it, or run: citewatch verify --repair"
        )


def despite_damage(store: Store, work: Callable[[], R]) -> R:
    """Does work that is safe to repeat. If it fails on damage that was not known, that is set aside for another try."""
    try:
        return work()
    except Exception as error:
        if not found_damage_behind(store, error):
            raise
    return work()


def found_damage_behind(store: Store, error: Exception) -> bool:
    """Checks every file, unless the error has a known cause. Damaged rows can make any library raise anything."""
    is_explained = isinstance(error, CitewatchError) and not isinstance(error, DataFileError)
    return not is_explained and set_aside_damaged(store, thorough=True)


def _worth_checking(folder: Folder, snapshot: Snapshot) -> Iterator[DataFile]:
    sizes = folder.sizes_under("data") if snapshot.files else {}
    yield from snapshot.damaged
    least_cost = _COST_OF_OPENING_BYTES["disk" if folder.is_local else "remote"]
    for table in TABLES:
        files = snapshot.files_of(table.name)
        yield from (file for file in files if sizes.get(file.path) != file.size_bytes)
        files = [file for file in reversed(files) if sizes.get(file.path) == file.size_bytes]
        newest = list(_within_budget(files, least_cost))
        others = files[len(newest) :]
        yield from newest
        yield from _within_budget(random.sample(others, len(others)), least_cost)


def _within_budget(files: Iterable[DataFile], least_cost: int) -> Iterator[DataFile]:
    spent = 0
    for file in files:
        if spent >= _QUICK_BYTES_A_TABLE:
            return
        spent += max(file.size_bytes, least_cost)
        yield file
