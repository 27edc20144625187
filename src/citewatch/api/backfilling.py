"""`backfill`: the backfill flow, in this process."""

from importlib import import_module
from typing import Any

from citewatch.api.arguments import Config, Day, Logs, day_of, log_names
from citewatch.flows.runtime import prefect_runtime
from citewatch.schemas.backfills import BackfillResult
from citewatch.schemas.days import days_between
from citewatch.tasks.configuration import load_settings
from citewatch.tasks.followups.backfill import checked_warcs


def backfill(
    logs: Logs = (),
    *,
    warc: Logs = (),
    archive: str | None = None,
    first_day: Day = None,
    last_day: Day = None,
    again: bool = False,
    live: bool = False,
    day: Day = None,
    config: Config = None,
    **settings: Any,
) -> BackfillResult:
    """Judges the stored citations, and those of any old logs, against the capture nearest to the time of each.

    Give either `warc` (files, folders or globs) or `archive` (a base URL, or "wayback"), which is told the cited URLs.
    An archive that fails raises nothing: see the result's `exit_status`.
    """
    chosen, names, warcs, run_day = load_settings(config, **settings), log_names(logs), log_names(warc), day_of(day)
    first, last = (day_of(each) if each else None for each in (first_day, last_day))
    # Bad input is refused before Prefect starts, and before it stores a password that is in `archive`.
    days_between(first, last)
    checked_warcs(chosen, names, warcs, archive)
    with prefect_runtime(chosen, meanwhile=lambda: import_module("citewatch.flows.backfill")):
        from citewatch.flows.backfill import UnfinishedBackfillError
        from citewatch.flows.backfill import backfill as flow

        try:
            return flow(names, warcs, archive, first, last, again=again, live=live, day=run_day)
        except UnfinishedBackfillError as unfinished:
            return unfinished.result
