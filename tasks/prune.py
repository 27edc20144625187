"""Prunes a store: applies the retention, erases pages on request, merges small files and deletes unused ones."""

from collections.abc import Sequence
from contextlib import ExitStack

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings import Settings
from citewatch.schemas.upkeep import Pruned
from citewatch.tasks.sites import host_of
from citewatch.warehouse.locks import only_run
from citewatch.warehouse.prune import Removed, compact, erase, expire, sweep
from citewatch.warehouse.store import Store

# These take it that an archived body stays archived, so none may run while bodies are removed.
_ARCHIVING_RUNS = ("nightly", "recheck", "backfill", "rejudge")


def prune_store(
    settings: Settings, erase_urls: Sequence[str] = (), erase_sites: Sequence[str] = (), *, dry_run: bool = False
) -> Pruned:
    store, keep_days = Store.existing(settings.store), settings.archive.keep_days
    hosts = [_host_named(site) for site in _listed(erase_sites)]
    removing = keep_days is not None or bool(erase_urls or hosts)
    with ExitStack() as locks:
        for name in () if dry_run else ("prune", *_ARCHIVING_RUNS) if removing else ("prune",):
            locks.enter_context(only_run(store.folder, name))
        erased = [erase(store, url=url, dry_run=dry_run) for url in _listed(erase_urls)]
        erased += [erase(store, host=host, dry_run=dry_run) for host in hosts]
        expired = Removed() if keep_days is None else expire(store, keep_days, dry_run=dry_run)
        if (erased or expired.bodies) and not dry_run:
            from citewatch.tasks.publish.dashboard import publish_dashboard

            publish_dashboard(store, settings)  # it holds copies of page text
        compacted = compact(store, dry_run=dry_run)
        swept = sweep(store, settings.archive.grace_s, dry_run=dry_run, writers_stopped=removing and not dry_run)
    return Pruned(
        dry_run=dry_run,
        bodies_expired=expired.bodies,
        bodies_erased=sum(removed.bodies for removed in erased),
        fetches_erased=sum(removed.fetches for removed in erased),
        files_compacted=compacted,
        files_deleted=swept.files,
        bytes_deleted=swept.size_bytes,
        files_waiting=swept.waiting,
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
