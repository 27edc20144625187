"""Upkeep of the store, for a Prefect deployment: what `citewatch verify` and `citewatch prune` do."""

from dataclasses import asdict

from prefect import flow

from citewatch.flows.runs import Run, as_code_block, leave_summary, stage, start_run
from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.upkeep import Pruned
from citewatch.schemas.wording import counted
from citewatch.tasks.prune import prune_store
from citewatch.warehouse.damage import set_aside_damaged
from citewatch.warehouse.store import Store
from citewatch.warehouse.verify import verify


@flow(name="citewatch-maintenance", persist_result=False)
def maintenance(keep_days: int | None = None, store: str | None = None, config: str | None = None) -> Pruned:
    """Verifies the store and prunes it. It fails if the store is damaged, but only after that.

    Args:
        keep_days: Remove page bodies last fetched over this many days ago, in place of the configured retention.
        store: The store, in place of the configured one.
        config: The settings file. The default is citewatch.toml.
    """
    with start_run(config, None, None, store=store, keep_days=keep_days) as run:
        problems = verify_store(run)
        pruned = prune(run)
        if problems:
            leave_summary("maintenance", f"# The store is damaged\n\n{as_code_block(problems)}")
            raise CitewatchError(f"The store has {counted(len(problems), 'problem')}. The first: {problems[0]}")
    counts = (f"- {name.replace('_', ' ')}: {count:,}" for name, count in asdict(pruned).items() if name != "dry_run")
    leave_summary("maintenance", "\n".join(["# The store is whole\n", *counts]))
    return pruned


@stage("Verify the store", tag="upkeep", retry=True)
def verify_store(run: Run) -> list[str]:
    """Sets aside the damaged files that it finds, so that the nights leave them out too."""
    store = Store.existing(run.settings.store)
    if problems := verify(store).problems:
        set_aside_damaged(store, thorough=True)
    return problems


@stage("Prune the store", tag="upkeep", retry=True)
def prune(run: Run) -> Pruned:
    return prune_store(run.settings)
