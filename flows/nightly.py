"""The nightly run: from citation logs to an archive, validated counts, a dashboard and alerts."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import date

from prefect import flow
from pydantic import SecretStr

from citewatch.flows import steps
from citewatch.flows.batches import collect_pages
from citewatch.flows.records import leave_record, problems_of, reporting_failure
from citewatch.flows.runs import Run, log_names_in, start_run
from citewatch.flows.scores import write_scores
from citewatch.flows.support import check_claims
from citewatch.flows.tries import make_second_tries
from citewatch.schemas.days import refuse_future_day
from citewatch.schemas.errors import CitewatchError, UnfinishedError
from citewatch.schemas.progress import log
from citewatch.schemas.results import RunResult
from citewatch.tasks.fetch.site_time import limiting_sites
from citewatch.tasks.ingest.freeze import Frozen
from citewatch.tasks.samples import open_samples
from citewatch.warehouse.damage import despite_damage, found_damage_behind, set_aside_damaged
from citewatch.warehouse.locks import BusyError, only_run
from citewatch.warehouse.storage import Folder

WAIT_FOR_PRUNE_S = 3600
_LOOK_EVERY_S = 2


@flow(name="citewatch-nightly", persist_result=False)
def nightly(
    logs: list[str | SecretStr] | None = None,
    day: date | None = None,
    store: str | None = None,
    threshold: float | None = None,
    config: str | None = None,
    settings_json: SecretStr | None = None,
) -> RunResult:
    """Checks the citations that are new since the last run.

    Args:
        logs: Log files, folders or globs. Without them, the configured sources are pulled.
        day: Names the run, and bounds SQL and HTTP sources. The default is today, in UTC.
        store: The store, in place of the configured one.
        threshold: The not-on-page rate over which to alert, in place of the configured one.
        config: The settings file. The default is citewatch.toml.
        settings_json: Whole settings, in place of the file and the environment. Prefect does not store them.
    """
    if day:
        refuse_future_day(day)
    with start_run(config, settings_json, day, store=store, threshold=threshold) as run, holding_the_store(run):
        frozen = steps.freeze_sample(run, log_names_in(logs))
        result = finish_night(run, frozen)
    if result.exit_status > 1:
        raise UnfinishedError(" ".join(problems_of(result)), result)
    return result


def finish_night(run: Run, frozen: Frozen) -> RunResult:
    """Takes every open sample to its figures: tonight's, and any that an earlier run left."""
    return despite_damage(run.store, lambda: _finish_night(run, frozen))


def _finish_night(run: Run, frozen: Frozen) -> RunResult:
    with limiting_sites(run.settings.fetch.max_site_s):
        fetched = [sample for sample in open_samples(run.store) if collect_pages(run, sample)]
        restatements = make_second_tries(run, fetched)
        support_failed = check_claims(run)
        gates = {each.sample: each.stopped_by for each in restatements if each.stopped_by}
        for sample in fetched:
            steps.find_twins(run, sample)
            gates[sample] = steps.validate_counts(run, sample)
        night = replace(steps.sum_up(run, frozen, gates), support_failed=support_failed)
        night = replace(night, restated=[each for each in restatements if not each.stopped_by])
        night = replace(night, damaged_files=[file.path for file in run.store.snapshot().damaged])
        night = steps.publish_dashboard(run, night)
        night = steps.send_alerts(run, night)
        night = write_scores(run, night)
        night = steps.recheck_earlier(run, night)
    if night.rechecks_failed and not night.damaged_files:  # or else damage would fail them every night
        set_aside_damaged(run.store, thorough=True)
    leave_record(run, night)
    return night


@contextmanager
def holding_the_store(run: Run) -> Iterator[None]:
    """Takes the nightly lock, waiting if `prune` has it, sets damaged files aside, and alerts if the run then fails."""
    with reporting_failure(run), ExitStack() as lock:
        try:
            lock.enter_context(only_run(run.store.folder, "nightly"))
        except BusyError:
            _wait_for_prune(run.store.folder)
            lock.enter_context(only_run(run.store.folder, "nightly"))
        set_aside_damaged(run.store)
        try:
            yield
        except Exception as error:  # a log cannot be read twice, but the next night can be spared
            with suppress(CitewatchError):
                found_damage_behind(run.store, error)
            raise


def _wait_for_prune(folder: Folder) -> None:
    deadline = time.monotonic() + WAIT_FOR_PRUNE_S
    if _is_pruning(folder):
        log.info("Waiting for `citewatch prune` to finish.")
    while _is_pruning(folder):
        if time.monotonic() >= deadline:
            waited = f"{WAIT_FOR_PRUNE_S / 60:g} minutes"
            raise CitewatchError(f"`citewatch prune` still holds {folder.location} after {waited}, so nothing ran.")
        time.sleep(_LOOK_EVERY_S)


def _is_pruning(folder: Folder) -> bool:
    with suppress(BusyError), only_run(folder, "prune"):
        return False
    return True
