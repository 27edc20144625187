"""What a nightly run leaves for those who watch it: a Prefect artifact, Prefect events and Prometheus metrics."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from urllib.parse import quote

from prefect.events import emit_event
from prefect.runtime import flow_run

from citewatch.flows.runs import Run, leave_summary, stage
from citewatch.schemas.alerts import Alert
from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.progress import log
from citewatch.schemas.results import RunResult
from citewatch.schemas.secret_urls import mask_secrets
from citewatch.schemas.wording import counted, rate_in_words, standing_in_words
from citewatch.tasks.alerts.delivery import undelivered_count
from citewatch.tasks.alerts.night import alert_failure
from citewatch.tasks.publish.dashboard import post_alerts
from citewatch.tasks.publish.metrics import write_metrics
from citewatch.warehouse.locks import BusyError


@contextmanager
def reporting_failure(run: Run) -> Iterator[None]:
    try:
        yield
    except BusyError:  # another nightly run is at work, so nothing is wrong with the night
        raise
    except Exception as error:
        try:
            show_alerts(run, alert_failure(run.settings, run.day, cause_of(error)))
        except Exception as second:  # whatever broke the run may break the dashboard too
            log.warning("The dashboard could not be made to show the failure: %s", second)
        with suppress(CitewatchError):
            write_metrics(run.store, run.settings, None)
        raise


def cause_of(error: Exception) -> str:
    """Only our own messages are known to hold nothing private."""
    return str(error) if isinstance(error, CitewatchError) else f"It crashed with {type(error).__name__}."


@stage("Write the metrics and the summary", tag="publish", retry=True)
def leave_record(run: Run, result: RunResult) -> None:
    write_metrics(run.store, run.settings, result, undelivered=undelivered_count(run.store, run.settings))
    leave_summary("nightly", "\n".join(_summary_lines(result)))


def show_alerts(run: Run, alerts: list[Alert]) -> None:
    """Emits each as a Prefect event, and brings the dashboard's list of open alerts up to date."""
    for alert in alerts if flow_run.id else []:
        key = quote(alert.key, safe=":=")  # it may hold a label from a log, and an automation may post it
        emit_event(
            "citewatch.alert", {"prefect.resource.id": f"citewatch.alert.{key}"}, payload=asdict(alert) | {"key": key}
        )
    if alerts and run.store.snapshot().number:
        post_alerts(run.store, run.settings)


def problems_of(result: RunResult) -> Iterator[str]:
    yield from (f"The quality gate stopped publication: {check.message}" for check in result.stopped_by)
    if result.damaged_files:
        yield f"The store has {counted(len(result.damaged_files), 'lost or damaged file')}."
    if result.unfetched_urls:
        yield f"Our own network was down for {counted(result.unfetched_urls, 'page')}."
    yield from result.step_failures


def _summary_lines(result: RunResult) -> Iterator[str]:
    yield f"# Night of {result.day}\n"
    yield f"Its newest sample has {counted(result.citations, 'citation')}, sha256 `{result.sample_sha256}`.\n"
    yield from (re.sub(r"([^\w\s])", r"\\\1", mask_secrets(problem)) + "\n" for problem in problems_of(result))
    if night := result.night:
        yield f"- Not on the page: {rate_in_words(night.not_on_page_rate)}"
        yield f"- Standing: `{night.standing}`"
        yield from (f"- {standing_in_words(*each, result.threshold)}" for each in night.standings.items())
        yield f"- Dead links: {rate_in_words(night.dead_link_rate)}"
        yield f"- Unreadable, and in no rate above: {rate_in_words(night.headline.unreadable)}\n"
        yield from ("| outcome | citations |", "|---|--:|")
        yield from (f"| `{outcome}` | {count:,} |" for outcome, count in night.outcomes.items())
