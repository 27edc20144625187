"""OpenTelemetry as OTLP JSON, or as Jaeger and the SDKs write it: the GenAI conventions, and those of frameworks."""

import re

from citewatch.tasks.ingest.limits import MAX_NESTING, TOO_DEEP, UnreadableRowError
from citewatch.tasks.ingest.traces.span import TraceSpan, decoded
from citewatch.tasks.ingest.values import Object, first, mapping, mappings, text, unpacked

_OUTPUT = re.compile(
    r"gen_ai\.output\.messages | gen_ai\.completion(\.\d+\.content)? | (gen_)?ai\.response\.text"
    r"| llm\.output_messages\.\d+\.message\.(content|contents\.\d+\.message_content\.text)",
    re.VERBOSE,
)
_MODELS = (
    *("gen_ai.response.model", "gen_ai.request.model", "llm.model_name"),
    *("langfuse.observation.model.name", "ai.response.model", "ai.model.id"),
)
_LEVELS = (
    ("resourceSpans", "resource_spans", "resourceLogs", "resource_logs"),
    ("scopeSpans", "scope_spans", "scopeLogs", "scope_logs", "instrumentationLibrarySpans"),
    ("spans", "logRecords", "log_records"),
)


def spans_of(value: Object) -> list[TraceSpan] | None:
    for depth, keys in enumerate(_LEVELS[:2]):
        if not value.keys().isdisjoint(keys):
            items = [value]
            for level in _LEVELS[depth:]:
                items = [inner for item in items for inner in mappings(first(item, *level))]
            return [span for item in items for span in _of_span(item)]
    if "spanID" in value and "operationName" in value:  # Jaeger's
        return _of_span(value | {"traceId": value.get("traceID"), "attributes": value.get("tags")})
    is_span = first(value, "spanId", "span_id") or "span_id" in mapping(value.get("context"))
    if is_span and "attributes" in value and ("kind" in value or _is_gen_ai(value)):
        return _of_span(value)
    return None


def _is_gen_ai(span: Object) -> bool:
    return any(key.startswith("gen_ai.") for key in _attributes(span))


def _of_span(span: Object) -> list[TraceSpan]:
    attributes = _attributes(span)
    kind = attributes.get("openinference.span.kind")
    if attributes.get("gen_ai.operation.name") in ("execute_tool", "retrieval") or kind in ("TOOL", "RETRIEVER"):
        return []
    outputs = [attributes.get("output.value")] if kind in ("LLM", "AGENT") else []
    if attributes.get("langfuse.observation.type") in ("generation", "agent"):
        outputs.append(decoded(attributes.get("langfuse.observation.output")))
    if candidate := mapping(unpacked(attributes.get("gcp.vertex.agent.llm_response"))):  # Google's ADK
        outputs.append({"candidates": [candidate]})
    for holder in (span, *mappings(span.get("events"))):
        own = _attributes(holder)
        outputs += [output for key, output in own.items() if _OUTPUT.fullmatch(key)]
        if "gen_ai.choice" in (first(holder, "eventName", "event_name", "name"), own.get("event.name")):
            choice = mapping(_plain(holder.get("body"))) or own
            outputs.append(first(choice, "message", "content", "message.content"))
    fields = attributes | {
        "model": first(attributes, *_MODELS),
        "provider": first(attributes, "gen_ai.provider.name", "gen_ai.system", "llm.provider"),
    }
    trace_id = first(span, "traceId", "trace_id") or mapping(span.get("context")).get("trace_id")
    times = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "timeUnixNano", "timestamp")
    time = first(span, *times, "observedTimeUnixNano")
    if not outputs and (body := _plain(span.get("body"))) and not _is_gen_ai(span):  # an application's own log line
        return [TraceSpan(trace_id, time, body, fields, is_answer=False)]
    return [TraceSpan(trace_id, time, output, fields) for output in outputs if output]


def _attributes(holder: Object) -> Object:
    attributes = holder.get("attributes")
    return attributes if isinstance(attributes, dict) else _pairs(attributes, 0)


def _pairs(pairs: object, depth: int) -> Object:
    return {text(pair.get("key")): _plain(pair.get("value"), depth + 1) for pair in mappings(pairs)}


def _plain(value: object, depth: int = 0) -> object:
    """An OTLP `AnyValue` as plain JSON."""
    if depth > MAX_NESTING:
        raise UnreadableRowError(TOO_DEEP)
    if not isinstance(value, dict) or len(value) != 1:
        return value
    [(kind, inner)] = value.items()
    if kind in ("arrayValue", "array_value"):
        return [_plain(item, depth + 1) for item in mappings(mapping(inner).get("values"))]
    if kind in ("kvlistValue", "kvlist_value"):
        return _pairs(mapping(inner).get("values"), depth)
    return inner if str(kind).lower().endswith("value") else value
