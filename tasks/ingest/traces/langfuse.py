"""Langfuse: a downloaded trace, the API's traces and observations, exports of either, and ingestion events."""

from citewatch.tasks.ingest.traces.span import TraceSpan, decoded
from citewatch.tasks.ingest.values import Object, first, mapping, mappings, text

_MAY_HOLD_ANSWERS = frozenset({"GENERATION", "SPAN", "AGENT", "CHAIN"})
_OBSERVATIONS = _MAY_HOLD_ANSWERS | {"TOOL", "RETRIEVER", "EVENT", "EMBEDDING", "EVALUATOR", "GUARDRAIL"}
_TRACE_KEYS = frozenset({"htmlPath", "html_path", "bookmarked", "observations"})


def spans_of(value: Object) -> list[TraceSpan] | None:
    kind, _, action = text(value.get("type")).upper().partition("-")
    if action in ("CREATE", "UPDATE") and (body := mapping(value.get("body"))):
        body = {"timestamp": value.get("timestamp"), "type": kind} | body
        return _of_trace(body) if kind == "TRACE" else _of_observation(body)
    if kind in _OBSERVATIONS and first(value, "traceId", "trace_id") and "attributes" not in value:
        return _of_observation(value)
    if "observations" in value and (trace := mapping(value.get("trace"))):
        return _of_trace(trace | {"observations": value["observations"] or trace.get("observations")})
    is_trace = _TRACE_KEYS & value.keys() or ("tags" in value and "release" in value)
    if is_trace and "id" in value and ("output" in value or mappings(value.get("observations"))):
        return _of_trace(value)
    return None


def _of_trace(trace: Object) -> list[TraceSpan]:
    spans = [TraceSpan(trace.get("id"), trace.get("timestamp"), trace.get("output"), trace)]
    for observation in mappings(trace.get("observations")):
        spans += _of_observation({"traceId": trace.get("id"), "timestamp": trace.get("timestamp")} | observation)
    return spans


def _of_observation(observation: Object) -> list[TraceSpan]:
    kind = text(observation.get("type")).upper()
    if kind not in _MAY_HOLD_ANSWERS:
        return []
    model = first(observation, "model", "providedModelName", "provided_model_name")
    return [
        TraceSpan(
            trace_id=first(observation, "traceId", "trace_id"),
            time=first(observation, "startTime", "start_time", "timestamp"),
            output=decoded(observation.get("output")),
            fields=observation | {"model": model},
            is_answer=kind in ("GENERATION", "AGENT"),  # Tools are often logged as plain spans.
        )
    ]
