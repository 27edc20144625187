"""The nightly run's stages. Each asks the store what is left to do, so the next run finishes a killed one."""

from dataclasses import replace

from citewatch.flows.records import cause_of, show_alerts
from citewatch.flows.runs import Run, stage
from citewatch.schemas.alerts import Standing
from citewatch.schemas.log_rows import LogGone
from citewatch.schemas.progress import log
from citewatch.schemas.results import GateResult, RunResult
from citewatch.schemas.summaries import NightSummary
from citewatch.tasks import samples
from citewatch.tasks.alerts import night
from citewatch.tasks.analysis.headline import summarise_night
from citewatch.tasks.analysis.summary import summarise, summary_without_figures
from citewatch.tasks.followups.first_fetch import unfetched_urls
from citewatch.tasks.followups.recheck import recheck_due
from citewatch.tasks.followups.twins import search
from citewatch.tasks.ingest.freeze import Frozen, freeze
from citewatch.tasks.ingest.logs import read_logs
from citewatch.tasks.ingest.pending import LOGS_GONE
from citewatch.tasks.publish import dashboard
from citewatch.tasks.quality.gate import validate_and_publish

_STEP = {"is_step": True}  # the terminal shows such a line only with --verbose


@stage("Read the logs and freeze the sample of {run.day}", tag="freeze")  # no retry: a log may be standard input
def freeze_sample(run: Run, logs: list[str]) -> Frozen:
    run.store.snapshot()  # refuses a store of a newer format before any log is read
    if logs:
        items = read_logs(logs, run.settings.logs)
    else:
        from citewatch.tasks.ingest.sources import cursors_for, pull_sources

        cursors = cursors_for(run.store, run.settings.sources, run.day)
        items = pull_sources(run.settings.sources, run.settings.logs, cursors, run.day)
    frozen = freeze(run.store, items, run.day)
    if frozen.sample:
        log.info("Sample %d is frozen: %s", frozen.sample, frozen.sample_sha256, extra=_STEP)
    return frozen


@stage("Look for the missed quotes of sample {sample} on other pages", tag="collect", retry=True)
def find_twins(run: Run, sample: int) -> None:
    search.find_twins(run.store, run.settings, sample)


@stage("Validate the counts of sample {sample}", tag="validate", retry=True)
def validate_counts(run: Run, sample: int) -> list[GateResult]:
    """Closes an open sample that passes."""
    results = validate_and_publish(run.store, run.settings, sample)
    passed = sum(each.passed for each in results)
    log.info("Sample %d meets %d of %d expectations.", sample, passed, len(results), extra=_STEP)
    return results


@stage("Work out the figures", tag="analyse", retry=True)
def sum_up(run: Run, frozen: Frozen, gates: dict[int, list[GateResult]]) -> RunResult:
    """Reports the newest sample and its night. If it is not among `gates`, which this run finished, it is validated."""
    store, settings = run.store, run.settings
    sample = samples.newest_live_sample(store)
    gate: list[GateResult] = []
    if sample and not unfetched_urls(store, sample):
        gate = gates.get(sample) or validate_and_publish(store, settings, sample)
    result = RunResult(
        **vars(summary_without_figures(store, sample, run.day)),
        is_new=frozen.sample is not None or sample in gates,
        threshold=settings.threshold,
        max_dead_links=settings.max_dead_links,
        standing=Standing.NO_DATA,
        night=None,
        gate=gate,
        dashboard=None,
        alerts=[],
        sources_down=list(frozen.sources_down),
        logs_gone=[LogGone(*each) for each in LOGS_GONE.read(store.snapshot().cursors)],
        unfetched_urls=sum(unfetched_urls(store, each) for each in samples.open_samples(store)),
        earlier_gate_failures=[
            replace(each, message=f"Sample {older}, an earlier one: {each.message}")
            for older, results in gates.items()
            for each in results
            if older != sample and each.hard and not each.passed
        ],
    )
    if sample is None:
        return replace(result, rejected=frozen.rejected, ignored=frozen.ignored)
    if not result.is_published:
        return result
    summary = summarise(store.published(), sample, settings.drift.age_edges_days)
    pooled = summarise_night(store.published(), settings, sample, summary)
    result = replace(
        result,
        **vars(summary),
        night=pooled,
        urls_to_try_again=_urls_to_try_again(run, pooled),
        standing=pooled.standing,
    )
    return replace(result, dead_link_standing=pooled.dead_link_standing, sources=pooled.sources)


def _urls_to_try_again(run: Run, night: NightSummary) -> int:
    if not night.links.neither:  # a failure that may pass shows a link to be neither dead nor alive
        return 0
    with run.store.published().views(set(night.samples)) as views:
        return int(views.row("steps/tries/left")["urls"])


@stage("Publish the dashboard", tag="publish", retry=True)
def publish_dashboard(run: Run, result: RunResult) -> RunResult:
    return replace(result, dashboard=_publish(run, result))


def _publish(run: Run, result: RunResult) -> str:
    """Without new figures, the last good dashboard stays, with a notice."""
    if result.is_published or not result.sample:
        place = dashboard.publish_dashboard(run.store, run.settings)
        if not result.stopped_by:
            return place
    if result.stopped_by:
        figures = "an earlier sample" if result.stopped_by == result.earlier_gate_failures else result.day
        causes = " ".join(check.message for check in result.stopped_by)
        notice = f"The quality gate stopped the figures of {figures}. {causes}"
    else:
        notice = f"The figures of {result.day} are not ready: our own network was down. The next run finishes them."
    return dashboard.post_notice(run.store, run.settings, notice)


@stage("Send the alerts", tag="notify")  # no retry: a second try would not know which alerts the first one raised
def send_alerts(run: Run, result: RunResult) -> RunResult:
    alerts = night.send_alerts(run.store, run.settings, run.day, result)
    show_alerts(run, alerts)
    return replace(result, alerts=alerts)


def recheck_earlier(run: Run, result: RunResult) -> RunResult:
    """The night is published by now, so re-checks that fail raise an alert of their own and spare the night's."""
    if not result.is_published:
        return result
    cause = None
    try:
        _recheck(run, result, published_commit=run.store.snapshot().number)
    except Exception as error:
        cause = cause_of(error)
    alerts = night.alert_rechecks(run.store, run.settings, run.day, cause)
    show_alerts(run, alerts)
    return replace(result, alerts=result.alerts + alerts, rechecks_failed=cause)


@stage("Re-check earlier citations", tag="collect", retry=True)
def _recheck(run: Run, result: RunResult, published_commit: int) -> None:
    """Publishes again if the store has moved on from that commit, be it through an earlier try of this stage."""
    recheck_due(run.store, run.settings, run.day, budget=samples.urls_frozen_on(run.store, run.day))
    if run.store.snapshot().number != published_commit:
        _publish(run, result)
