"""Makes a store smaller: removes page content, merges small files, and deletes the files that no longer count."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.progress import log
from citewatch.schemas.tables import ALL_TOMBSTONES, ERASURES, LOSSES, TABLES, Table
from citewatch.warehouse.commit_log import DataFile, Snapshot, commit_name, read_entry
from citewatch.warehouse.data_files import DataFileError, is_as_committed, regrouped, row_groups
from citewatch.warehouse.locks import readers_have_left
from citewatch.warehouse.repair import KEPT_IN, loss_of
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, Views


@dataclass(frozen=True)
class Removed:
    fetches: int = 0
    bodies: int = 0


@dataclass(frozen=True)
class _Rewrite:
    """A file with page content to remove, in the rows whose `key` has one of `values`."""

    table: Table
    file: DataFile
    key: str
    values: set[str]
    leaves_nothing: bool


_ROOM_TO_COMMIT_BYTES = 256 << 10


def expire(store: Store, keep_days: int, *, dry_run: bool) -> Removed:
    """Removes the bodies, and their page texts, that were last fetched more than `keep_days` ago."""
    now = datetime.now(UTC)
    with store.views(as_of=None if dry_run else _migrated(store)) as views:
        spans = [file.ranges["sample"] for file in views.snapshot.damaged if "sample" in file.ranges]
        damaged = [sample for first, last in spans for sample in range(first, last + 1)]
        views.execute("steps/prune/expired_fetches", cutoff=now - timedelta(days=keep_days), damaged_samples=damaged)
        removed = Removed(**views.row("steps/prune/counts"))
        if dry_run or not removed.bodies:
            return removed
        rewrites = _rewrites(store, views, [table for table in TABLES if table.page_copy])
        tombstones = views.batches("steps/prune/tombstones", now=now, reason="retention").read_all()
    _commit_rewrites(store, "retention", rewrites, [(ALL_TOMBSTONES, tombstones)])
    return removed


def check_is_fetched(store: Store, url: str) -> None:
    """Raises BadInputError, with the nearest URLs, if an erasure of this one would reach nothing."""
    with store.views() as views:
        nearest = views.rows("steps/prune/nearest_urls", url=url)
    if not (nearest and nearest[0]["matches"]):
        listed = "".join(f"\n  {row['url']}" for row in nearest)
        advice = f" The nearest:{listed}" if nearest else ""
        raise BadInputError(f"No fetch in {store.folder.location} is of {url}, so nothing was erased.{advice}")


def erase(store: Store, *, url: str | None = None, host: str | None = None, dry_run: bool) -> Removed:
    """Removes all that came from a URL or a host. Citations and verdicts stay, so that no hash or rate changes."""
    now = datetime.now(UTC)
    with store.views(as_of=None if dry_run else _migrated(store)) as views:
        views.execute("steps/prune/erased_fetches", url=url, host=host)
        removed = Removed(**views.row("steps/prune/counts"))
        if dry_run or not removed.fetches:
            return removed
        rewrites = _rewrites(store, views, [table for table in TABLES if table.holds_page_content])
        request: Row = {"now": now, "url": url, "host": host, "newest_sample": views.snapshot.newest_sample}
        records = [
            (ERASURES, views.batches("steps/prune/erasure", **request, bodies=removed.bodies).read_all()),
            (ALL_TOMBSTONES, views.batches("steps/prune/tombstones", now=now, reason="erasure").read_all()),
        ]
    _commit_rewrites(store, "erasure", rewrites, records)
    for table in TABLES:  # nobody can tell which pages a repair's copies of damaged files hold
        for name in store.folder.sizes_under(f"{KEPT_IN}/{table.name}") if table.holds_page_content else ():
            store.folder.delete(name)
    return removed


def _migrated(store: Store) -> Snapshot:
    """On a full disk the first commit migrates the store instead, once there is room for it."""
    return store.migrate() if store.folder.free_bytes() > _ROOM_TO_COMMIT_BYTES else store.snapshot()


def _rewrites(store: Store, views: Views, tables: list[Table]) -> list[_Rewrite]:
    """Bodies come last: an interrupted retention finds what is left by them."""
    ids, rewrites = views.batches("steps/prune/ids").read_all(), []
    for table in sorted(tables, key=lambda table: "fetch_id" not in table.schema.names):
        key = "fetch_id" if "fetch_id" in table.schema.names else "body_sha256"
        values = set(ids[key].drop_null().to_pylist())
        for file in views.snapshot.files_of(table.name):
            hits = [
                each in values for group in row_groups(store.folder, file, [key]) for each in group[key].to_pylist()
            ]
            if any(hits):
                rewrites.append(_Rewrite(table, file, key, values, table.page_copy and all(hits)))
    return rewrites


def _commit_rewrites(
    store: Store, reason: str, rewrites: list[_Rewrite], records: list[tuple[Table, pa.Table]]
) -> None:
    """In one commit or, where the disk cannot hold old and new files at once, in as many as it takes."""
    sizes = (each.file.size_bytes for each in rewrites if not each.leaves_nothing)
    needed_bytes = max(sizes, default=0) + sum(rows.nbytes for _, rows in records) + _ROOM_TO_COMMIT_BYTES
    deleted = _make_room(store, rewrites, needed_bytes)
    emptied = [each.file for each in rewrites if each.leaves_nothing]
    dropped = {file.path for file in deleted}
    added = [store.write(table, rows.to_batches()) for table, rows in records]
    added.append(store.write_rows(LOSSES, [loss_of(file, file.rows) for file in deleted if file not in emptied]))
    for rewrite in [each for each in rewrites if each.file.path not in dropped]:
        if store.folder.free_bytes() < rewrite.file.size_bytes + _ROOM_TO_COMMIT_BYTES or (deleted and any(added)):
            store.commit(reason, added, remove=dropped)
            added, dropped = [], set()
            sweep(store, 0, dry_run=False, writers_stopped=True)
        dropped.add(rewrite.file.path)
        if not rewrite.leaves_nothing:
            added.append(store.write(rewrite.table, regrouped(_rows_left(store, rewrite))))
    store.commit(reason, added, remove=dropped)


def _make_room(store: Store, rewrites: list[_Rewrite], needed_bytes: int) -> list[DataFile]:
    """Deletes files ahead of their commit: those of which nothing is to stay, and then the oldest page texts.

    After a kill they count as lost, which `verify --repair` mends. It also makes the page texts again.
    """
    folder = store.folder
    emptied = [each.file for each in rewrites if each.leaves_nothing]
    caches = [table for table in TABLES if table.page_copy and table.derived]
    texts = [file for table in caches for file in store.snapshot().files_of(table.name) if file not in emptied]
    deleted: list[DataFile] = []
    if folder.free_bytes() < needed_bytes and readers_have_left(folder, _WAIT_FOR_READERS_S):
        for file in emptied + texts:
            if folder.free_bytes() >= needed_bytes:
                break
            if texts and file is texts[0]:
                log.warning("The disk is full, so page texts go too. Make them again with: citewatch verify --repair")
            folder.delete(file.path)
            deleted.append(file)
    return deleted


def _checked_row_groups(store: Store, file: DataFile) -> Iterator[pa.Table]:
    """A copy of a damaged file would get a checksum of its own, and pass for sound."""
    if not is_as_committed(store.folder, file):
        raise DataFileError(f"{store.folder.url(file.path)} has changed since it was committed.")
    return row_groups(store.folder, file)


def _rows_left(store: Store, rewrite: _Rewrite) -> Iterator[pa.Table]:
    for group in _checked_row_groups(store, rewrite.file):
        hit = pa.array([value in rewrite.values for value in group[rewrite.key].to_pylist()], pa.bool_())
        for name in rewrite.table.page_columns:
            field = group.schema.field(name)
            blanked = pc.if_else(hit, pa.scalar([] if pa.types.is_list(field.type) else None, field.type), group[name])
            group = group.set_column(group.schema.get_field_index(name), field, blanked)
        yield group.filter(pc.invert(hit)) if rewrite.table.page_copy else group


_SMALL_BYTES = 8 << 20
_MERGED_BYTES = 32 << 20


def compact(store: Store, *, dry_run: bool) -> int:
    """Merges small files, and returns how many. Each merge is one commit, so a kill loses only the one under way."""
    merged, snapshot = 0, store.snapshot() if dry_run else _migrated(store)
    for table in TABLES:
        for files in _groups_to_merge(snapshot.files_of(table.name)):
            if store.folder.free_bytes() < sum(file.size_bytes for file in files) + _ROOM_TO_COMMIT_BYTES:
                continue
            merged += len(files)
            if not dry_run:
                groups = chain.from_iterable(_checked_row_groups(store, file) for file in files)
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
_PAGE_CONTENT = tuple(f"data/{table.name}/" for table in TABLES if table.holds_page_content)


@dataclass(frozen=True)
class Swept:
    files: int
    size_bytes: int
    waiting: int


def sweep(store: Store, grace_s: float, *, dry_run: bool, writers_stopped: bool) -> Swept:
    """Deletes the files that a commit dropped, once nobody reads them, and those that a killed writer left."""
    folder, now = store.folder, datetime.now(UTC)
    present = {path: size for path, size in folder.sizes_under("data").items() if path.endswith(".parquet")}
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
