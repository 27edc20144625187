"""The stage of a night that writes results back to Langfuse."""

from dataclasses import replace

from citewatch.flows.records import cause_of, show_alerts
from citewatch.flows.runs import Run, stage
from citewatch.schemas.results import RunResult
from citewatch.tasks.alerts.night import alert_scores


def write_scores(run: Run, result: RunResult) -> RunResult:
    """The night is published by now. What cannot be sent raises an alert, and is still owed on the next night."""
    cause = None
    try:
        if any(source.write_scores for source in run.settings.sources):
            _write(run)
    except Exception as error:
        cause = cause_of(error)
    alerts = alert_scores(run.store, run.settings, run.day, cause)
    show_alerts(run, alerts)
    return replace(result, alerts=result.alerts + alerts, scores_failed=cause)


@stage("Write the scores back to Langfuse", tag="publish")  # no retry: each request has its own
def _write(run: Run) -> None:
    from citewatch.tasks.publish import langfuse_scores

    langfuse_scores.write_scores(run.store, run.settings, run.day)
