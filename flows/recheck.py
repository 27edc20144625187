"""Re-checks on demand: fetch earlier citations again, and say whether their pages drift."""

from datetime import UTC, date, datetime

from prefect import flow, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from citewatch.flows.runtime import settings_of_run
from citewatch.schemas.drift import DriftReport, Rechecked, RecheckResult
from citewatch.schemas.settings import Settings
from citewatch.tasks.analysis.archives import remember_figures
from citewatch.tasks.analysis.drift import drift_lines, drift_report, round_lines
from citewatch.tasks.followups.recheck import recheck_due
from citewatch.tasks.publish.dashboard import publish_dashboard
from citewatch.warehouse.locks import BusyError
from citewatch.warehouse.store import Store


@flow(name="citewatch-recheck", persist_result=False)
def recheck(
    everything: bool = False,
    budget: int | None = None,
    day: date | None = None,
    store: str | None = None,
    config: str | None = None,
) -> RecheckResult:
    """Fetches again the citations that are due.

    Args:
        everything: Fetch every citation, due or not, and those of archive-only samples too.
        budget: The most URLs to re-check on this day, earlier rounds included. The default is no limit.
        day: Decides what is due. The default is today, in UTC.
        store: The store, in place of the configured one.
        config: The settings file. The default is citewatch.toml.
    """
    settings = settings_of_run(config, store=store, recheck={} if budget is None else {"budget_urls": budget})
    rechecked = fetch_again(settings, day or datetime.now(UTC).date(), budget, everything)
    result = RecheckResult(rechecked=rechecked, drift=work_out_drift(settings), dashboard=republish(settings))
    summary = "\n\n".join([*round_lines(rechecked), *drift_lines(result.drift)])
    create_markdown_artifact(summary, key="citewatch-recheck", description="Re-checks and drift")
    return result


@task(task_run_name="Fetch again what is due on {day}", cache_policy=NO_CACHE)
def fetch_again(settings: Settings, day: date, budget: int | None, everything: bool) -> Rechecked:
    store = Store.existing(settings.store)
    rechecked = recheck_due(store, settings, day, budget=budget, everything=everything)
    if rechecked.busy:
        raise BusyError(store.folder, "recheck")
    if everything:  # which changes what is known of the archive-only samples
        remember_figures(store)
    return rechecked


@task(task_run_name="Work out the drift", cache_policy=NO_CACHE)
def work_out_drift(settings: Settings) -> DriftReport:
    return drift_report(Store(settings.store), settings)


@task(task_run_name="Publish the dashboard", cache_policy=NO_CACHE)
def republish(settings: Settings) -> str:
    return publish_dashboard(Store(settings.store), settings)
