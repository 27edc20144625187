"""Prunes a store: applies the retention, erases pages on request, merges small files and deletes unused ones."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import TABLES
from citewatch.schemas.upkeep import Pruned
from citewatch.tasks.sites import host_of
from citewatch.warehouse.damage import despite_damage, set_aside_damaged
from citewatch.warehouse.locks import only_run
from citewatch.warehouse.prune import Removed, check_is_fetched, compact, erase, expire, sweep
from citewatch.warehouse.store import Store

# These take it that an archived body stays archived, so none may run while bodies are removed.
ARCHIVING_RUNS = ("nightly", "recheck", "backfill", "rejudge")


def prune_store(
    settings: Settings, erase_urls: Sequence[str] = (), erase_sites: Sequence[str] = (), *, dry_run: bool = False
) -> Pruned:
    store = Store.existing(settings.store)
    urls, hosts = _listed(erase_urls), [_host_named(site) for site in _listed(erase_sites)]
    removing = settings.archive.keep_days is not None or bool(urls or hosts)
    work = partial(_prune, store, settings, urls, hosts, dry_run=dry_run, removing=removing)
    if dry_run:
        return work()
    with ExitStack() as locks:
        for name in ("prune", *ARCHIVING_RUNS) if removing else ("prune",):
            locks.enter_context(only_run(store.folder, name))
        set_aside_damaged(store)
        pruned = despite_damage(store, work)
    with_pages = {table.name for table in TABLES if table.holds_page_content}
    if (urls or hosts) and any(file.table in with_pages for file in store.snapshot().damaged):
        advice = "Run `citewatch verify --repair`, and then erase again."
        raise CitewatchError(f"The pages are erased from all sound files, but damaged ones may hold them too. {advice}")
    return pruned


def _prune(
    store: Store, settings: Settings, urls: Sequence[str], hosts: Sequence[str], *, dry_run: bool, removing: bool
) -> Pruned:
    keep_days, grace_s = settings.archive.keep_days, settings.archive.grace_s
    clear_away = partial(sweep, store, grace_s, dry_run=dry_run, writers_stopped=removing and not dry_run)
    for url in urls:
        check_is_fetched(store, url)
    held = store.folder.sizes_under("data")
    swept = clear_away()  # first too, as on a full disk the other steps need the room
    erased = [erase(store, url=url, dry_run=dry_run) for url in urls]
    erased += [erase(store, host=host, dry_run=dry_run) for host in hosts]
    expired = Removed() if keep_days is None else expire(store, keep_days, dry_run=dry_run)
    if (erased or expired.bodies) and not dry_run:
        from citewatch.tasks.publish.dashboard import publish_dashboard

        held |= store.folder.sizes_under("data")
        clear_away()
        publish_dashboard(store, settings)  # it holds copies of page text
    compacted = compact(store, dry_run=dry_run)
    files_deleted, bytes_deleted = swept.files, swept.size_bytes
    if not dry_run:
        swept = clear_away()
        gone = held.keys() - store.folder.sizes_under("data").keys()
        files_deleted, bytes_deleted = len(gone), sum(held[path] for path in gone)
    return Pruned(
        dry_run=dry_run,
        bodies_expired=expired.bodies,
        bodies_erased=sum(removed.bodies for removed in erased),
        fetches_erased=sum(removed.fetches for removed in erased),
        files_compacted=compacted,
        files_deleted=files_deleted,
        bytes_deleted=bytes_deleted,
        files_waiting=swept.waiting,
        files_damaged=len(store.snapshot().damaged),
    )


def _listed(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _host_named(site: str) -> str:
    host = host_of(site if "//" in site else f"http://{site}")
    if ":" in host:
        return f"[{host}]"
    if "." not in host:
        raise BadInputError(f"{site!r} is not a site. Name one like example.com.")
    return host
