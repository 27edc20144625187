"""The nightly run: from citation logs to an archive, validated counts, a dashboard and alerts."""

from dataclasses import replace
from datetime import UTC, date, datetime

from prefect import flow

from citewatch.flows import steps
from citewatch.flows.batches import fetch_and_judge
from citewatch.flows.records import UnfinishedRunError, leave_record, reporting_failure
from citewatch.flows.runtime import settings_of_run
from citewatch.flows.stores import store_of_run
from citewatch.schemas.results import RunResult
from citewatch.tasks.samples import open_samples
from citewatch.warehouse.locks import only_run


@flow(name="citewatch-nightly", persist_result=False)
def nightly(
    logs: list[str] | None = None,
    day: date | None = None,
    store: str | None = None,
    threshold: float | None = None,
    config: str | None = None,
) -> RunResult:
    """Checks the citations that are new since the last run.

    Args:
        logs: Log files, folders or globs. Without them, the configured sources are pulled.
        day: Names the run, and bounds SQL and HTTP sources. The default is today, in UTC.
        store: The store, in place of the configured one.
        threshold: The not-on-page rate over which to alert, in place of the configured one.
        config: The settings file. The default is citewatch.toml.
    """
    settings = settings_of_run(config, store=store, threshold=threshold)
    day = day or datetime.now(UTC).date()
    with reporting_failure(settings, day), only_run(store_of_run(settings).folder, "nightly"):
        gates = {}
        frozen = steps.freeze_sample(settings, logs or [], day)
        for sample in open_samples(store_of_run(settings)):
            if fetch_and_judge(settings, sample):
                steps.find_twins(settings, sample)
                gates[sample] = steps.validate_counts(settings, sample)
        result = steps.sum_up(settings, frozen, day, gates)
        result = replace(result, dashboard=steps.publish_dashboard(settings, result))
        result = replace(result, alerts=steps.send_alerts(settings, day, result))
        if result.is_published:
            steps.recheck_earlier(settings, day, result)
        leave_record(settings, result)
    if result.exit_status > 1:
        raise UnfinishedRunError(result)
    return result
