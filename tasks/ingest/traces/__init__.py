"""One module a kind of trace. Each finds the spans that hold a model's output, which is then read like any other."""

from citewatch.tasks.ingest.traces import langfuse, opentelemetry
from citewatch.tasks.ingest.traces.span import TraceSpan
from citewatch.tasks.ingest.values import Object


def spans_of(value: Object) -> list[TraceSpan] | None:
    """None if the value is no trace and no part of one."""
    for tracer in (langfuse, opentelemetry):
        spans: list[TraceSpan] | None = tracer.spans_of(value)
        if spans is not None:
            return spans
    return None
