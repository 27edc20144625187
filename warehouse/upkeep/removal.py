"""Removes page content: bodies past their retention, or all that was archived of a URL or a site."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from citewatch.schemas.tables.derived import ALL_JUDGEMENTS, PAGES
from citewatch.schemas.tables.observed import BODIES, FETCHES
from citewatch.schemas.tables.retention import ALL_TOMBSTONES, ERASURES
from citewatch.schemas.tables.table import Table
from citewatch.warehouse.commit_log import DataFile
from citewatch.warehouse.rewriting import regrouped, row_groups
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views


@dataclass(frozen=True)
class Removed:
    fetches: int = 0
    bodies: int = 0


@dataclass(frozen=True)
class _Cut:
    table: Table
    key: str
    blanked: tuple[str, ...] = ()  # with none, the rows go whole


_EXPIRY = (_Cut(BODIES, "body_sha256"), _Cut(PAGES, "fetch_id"))
_ERASURE = (
    *_EXPIRY,
    _Cut(FETCHES, "fetch_id", ("headers",)),
    _Cut(ALL_JUDGEMENTS, "fetch_id", ("passage", "passage_link", "diff", "note")),
)


def expire(store: Store, keep_days: int, *, dry_run: bool) -> Removed:
    with store.views() as views:
        views.execute("steps/prune/expired_fetches", cutoff=datetime.now(UTC) - timedelta(days=keep_days))
        removed = Removed(**views.row("steps/prune/doomed"))
        if removed.bodies and not dry_run:
            _commit_cuts(store, views, "retention", _EXPIRY, None)
    return removed


def erase(store: Store, *, url: str | None = None, host: str | None = None, dry_run: bool) -> Removed:
    """The citations and their verdicts stay, so that no hash or rate changes."""
    with store.views() as views:
        views.execute("steps/prune/erased_fetches", url=url, host=host)
        removed = Removed(**views.row("steps/prune/doomed"))
        if removed.fetches and not dry_run:
            request = views.row("steps/prune/erasure", now=datetime.now(UTC), url=url, host=host, bodies=removed.bodies)
            _commit_cuts(store, views, "erasure", _ERASURE, store.write_rows(ERASURES, [request]))
    return removed


def _commit_cuts(store: Store, views: Views, reason: str, cuts: tuple[_Cut, ...], record: DataFile | None) -> None:
    tombstones = views.batches("steps/prune/tombstones", now=datetime.now(UTC), reason=reason)
    added, dropped = [record, store.write(ALL_TOMBSTONES, tombstones)], []
    doomed = views.batches("steps/prune/doomed_ids").read_all()
    for cut in cuts:
        keys = set(doomed[cut.key].to_pylist())
        for file in views.snapshot.files_of(cut.table.name):
            groups = row_groups(store.folder, file, [cut.key])
            hits = [key in keys for group in groups for key in group[cut.key].to_pylist()]
            if any(hits):
                dropped.append(file.path)
                if cut.blanked or not all(hits):
                    added.append(store.write(cut.table, regrouped(_cut_groups(store, file, cut, keys))))
    store.commit(reason, added, remove=dropped)


def _cut_groups(store: Store, file: DataFile, cut: _Cut, keys: set[str]) -> Iterator[pa.Table]:
    for group in row_groups(store.folder, file):
        hit = pa.array([key in keys for key in group[cut.key].to_pylist()], pa.bool_())
        for name in cut.blanked:
            field = group.schema.field(name)
            blanked = pc.if_else(hit, pa.scalar([] if pa.types.is_list(field.type) else None, field.type), group[name])
            group = group.set_column(group.schema.get_field_index(name), field, blanked)
        yield group if cut.blanked else group.filter(pc.invert(hit))
