"""Deletes the files that do not count: those that a commit dropped, and those that a killed writer left."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from citewatch.warehouse.commit_log import commit_name, read_entry
from citewatch.warehouse.locks import readers_have_left
from citewatch.warehouse.store import Store

_WAIT_FOR_READERS_S = 10
_ABANDONED_AFTER = timedelta(days=1)  # a younger file that no commit names may be about to be committed
_PAGE_CONTENT = ("data/bodies/", "data/pages/", "data/fetches/", "data/all_judgements/")


@dataclass(frozen=True)
class Swept:
    files: int
    size_bytes: int
    waiting: int


def sweep(store: Store, grace_s: float, *, dry_run: bool, writers_stopped: bool) -> Swept:
    folder, now = store.folder, datetime.now(UTC)
    present = {
        path.removeprefix(f"{folder.root}/"): info["size"]
        for path, info in folder.fs.find(folder.path("data"), detail=True).items()
        if path.endswith(".parquet")
    }
    snapshot = store.snapshot()
    strays = present.keys() - snapshot.files.keys()
    dropped_at = _times_of_dropping(store, snapshot.number, strays)
    if folder.is_local:
        unread = set(dropped_at) if dropped_at and readers_have_left(folder, _WAIT_FOR_READERS_S) else set()
    else:
        unread = {path for path, time in dropped_at.items() if grace_s == 0 or (now - time).total_seconds() > grace_s}
    abandoned = {
        path
        for path in strays - dropped_at.keys()
        if (writers_stopped and path.startswith(_PAGE_CONTENT)) or _age(store, path, now) > _ABANDONED_AFTER
    }
    doomed = unread | abandoned
    if not dry_run:
        for path in doomed:
            folder.delete(path)
    return Swept(len(doomed), sum(present[path] for path in doomed), len(dropped_at) - len(unread))


def _times_of_dropping(store: Store, newest: int, paths: set[str]) -> dict[str, datetime]:
    times: dict[str, datetime] = {}
    for number in range(newest, 0, -1):
        if len(times) == len(paths):
            break
        entry = read_entry(store.folder, commit_name(number))
        times |= dict.fromkeys(paths.intersection(entry["remove"]), datetime.fromisoformat(entry["committed_at"]))
    return times


def _age(store: Store, path: str, now: datetime) -> timedelta:
    try:
        modified: datetime = store.folder.fs.modified(store.folder.path(path))
    except FileNotFoundError:  # its writer has just given it up
        return timedelta(0)
    return now - modified
