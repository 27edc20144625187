"""Makes a store smaller: removes page content, merges small files, and deletes the files that no longer count."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from citewatch.schemas.tables import ALL_JUDGEMENTS, ALL_TOMBSTONES, BODIES, ERASURES, FETCHES, PAGES, TABLES, Table
from citewatch.warehouse.commit_log import DataFile, commit_name, read_entry
from citewatch.warehouse.data_files import regrouped, row_groups
from citewatch.warehouse.locks import readers_have_left
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views


@dataclass(frozen=True)
class Removed:
    fetches: int = 0
    bodies: int = 0


@dataclass(frozen=True)
class _Removal:
    """What to remove from one table, in the rows whose `key` is that of a chosen fetch."""

    table: Table
    key: str
    blanked: tuple[str, ...] = ()  # with none, the rows go whole


_EXPIRY = (_Removal(BODIES, "body_sha256"), _Removal(PAGES, "fetch_id"))
_ERASURE = (
    *_EXPIRY,
    _Removal(FETCHES, "fetch_id", ("headers",)),
    _Removal(ALL_JUDGEMENTS, "fetch_id", ("passage", "passage_link", "diff", "note")),
)


def expire(store: Store, keep_days: int, *, dry_run: bool) -> Removed:
    """Removes the bodies, and their page texts, that were last fetched more than `keep_days` ago."""
    with store.views(as_of=None if dry_run else store.migrate()) as views:
        views.execute("steps/prune/expired_fetches", cutoff=datetime.now(UTC) - timedelta(days=keep_days))
        removed = Removed(**views.row("steps/prune/counts"))
        if removed.bodies and not dry_run:
            _commit_removals(store, views, "retention", _EXPIRY, None)
    return removed


def erase(store: Store, *, url: str | None = None, host: str | None = None, dry_run: bool) -> Removed:
    """Removes all that came from a URL or a host. Citations and verdicts stay, so that no hash or rate changes."""
    with store.views(as_of=None if dry_run else store.migrate()) as views:
        views.execute("steps/prune/erased_fetches", url=url, host=host)
        removed = Removed(**views.row("steps/prune/counts"))
        if removed.fetches and not dry_run:
            request = views.row("steps/prune/erasure", now=datetime.now(UTC), url=url, host=host, bodies=removed.bodies)
            _commit_removals(store, views, "erasure", _ERASURE, store.write_rows(ERASURES, [request]))
    return removed


def _commit_removals(
    store: Store, views: Views, reason: str, removals: tuple[_Removal, ...], record: DataFile | None
) -> None:
    tombstones = views.batches("steps/prune/tombstones", now=datetime.now(UTC), reason=reason)
    added, dropped = [record, store.write(ALL_TOMBSTONES, tombstones)], []
    ids = views.batches("steps/prune/ids").read_all()
    for removal in removals:
        keys = set(ids[removal.key].to_pylist())
        for file in views.snapshot.files_of(removal.table.name):
            groups = row_groups(store.folder, file, [removal.key])
            hits = [key in keys for group in groups for key in group[removal.key].to_pylist()]
            if any(hits):
                dropped.append(file.path)
                if removal.blanked or not all(hits):
                    added.append(store.write(removal.table, regrouped(_rows_left(store, file, removal, keys))))
    store.commit(reason, added, remove=dropped)


def _rows_left(store: Store, file: DataFile, removal: _Removal, keys: set[str]) -> Iterator[pa.Table]:
    for group in row_groups(store.folder, file):
        hit = pa.array([key in keys for key in group[removal.key].to_pylist()], pa.bool_())
        for name in removal.blanked:
            field = group.schema.field(name)
            blanked = pc.if_else(hit, pa.scalar([] if pa.types.is_list(field.type) else None, field.type), group[name])
            group = group.set_column(group.schema.get_field_index(name), field, blanked)
        yield group if removal.blanked else group.filter(pc.invert(hit))


_SMALL_BYTES = 8 << 20
_MERGED_BYTES = 32 << 20


def compact(store: Store, *, dry_run: bool) -> int:
    """Merges small files, and returns how many. Each merge is one commit, so a kill loses only the one under way."""
    merged, snapshot = 0, store.snapshot() if dry_run else store.migrate()
    for table in TABLES:
        for files in _groups_to_merge(snapshot.files_of(table.name)):
            merged += len(files)
            if not dry_run:
                groups = chain.from_iterable(row_groups(store.folder, file) for file in files)
                store.commit("compact", [store.write(table, regrouped(groups))], remove=[file.path for file in files])
    return merged


def _groups_to_merge(files: list[DataFile]) -> Iterator[list[DataFile]]:
    """Groups the small files by neighbouring samples, so that a query about one night still skips most files."""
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


_WAIT_FOR_READERS_S = 10
_ABANDONED_AFTER = timedelta(days=1)  # a younger file that no commit names may be about to be committed
_PAGE_CONTENT = ("data/bodies/", "data/pages/", "data/fetches/", "data/all_judgements/")


@dataclass(frozen=True)
class Swept:
    files: int
    size_bytes: int
    waiting: int


def sweep(store: Store, grace_s: float, *, dry_run: bool, writers_stopped: bool) -> Swept:
    """Deletes the files that a commit dropped, once nobody reads them, and those that a killed writer left."""
    folder, now = store.folder, datetime.now(UTC)
    present = {
        path.removeprefix(f"{folder.root}/"): info["size"]
        for path, info in folder.fs.find(folder.path("data"), detail=True).items()
        if path.endswith(".parquet")
    }
    snapshot = store.snapshot()
    uncounted = present.keys() - snapshot.files.keys()
    dropped_at = _times_of_dropping(store, snapshot.number, uncounted)
    if folder.is_local:
        unread = set(dropped_at) if dropped_at and readers_have_left(folder, _WAIT_FOR_READERS_S) else set()
    else:
        unread = {path for path, time in dropped_at.items() if grace_s == 0 or (now - time).total_seconds() > grace_s}
    abandoned = {
        path
        for path in uncounted - dropped_at.keys()
        if (writers_stopped and path.startswith(_PAGE_CONTENT)) or _age(store, path, now) > _ABANDONED_AFTER
    }
    to_delete = unread | abandoned
    if not dry_run:
        for path in to_delete:
            folder.delete(path)
    return Swept(len(to_delete), sum(present[path] for path in to_delete), len(dropped_at) - len(unread))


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
