"""Re-checks on demand: fetch earlier citations again, and say whether their pages drift."""

from datetime import date

from prefect import flow
from pydantic import SecretStr

from citewatch.flows.runs import Run, leave_summary, stage, start_run
from citewatch.schemas.days import refuse_future_day
from citewatch.schemas.drift import DriftReport, Rechecked, RecheckResult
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
    settings_json: SecretStr | None = None,
) -> RecheckResult:
    """Fetches again the citations that are due.

    Args:
        everything: Fetch every citation, due or not, and those of archive-only samples too.
        budget: The most URLs to re-check on this day, earlier rounds included. The default is no limit.
        day: Decides what is due. The default is today, in UTC.
        store: The store, in place of the configured one.
        config: The settings file. The default is citewatch.toml.
        settings_json: Whole settings, in place of the file and the environment. Prefect does not store them.
    """
    limit = {} if budget is None else {"budget_urls": budget}
    with start_run(config, settings_json, day, store=store, recheck=limit) as run:
        refuse_future_day(run.day)
        rechecked = fetch_again(run, budget, everything)
        result = RecheckResult(rechecked=rechecked, drift=work_out_drift(run), dashboard=republish(run))
    leave_summary("recheck", "\n\n".join([*round_lines(rechecked), *drift_lines(result.drift)]))
    return result


@stage("Fetch again what is due on {run.day}", tag="collect")
def fetch_again(run: Run, budget: int | None, everything: bool) -> Rechecked:
    store = Store.existing(run.settings.store)
    rechecked = recheck_due(store, run.settings, run.day, budget=budget, everything=everything)
    if rechecked.busy:
        raise BusyError(store.folder, "recheck")
    if everything:  # archive-only samples were fetched too
        remember_figures(store)
    return rechecked


@stage("Work out the drift", tag="analyse", retry=True)
def work_out_drift(run: Run) -> DriftReport:
    return drift_report(run.store, run.settings)


@stage("Publish the dashboard", tag="publish", retry=True)
def republish(run: Run) -> str:
    return publish_dashboard(run.store, run.settings)
