"""`recheck`: the re-check flow, in this process."""

from importlib import import_module
from typing import Any

from citewatch.api.arguments import Config, Day, day_of
from citewatch.flows.runtime import prefect_runtime
from citewatch.schemas.drift import RecheckResult
from citewatch.schemas.errors import BadInputError
from citewatch.tasks.configuration import load_settings
from citewatch.warehouse.store import Store


def recheck(
    *, everything: bool = False, budget: int | None = None, day: Day = None, config: Config = None, **settings: Any
) -> RecheckResult:
    """Fetches again the citations that are due on `day`, or `everything`, and publishes the dashboard.

    `budget` is the most URLs to re-check on that day, earlier rounds included. No past rate changes.
    """
    chosen, run_day = load_settings(config, **settings), day_of(day)
    if budget is not None and budget < 0:
        raise BadInputError(f"The budget is a number of URLs, and cannot be {budget}.")
    Store.existing(chosen.store)
    with prefect_runtime(chosen, meanwhile=lambda: import_module("citewatch.flows.recheck")):
        from citewatch.flows.recheck import recheck as flow

        return flow(everything, budget, run_day)
