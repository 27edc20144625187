"""Upkeep of the store, for a Prefect deployment: what `citewatch verify` and `citewatch prune` do."""

from dataclasses import asdict

from prefect import flow

from citewatch.flows.runs import Run, as_code_block, leave_summary, stage, start_run
from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.upkeep import Pruned
from citewatch.schemas.wording import counted
from citewatch.tasks.prune import prune_store
from citewatch.warehouse.store import Store
from citewatch.warehouse.verify import verify


@flow(name="citewatch-maintenance", persist_result=False)
def maintenance(keep_days: int | None = None, store: str | None = None, config: str | None = None) -> Pruned:
    """Verifies the store and, if it is whole, prunes it.

    Args:
        keep_days: Remove page bodies last fetched over this many days ago, in place of the configured retention.
        store: The store, in place of the configured one.
        config: The settings file. The default is citewatch.toml.
    """
    with start_run(config, None, None, store=store, keep_days=keep_days) as run:
        if problems := verify_store(run):
            leave_summary("maintenance", f"# The store is damaged\n\n{as_code_block(problems)}")
            raise CitewatchError(f"The store has {counted(len(problems), 'problem')}. The first: {problems[0]}")
        pruned = prune(run)
    counts = (f"- {name.replace('_', ' ')}: {count:,}" for name, count in asdict(pruned).items() if name != "dry_run")
    leave_summary("maintenance", "\n".join(["# The store is whole\n", *counts]))
    return pruned


@stage("Verify the store", tag="upkeep", retry=True)
def verify_store(run: Run) -> list[str]:
    return verify(Store.existing(run.settings.store)).problems


@stage("Prune the store", tag="upkeep", retry=True)
def prune(run: Run) -> Pruned:
    return prune_store(run.settings)
