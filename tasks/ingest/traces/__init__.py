"""One module a kind of trace. Each finds the spans that hold a model's output, which is then read like any other."""

from citewatch.tasks.ingest.traces import langfuse, langsmith, opentelemetry
from citewatch.tasks.ingest.traces.span import TraceSpan
from citewatch.tasks.ingest.values import Object

_TRACERS = {
    "Langfuse traces": langfuse.spans_of,
    "LangSmith runs": langsmith.spans_of,
    "OpenTelemetry spans": opentelemetry.spans_of,
}


def trace_in(value: Object) -> tuple[str, list[TraceSpan]] | None:
    """The kind of trace and its spans. None if the value is no trace and no part of one."""
    for title, spans_of in _TRACERS.items():
        if (spans := spans_of(value)) is not None:
            return title, spans
    return None
