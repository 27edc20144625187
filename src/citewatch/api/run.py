"""`run`, `recheck`, `backfill` and `schedule`. Each refuses bad input, and then runs its flow in a child process."""

import os
from contextlib import suppress
from datetime import date
from typing import Any, cast

from pydantic import SecretStr

from citewatch.api.arguments import Config, Day, Logs, StrPath, day_of, log_names
from citewatch.api.supports import prepare_claims
from citewatch.flows.runtime import run_flow
from citewatch.schemas.backfills import BackfillResult
from citewatch.schemas.days import days_between, refuse_future_day
from citewatch.schemas.drift import RecheckResult
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.results import RunResult
from citewatch.schemas.secret_urls import holds_secret
from citewatch.schemas.settings import Settings
from citewatch.tasks.alerts.targets import check_targets
from citewatch.tasks.configuration import as_variables, load_settings
from citewatch.tasks.ingest.logs import find_logs
from citewatch.tasks.publish.json_lines import check_writable, write_json_lines
from citewatch.warehouse.storage import Folder
from citewatch.warehouse.store import Store


def run(
    logs: Logs = (),
    *,
    day: Day = None,
    out: StrPath | None = None,
    claims_out: StrPath | None = None,
    config: Config = None,
    **settings: Any,
) -> RunResult:
    """Runs the nightly flow on the logs or, without any, on the configured sources.

    `out` gets the reported sample's judgements as JSON Lines, and `claims_out` its claims. A rate over the threshold
    and a failed quality gate raise nothing: see the result's `exit_status`.
    """
    chosen, names, run_day = load_settings(config, **settings), log_names(logs), day_of(day)
    refuse_future_day(run_day)
    if not names and not chosen.sources:
        raise BadInputError("Name a LOG, or add [[sources]] to citewatch.toml (`citewatch init LOG` writes one).")
    check_writable(out)
    prepare_claims(chosen, claims_out)
    check_targets(chosen)
    if not Folder(chosen.store).names_in("log"):
        # A mistyped first run leaves nothing behind. Once there is a store, a missing log is worth an alert.
        find_logs(names)
    result = run_nightly(chosen, names, run_day)
    if out:
        with Store(chosen.store).views(result.sample) as views:
            write_json_lines(out, views.stream("steps/samples/judgements"))
    if claims_out:
        from citewatch.tasks.followups.support import stored_claims

        write_json_lines(claims_out, stored_claims(Store(chosen.store), result.sample))
    return result


def run_nightly(settings: Settings, logs: list[str], day: date, **options: Any) -> RunResult:
    """`options` are those of `run_flow`."""
    parameters = {"logs": _for_prefect(logs), "day": day}
    return cast(RunResult, run_flow("nightly.nightly", settings, parameters, imports=["great_expectations"], **options))


def _for_prefect(logs: list[str]) -> list[str | SecretStr]:
    """Prefect stores a flow's parameters, and of a `SecretStr` it stores only asterisks."""
    return [SecretStr(log) if holds_secret(log) else log for log in logs]


def recheck(
    *, everything: bool = False, budget: int | None = None, day: Day = None, config: Config = None, **settings: Any
) -> RecheckResult:
    """Fetches again the citations that are due on `day`, or `everything`, and publishes the dashboard.

    `budget` is the most URLs to re-check on that day, earlier rounds included. No past rate changes.
    """
    chosen, run_day = load_settings(config, **settings), day_of(day)
    refuse_future_day(run_day)
    if budget is not None and budget < 0:
        raise BadInputError(f"The budget is a number of URLs, and cannot be {budget}.")
    Store.existing(chosen.store)
    parameters = {"everything": everything, "budget": budget, "day": run_day}
    return cast(RecheckResult, run_flow("recheck.recheck", chosen, parameters))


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
    from citewatch.tasks.followups.backfill import checked_warcs

    chosen, names, warcs, run_day = load_settings(config, **settings), log_names(logs), log_names(warc), day_of(day)
    first, last = (day_of(each) if each else None for each in (first_day, last_day))
    # Bad input is refused before Prefect starts, and before it stores a password that is in `archive`.
    refuse_future_day(run_day)
    days_between(first, last)
    checked_warcs(chosen, names, warcs, archive)
    what = {"logs": _for_prefect(names), "warcs": warcs, "archive": archive, "first_day": first, "last_day": last}
    how = {"again": again, "live": live, "day": run_day}
    return cast(BackfillResult, run_flow("backfill.backfill", chosen, {**what, **how}))


def schedule(*, cron: str = "0 3 * * *", timezone: str = "UTC", config: Config = None, **settings: Any) -> None:
    """Runs the nightly flow on the configured sources whenever `cron` says, until the process is stopped."""
    chosen = load_settings(config, **settings)
    if not chosen.sources:
        raise BadInputError("A schedule needs [[sources]] in citewatch.toml (`citewatch init LOG` writes one).")
    check_targets(chosen)
    prepare_claims(chosen, None)
    # The runs read the file afresh, and get all else through their environment, as it may hold secrets.
    is_file = not isinstance(config, Settings)
    handed_on = as_variables(load_settings(Settings(), **settings) if is_file else chosen)
    file = None if config is None or isinstance(config, Settings) else os.fspath(config)
    with suppress(KeyboardInterrupt):  # the usual way to end it
        parameters = {"cron": cron, "timezone": timezone, "config": file}
        run_flow("serving.serve_nightly", chosen, parameters, variables=handed_on, scheduling=True)
