import json
from datetime import UTC, datetime

import pytest

from tests.support import provider_logs as logs
from tests.support.logs import OTHER_QUOTE, QUOTE, A, B, C, json_lines, pairs, read, rejects, rows

ANSWER = f'The guide says "{QUOTE}" ([tides]({A})).'
SEARCH_RESULTS = json.dumps([{"url": C, "snippet": OTHER_QUOTE}])
START = "2026-03-14T09:30:00Z"
START_NS = "1773480600000000000"


def observation(kind, output):
    return {"id": kind, "traceId": "t1", "type": kind, "startTime": START, "input": f"Read {C}", "output": output}


OBSERVATIONS = [
    observation("SPAN", SEARCH_RESULTS),
    observation("SPAN", f"Found {C}"),
    observation("TOOL", {"sources": [{"url": C}]}),
    observation("GENERATION", json.dumps(logs.chat(ANSWER))),
    observation("GENERATION", {"role": "assistant", "content": ANSWER}),
    observation("GENERATION", ANSWER),
]
TRACE = {"id": "t1", "timestamp": START, "output": json.dumps(json.dumps({"content": ANSWER})), "htmlPath": "/t1"}


def otlp_attributes(attributes):
    return [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]


def otlp(attributes, **members):
    span = {"traceId": "t1", "spanId": "s1", "startTimeUnixNano": START_NS}
    model = {"gen_ai.response.model": "gpt-x", "gen_ai.input.messages": json.dumps([{"role": "user", "content": C}])}
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.completion": SEARCH_RESULTS, "url.full": C}
    spans = [span | {"attributes": otlp_attributes(model | attributes), **members}] * 2
    return {"resourceSpans": [{"scopeSpans": [{"spans": [*spans, span | {"attributes": otlp_attributes(tool)}]}]}]}


MESSAGES = json.dumps([{"role": "assistant", "parts": [{"type": "text", "content": ANSWER}]}])
CHOICE = {
    "traceId": "t1",
    "timeUnixNano": START_NS,
    "eventName": "gen_ai.choice",
    "attributes": otlp_attributes({"gen_ai.request.model": "gpt-x"}),
    "body": {"kvlistValue": {"values": otlp_attributes({"content": ANSWER})}},
}
JAEGER_SPAN = {
    "traceID": "t1",
    "spanID": "s1",
    "operationName": "chat",
    "references": [{"refType": "CHILD_OF", "spanID": "s0"}],
    "startTime": int(START_NS) // 1000,
    "tags": [{"key": "gen_ai.output.messages", "value": MESSAGES}, {"key": "gen_ai.request.model", "value": "gpt-x"}],
}
EARLIER_ANSWER, AI_MESSAGE = ({"type": "ai", "content": content} for content in (f"See {C}", ANSWER))
SERIALISED = {"lc": 1, "type": "constructor", "id": ["langchain_core", "AIMessage"], "kwargs": {"content": ANSWER}}


def run(kind, outputs):
    extra = {"metadata": {"ls_model_name": "gpt-x"}}
    return {"run_type": kind, "trace_id": "t1", "start_time": START, "extra": extra, "outputs": outputs}


TRACES = {
    "langfuse download": json.dumps({"trace": TRACE, "observations": OBSERVATIONS}, indent=2),
    "langfuse api": json_lines(TRACE | {"observations": OBSERVATIONS}),
    "langfuse page": json.dumps({"data": OBSERVATIONS, "meta": {"page": 1}}, indent=2),
    "langfuse export": json_lines(*OBSERVATIONS, TRACE),
    "langfuse ingestion": json_lines({"batch": [{"type": "generation-create", "body": OBSERVATIONS[3]}]}),
    "langfuse v2 rows": json_lines(
        {"data": [observation("GENERATION", json.dumps(ANSWER)) | {"providedModelName": "gpt-x"}], "meta": {}}
    ),
    "langsmith": json_lines(
        run("chain", {"messages": [EARLIER_ANSWER, {"type": "human", "content": "So?"}, AI_MESSAGE]})
        | {"child_runs": [run("tool", {"sources": [C]}), run("llm", {"generations": [[{"message": SERIALISED}]]})]}
    ),
    "otlp messages": json.dumps(otlp({"gen_ai.output.messages": MESSAGES}), indent=2),
    "otlp completion": json_lines(otlp({"gen_ai.completion.0.content": ANSWER})),
    "otlp event": json_lines(otlp({}, events=[{"attributes": otlp_attributes({"gen_ai.completion": ANSWER})}])),
    "otlp log": json_lines({"resourceLogs": [{"scopeLogs": [{"logRecords": [CHOICE]}]}]}),
    "openinference": json_lines(otlp({"openinference.span.kind": "LLM", "output.value": ANSWER})),
    "langfuse over otlp": json_lines(
        otlp({"langfuse.observation.type": "generation", "langfuse.observation.output": ANSWER})
    ),
    "google adk": json_lines(
        otlp({"gcp.vertex.agent.llm_response": json.dumps({"content": {"parts": [{"text": ANSWER}]}})})
    ),
    "jaeger": json.dumps({"data": [{"traceID": "t1", "spans": [JAEGER_SPAN]}], "errors": None}, indent=2),
    "console exporter": 2
    * json.dumps(
        {
            "context": {"trace_id": "t1", "span_id": "s1"},
            "start_time": START,
            "attributes": {"gen_ai.output.messages": MESSAGES, "gen_ai.request.model": "gpt-x"},
        },
        indent=4,
    ),
}


@pytest.mark.parametrize("name", TRACES)
@pytest.mark.parametrize(("quotes_in_answers", "quote"), [(False, None), (True, QUOTE)])
def test_trace_gives_its_answers_citations_once_and_no_search_result(tmp_path, name, quotes_in_answers, quote):
    items = read(tmp_path, TRACES[name], quotes_in_answers=quotes_in_answers)
    [row] = rows(items)
    assert (row.url, row.quote, row.ref, row.labels["model"]) == (A, quote, "t1", "gpt-x")
    assert row.cited_at == datetime(2026, 3, 14, 9, 30, tzinfo=UTC)
    assert rejects(items) == []


def test_applications_own_row_is_found_in_an_otlp_log(tmp_path):
    bodies = [json.dumps({"url": A, "quote": QUOTE}), f"GET {C}", SEARCH_RESULTS]
    records = [{"timeUnixNano": START_NS, "body": {"stringValue": body}} for body in bodies]
    items = read(tmp_path, json_lines({"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}))
    assert pairs(items) == [(A, QUOTE)]


@pytest.mark.parametrize("output", [logs.ANTHROPIC, logs.ANTHROPIC["content"], logs.LITELLM["choices"][0]["message"]])
def test_providers_own_citations_are_found_inside_a_trace(tmp_path, output):
    items = read(tmp_path, json_lines(observation("GENERATION", json.dumps(output)), observation("AGENT", output)))
    assert pairs(items) == [(A, QUOTE), (B, OTHER_QUOTE)]
