"""What a nightly run leaves for those who watch it: a Prefect artifact, Prefect events and Prometheus metrics."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import date
from urllib.parse import quote

from prefect.artifacts import create_markdown_artifact
from prefect.events import emit_event

from citewatch.flows.stores import store_of_run
from citewatch.schemas.alerts import Alert
from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.results import RunResult
from citewatch.schemas.settings import Settings
from citewatch.schemas.wording import counted, rate_in_words
from citewatch.tasks.alerts.delivery import undelivered_count
from citewatch.tasks.alerts.night import alert_failure
from citewatch.tasks.publish.dashboard import post_alerts
from citewatch.tasks.publish.metrics import write_metrics
from citewatch.warehouse.locks import BusyError


class UnfinishedRunError(CitewatchError):
    """Makes Prefect show as failed a run that has reported its own trouble. The caller still gets the result."""

    def __init__(self, result: RunResult) -> None:
        super().__init__(" ".join(_troubles(result)))
        self.result = result


@contextmanager
def reporting_failure(settings: Settings, day: date) -> Iterator[None]:
    try:
        yield
    except BusyError:  # the other run is at work, so nothing is wrong with the night
        raise
    except Exception as error:
        # Only our own messages are known to hold nothing private.
        cause = str(error) if isinstance(error, CitewatchError) else f"It crashed with {type(error).__name__}."
        with suppress(CitewatchError):
            alerts = alert_failure(settings, day, cause)
            emit_events(alerts)
            if alerts and store_of_run(settings).snapshot().number:
                post_alerts(store_of_run(settings), settings)
        with suppress(CitewatchError):
            write_metrics(store_of_run(settings), settings, None)
        raise


def leave_record(settings: Settings, result: RunResult) -> None:
    store = store_of_run(settings)
    write_metrics(store, settings, result, undelivered=undelivered_count(store, settings))
    create_markdown_artifact("\n".join(_artifact_lines(result)), key="citewatch-nightly")


def emit_events(alerts: list[Alert]) -> None:
    for alert in alerts:
        key = quote(alert.key, safe=":=")  # it may hold a label from a log, and an automation may post it
        emit_event(
            "citewatch.alert", {"prefect.resource.id": f"citewatch.alert.{key}"}, payload=asdict(alert) | {"key": key}
        )


def _troubles(result: RunResult) -> Iterator[str]:
    yield from (f"The quality gate stopped publication: {check.message}" for check in result.stopped_by)
    yield from (f"The source {down.source} is down: {down.cause}" for down in result.sources_down)
    if result.unfetched_urls:
        yield f"Our own network was down for {counted(result.unfetched_urls, 'page')}."


def _artifact_lines(result: RunResult) -> Iterator[str]:
    yield f"# Sample of {result.day}\n"
    yield f"{counted(result.citations, 'citation')}, sha256 `{result.sample_sha256}`.\n"
    yield from (re.sub(r"([^\w\s])", r"\\\1", trouble) + "\n" for trouble in _troubles(result))
    if result.is_published:
        yield f"- Not on the page: {rate_in_words(result.not_on_page_rate)}"
        yield f"- Against the threshold of {result.threshold:.1%}: `{result.standing}`"
        yield f"- Unreadable, and in no rate above: {rate_in_words(result.headline.unreadable)}\n"
        yield from ("| outcome | citations |", "|---|--:|")
        yield from (f"| `{outcome}` | {count:,} |" for outcome, count in result.outcomes.items())
