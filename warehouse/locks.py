"""Keeps two runs of one flow off a store, and keeps files in place while they are read."""

import fcntl
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import orjson

from citewatch.schemas.errors import CitewatchError
from citewatch.warehouse.storage import Folder

LEASE_S = 300
_own_leases: list[tuple[str, str, str]] = []  # those that this process holds: the store's URL, the flow, the lease


class BusyError(CitewatchError):
    def __init__(self, folder: Folder, flow: str) -> None:
        super().__init__(f"Another {flow} run is already using {folder.location}. Let it finish first.")


def only_run(folder: Folder, flow: str) -> AbstractContextManager[None]:
    """Locks the store for one run of the flow, or raises BusyError. A killed run does not block the next."""
    return _file_lock(folder, flow) if folder.is_local else _lease(folder, flow)


def check_leases(folder: Folder) -> None:
    """Raises an error if a lease of this process ran out, and another run has taken over."""
    for url, flow, own in tuple(_own_leases):
        if url == folder.url("") and max(folder.names_in(f"locks/{flow}"), default=own) != own:
            raise CitewatchError(
                f"Another {flow} run took over {folder.location} while this one was stalled or cut off from it. "
                "This one stops. What it committed is whole."
            )


@contextmanager
def reading(folder: Folder) -> Iterator[None]:
    """Files that a commit drops during this block stay on a local disk until it ends."""
    with _log_folder(folder) as descriptor:
        if descriptor is not None:
            with suppress(OSError):  # some network file systems cannot lock a folder
                fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield


def readers_have_left(folder: Folder, wait_s: float) -> bool:
    """Whether everyone who was `reading` at the time of the call has finished. On an object store nobody can tell."""
    deadline = time.monotonic() + wait_s
    with _log_folder(folder) as descriptor:
        while descriptor is not None and not _try_lock(descriptor):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
        return descriptor is not None


@contextmanager
def _log_folder(folder: Folder) -> Iterator[int | None]:
    """Opens the log's folder, if it is on a disk. Readers lock that, as they may have no right to make a file."""
    if not (folder.is_local and os.access(folder.path("log"), os.R_OK)):
        yield None
        return
    descriptor = os.open(folder.path("log"), os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def _file_lock(folder: Folder, flow: str) -> Iterator[None]:
    path = Path(folder.path(f"locks/{flow}.lock"))
    with folder.explaining_write_errors():
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("ab")
    with file:
        if not _try_lock(file.fileno()):
            raise BusyError(folder, flow)
        yield


@contextmanager
def _lease(folder: Folder, flow: str) -> Iterator[None]:
    """A lock on an object store. Whoever created the highest-numbered lease holds it, while they keep renewing it."""
    place = f"locks/{flow}"
    earlier = folder.names_in(place)
    if earlier and _is_held(folder, f"{place}/{earlier[-1]}"):
        raise BusyError(folder, flow)
    own = f"{int(earlier[-1]) + 1 if earlier else 1:010}"
    if not folder.create(f"{place}/{own}", _lease_for(LEASE_S)) or folder.names_in(place)[-1] != own:
        raise BusyError(folder, flow)
    for name in earlier:
        folder.delete(f"{place}/{name}")
    released = threading.Event()

    def extend(seconds: float) -> None:
        # Each kind of storage has errors of its own. A failed renewal is repeated, and a lease runs out by itself.
        with suppress(Exception):
            folder.replace(f"{place}/{own}", _lease_for(seconds))

    def renew() -> None:
        while not released.wait(LEASE_S / 10):
            extend(LEASE_S)

    renewing = threading.Thread(target=renew, name="citewatch-lease", daemon=True)
    renewing.start()
    _own_leases.append(held := (folder.url(""), flow, own))
    try:
        yield
    finally:
        _own_leases.remove(held)
        released.set()
        renewing.join()
        extend(-LEASE_S)


def _lease_for(seconds: float) -> bytes:
    return orjson.dumps({"host": socket.gethostname(), "pid": os.getpid(), "expires_at": time.time() + seconds})


def _is_held(folder: Folder, name: str) -> bool:
    try:
        lease = orjson.loads(folder.read(name))
    except FileNotFoundError:  # a newer holder has just cleared it away
        return True
    if lease["host"] == socket.gethostname():
        try:
            os.kill(lease["pid"], 0)
        except ProcessLookupError:
            return False
        except PermissionError:
            pass
    return bool(lease["expires_at"] > time.time())
