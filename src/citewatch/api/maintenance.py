"""`verify` and `prune`. Neither needs Prefect."""

from collections.abc import Sequence
from typing import Any

from citewatch.api.arguments import Config
from citewatch.schemas.upkeep import Pruned, Verification
from citewatch.tasks.configuration import load_settings
from citewatch.tasks.prune import prune_store
from citewatch.warehouse.store import Store
from citewatch.warehouse.verify import verify as verify_store


def verify(*, repair: bool = False, config: Config = None, **settings: Any) -> Verification:
    """Checks the commit log, every file's hash, every body, and each sample's hash and counts.

    With `repair` it first saves what it can of damaged files, makes derived data again, and records what is gone.
    """
    chosen = load_settings(config, **settings)
    if repair:
        from citewatch.tasks.repair import repair_store

        return repair_store(chosen)
    return verify_store(Store.existing(chosen.store))


def prune(
    *,
    erase_urls: Sequence[str] = (),
    erase_sites: Sequence[str] = (),
    dry_run: bool = False,
    config: Config = None,
    **settings: Any,
) -> Pruned:
    """Removes bodies older than `keep_days`, erases what is asked for, and merges small files."""
    return prune_store(load_settings(config, **settings), erase_urls, erase_sites, dry_run=dry_run)
