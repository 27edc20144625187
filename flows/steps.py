"""The nightly run's steps, as Prefect tasks. The store says what is done."""

from dataclasses import replace
from datetime import date

from prefect import task
from prefect.cache_policies import NO_CACHE

from citewatch.flows.records import emit_events
from citewatch.flows.stores import store_of_run
from citewatch.schemas.alerts import Alert, Standing
from citewatch.schemas.progress import log
from citewatch.schemas.quality import GateResult
from citewatch.schemas.results import RunResult
from citewatch.schemas.settings import Settings
from citewatch.tasks import samples
from citewatch.tasks.alerts import night
from citewatch.tasks.analysis.standing import standing_of
from citewatch.tasks.analysis.summary import summarise, summary_without_figures
from citewatch.tasks.followups.first_fetch import unfetched_urls
from citewatch.tasks.followups.recheck import recheck_due
from citewatch.tasks.followups.twins import search
from citewatch.tasks.ingest.freeze import Frozen, freeze
from citewatch.tasks.ingest.logs import read_logs
from citewatch.tasks.publish import dashboard
from citewatch.tasks.quality.gate import validate_and_publish


@task(task_run_name="Read the logs and freeze the sample of {day}", cache_policy=NO_CACHE)
def freeze_sample(settings: Settings, logs: list[str], day: date) -> Frozen:
    store = store_of_run(settings)
    cursors = store.snapshot().cursors  # also refuses a store of a newer format before any log is read
    if logs:
        items = read_logs(logs, settings.logs)
    else:
        from citewatch.tasks.ingest.sources import pull_sources

        items = pull_sources(settings.sources, settings.logs, cursors, day)
    frozen = freeze(store, items, day)
    if frozen.sample:
        log.info("Sample %d is frozen: %s", frozen.sample, frozen.sample_sha256)
    return frozen


@task(task_run_name="Look for the missed quotes of sample {sample} on other pages", cache_policy=NO_CACHE)
def find_twins(settings: Settings, sample: int) -> None:
    search.find_twins(store_of_run(settings), settings, sample)


@task(task_run_name="Validate the counts of sample {sample}", cache_policy=NO_CACHE)
def validate_counts(settings: Settings, sample: int) -> list[GateResult]:
    """Closes an open sample that passes."""
    return validate_and_publish(store_of_run(settings), settings, sample)


@task(task_run_name="Work out the figures", cache_policy=NO_CACHE)
def sum_up(settings: Settings, frozen: Frozen, day: date, gates: dict[int, list[GateResult]]) -> RunResult:
    """`gates` has the samples that this run finished. With none, the newest sample is validated and reported again."""
    store = store_of_run(settings)
    sample = samples.newest_live_sample(store)
    unfetched = sum(unfetched_urls(store, each) for each in samples.open_samples(store))
    gate: list[GateResult] = []
    if sample and not unfetched_urls(store, sample):
        gate = gates.get(sample) or validate_counts(settings, sample)
    result = RunResult(
        **vars(summary_without_figures(store, sample, day)),
        is_new=frozen.sample is not None or sample in gates,
        threshold=settings.threshold,
        standing=Standing.NO_DATA,
        gate=gate,
        dashboard=None,
        alerts=[],
        sources_down=list(frozen.sources_down),
        unfetched_urls=unfetched,
    )
    if sample is None:
        return replace(result, rejected=frozen.rejected)
    if not result.is_published:
        return result
    summary = summarise(store, sample, settings.drift.age_edges_days)
    return replace(result, **vars(summary), standing=standing_of(store, settings, sample))


@task(task_run_name="Publish the dashboard", cache_policy=NO_CACHE)
def publish_dashboard(settings: Settings, result: RunResult) -> str:
    store = store_of_run(settings)
    if result.stopped_by:
        causes = " ".join(check.message for check in result.stopped_by)
        notice = f"The quality gate stopped the figures of {result.day}. {causes}"
    elif result.sample and not result.gate:
        notice = f"The figures of {result.day} are not ready: our own network was down. The next run finishes them."
    else:
        return dashboard.publish_dashboard(store, settings)
    return dashboard.post_notice(store, settings, notice)


@task(task_run_name="Send the alerts", cache_policy=NO_CACHE)
def send_alerts(settings: Settings, day: date, result: RunResult) -> list[Alert]:
    alerts = night.send_alerts(store_of_run(settings), settings, day, result)
    emit_events(alerts)
    if alerts:
        dashboard.post_alerts(store_of_run(settings), settings)
    return alerts


@task(task_run_name="Re-check earlier citations", cache_policy=NO_CACHE)
def recheck_earlier(settings: Settings, day: date, result: RunResult) -> None:
    store = store_of_run(settings)
    before = store.snapshot().number
    recheck_due(store, settings, day, budget=samples.urls_frozen_on(store, day))
    if store.snapshot().number != before:
        publish_dashboard.fn(settings, result)
