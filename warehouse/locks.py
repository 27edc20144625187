"""Keeps two runs of one flow off a store."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from citewatch.schemas.errors import CitewatchError
from citewatch.warehouse.storage import Folder


@contextmanager
def only_run(folder: Folder, flow: str) -> Iterator[None]:
    """The system frees the lock when its process dies, so a killed run never blocks the next."""
    lock = FileLock(folder.path(f"locks/{flow}.lock"), blocking=False)
    with folder.explaining_write_errors():
        try:
            lock.acquire()
        except Timeout:
            raise CitewatchError(f"Another {flow} run is using {folder.location}. Let it finish first.") from None
    try:
        yield
    finally:
        lock.release()
