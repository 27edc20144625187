import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.ingest.rows import RowReader
from tests.support import provider_logs as logs
from tests.support.logs import CLAIM, OTHER_QUOTE, QUOTE, A, B, C, hints, json_lines, pairs, read, rejects, rows, sse

FROM_ANTHROPIC = [(A, QUOTE, "quote", "false"), (B, OTHER_QUOTE, "quote", "true")]
FROM_RESPONSES = [(logs.TAGGED_A, None, "link", "true"), (B, None, "link", "false")]
LINK = [(A, None, "link", None)]
LINKS = [*LINK, (B, None, "link", None)]
SNIPPET = [(A, QUOTE, "snippet", None)]

# name: the log, its provider and ref, and each row's URL, quote, kind and `opened`
WHOLE = {
    "anthropic": (logs.ANTHROPIC, "anthropic", "msg_1", FROM_ANTHROPIC),
    "responses": (logs.RESPONSES, "openai", "resp_1", FROM_RESPONSES),
    "chat": (logs.CHAT, "openai", "chatcmpl-1", LINKS),
    "openrouter": (logs.OPENROUTER, "openrouter", "gen-1", SNIPPET),
    "perplexity": (logs.PERPLEXITY, "perplexity", "chatcmpl-1", [LINKS[1], *SNIPPET]),
    "perplexity agent": (logs.PERPLEXITY_AGENT, "perplexity", "resp_1", [(A, QUOTE, "snippet", "true")]),
    "litellm": (logs.LITELLM, "anthropic", "chatcmpl-1", FROM_ANTHROPIC),
    "litellm perplexity": (logs.LITELLM_PERPLEXITY, "perplexity", "chatcmpl-1", [LINKS[1], *SNIPPET]),
    "perplexity search": (logs.PERPLEXITY_SEARCH, "perplexity", "p1", SNIPPET),
    "gemini": (logs.GEMINI, "gemini", "g1", LINKS),
    "gemini sdk": (logs.GEMINI_SDK, "gemini", "g1", [(A, None, "link", "true")]),
    "gemini interaction": (logs.INTERACTION, "gemini", "i1", LINK),
    "cohere": (logs.COHERE, "cohere", "c1", LINKS),
    "cohere v1": (logs.COHERE_V1, "cohere", "c1", LINK),
    "tavily": (logs.TAVILY, "tavily", "t1", SNIPPET),
    "exa": (logs.EXA, "exa", "e1", SNIPPET),
}
STREAMS = {
    "anthropic": (logs.ANTHROPIC_STREAM, *WHOLE["anthropic"][1:]),
    "responses": (logs.RESPONSES_STREAM, *WHOLE["responses"][1:]),
    "chat": (logs.CHAT_STREAM, *WHOLE["chat"][1:]),
    "perplexity": (logs.PERPLEXITY_STREAM, *WHOLE["perplexity"][1:]),
    "litellm": (logs.LITELLM_STREAM, "anthropic", "chatcmpl-1", [(A, QUOTE, "quote", None)]),
    "gemini": (logs.GEMINI_STREAM, *WHOLE["gemini"][1:]),
    "gemini interaction": (logs.INTERACTION_STREAM, *WHOLE["gemini interaction"][1:]),
    "cohere": (logs.COHERE_STREAM, *WHOLE["cohere"][1:]),
}
EARLIER_TURN = {"role": "assistant", "content": f"See {C}"}
WRAPPINGS = {
    "line": json_lines,
    "indented": lambda value: json.dumps(value, indent=2),
    "array": lambda value: json.dumps([value]),
    "log line": lambda value: json_lines(
        {"url": "https://api.example/v1", "request": {"messages": [EARLIER_TURN]}, "response": value}
    ),
    "string in a log line": lambda value: json_lines({"level": "info", "body": json.dumps(value)}),
    "after a logger's prefix": lambda value: f"2026-03-14 09:30:00,123 INFO app: {json.dumps(value)}\n",
    "after words in a log line": lambda value: json_lines({"message": f"model replied: {json.dumps(value)}"}),
    "anthropic batch": lambda value: json_lines(
        {"custom_id": "1", "result": {"type": "errored", "error": {}}},
        {"custom_id": "2", "result": {"type": "succeeded", "message": value}},
    ),
    "openai batch": lambda value: json_lines({"custom_id": "1", "response": {"status_code": 200, "body": value}}),
    "litellm payload": lambda value: json_lines({"id": "x", "messages": [EARLIER_TURN], "response": value}),
    "csv cell": lambda value: 'id,response\n7,"{}"\n'.format(json.dumps(value).replace('"', '""')),
}
STREAM_WRAPPINGS = {
    "lines": lambda events: json_lines(*events),
    "array": lambda events: json.dumps(events, indent=1),
    "array on a line": lambda events: json_lines(events, []),
    "sse": lambda events: f": hello\n\n{sse(events)}data: [DONE]\n\n",
    "sse without empty lines": lambda events: "".join(f"data:{json.dumps(event)}\n" for event in events),
    "sse in a log line": lambda events: json_lines({"response": sse(events)}),
    "list in a log line": lambda events: json_lines({"chunks": events}),
    "each in a log line": lambda events: json_lines(*({"id": n, "event": event} for n, event in enumerate(events))),
}


def check(items, provider, ref, expected):
    assert [(row.url, row.quote, row.kind, row.labels.get("opened")) for row in rows(items)] == expected
    assert {(row.labels["provider"], row.ref) for row in rows(items)} == {(provider, ref)}
    assert rejects(items) == []


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("name", WHOLE)
def test_response_gives_its_citations_and_never_the_models_words(tmp_path, name, wrapping):
    value, *expected = WHOLE[name]
    check(read(tmp_path, WRAPPINGS[wrapping](value), quotes_in_answers=True), *expected)


@pytest.mark.parametrize("wrapping", STREAM_WRAPPINGS)
@pytest.mark.parametrize("name", STREAMS)
def test_stream_gives_each_citation_once(tmp_path, name, wrapping):
    events, *expected = STREAMS[name]
    check(read(tmp_path, STREAM_WRAPPINGS[wrapping](events)), *expected)


def test_interleaved_streams_are_told_apart_by_their_request(tmp_path):
    second = json.loads(json.dumps(logs.ANTHROPIC_STREAM).replace("msg_1", "msg_2").replace(B, C))
    lines = [
        {"request_id": request, "event": event}
        for pair in zip(logs.ANTHROPIC_STREAM, second, strict=True)
        for request, event in zip("xy", pair, strict=True)
    ]
    found = [(row.ref, row.url) for row in rows(read(tmp_path, json_lines(*lines)))]
    assert found == [("msg_1", A), ("msg_1", B), ("msg_2", A), ("msg_2", C)]


def test_stream_that_is_cut_off_keeps_its_citations(tmp_path):
    assert len(rows(read(tmp_path, json_lines(*logs.RESPONSES_STREAM[:4], *logs.RESPONSES_STREAM[:3])))) == 3


def test_stream_that_starts_inside_an_event_keeps_its_citations(tmp_path):
    items = read(tmp_path, sse(logs.ANTHROPIC_STREAM)[40:])
    assert (pairs(items), rejects(items)) == ([(A, QUOTE), (B, OTHER_QUOTE)], [(1, "not a server-sent event")])


@pytest.mark.parametrize(("model", "quote"), [("claude-x", QUOTE), ("gemini-x", None)])
def test_langchains_cited_text_is_a_quote_only_from_anthropic(tmp_path, model, quote):
    block = {"type": "text", "text": CLAIM, "annotations": [{"type": "citation", "url": A, "cited_text": QUOTE}]}
    message = {"type": "ai", "content": [block], "response_metadata": {"model_name": model}}
    assert pairs(read(tmp_path, json_lines(message))) == [(A, quote)]


def test_response_takes_its_time_and_labels_from_the_line_around_it(tmp_path):
    line = {"ts": "2026-05-01T10:00:00+02:00", "meta": {"plan": "pro"}, "user": "u1", "response": logs.ANTHROPIC}
    row = rows(read(tmp_path, json_lines(line), labels=["meta.plan"]))[0]
    assert row.cited_at == datetime(2026, 5, 1, 8, tzinfo=UTC)
    assert row.labels == {"model": "claude-x", "provider": "anthropic", "opened": "false", "meta.plan": "pro"}


def test_opened_is_unknown_after_a_page_that_the_log_does_not_name(tmp_path):
    unnamed = {"type": "web_search_call", "action": {"type": "open_page", "url": None}}
    found = rows(read(tmp_path, json_lines(logs.RESPONSES | {"output": [unnamed, *logs.OUTPUT]})))
    assert [row.labels.get("opened") for row in found] == ["true", None]


def test_quote_from_an_uploaded_document_is_not_laid_on_a_fetched_page(tmp_path):
    uploaded = {"type": "char_location", "document_index": 0, "document_title": None, "cited_text": CLAIM}
    block = {
        "type": "text",
        "text": "So.",
        "citations": [uploaded, logs.ANTHROPIC_CITATIONS[1] | {"document_index": 1}],
    }
    items = read(tmp_path, json_lines(logs.ANTHROPIC | {"content": [*logs.ANTHROPIC_TOOL_RESULTS, block]}))
    assert pairs(items) == [(B, OTHER_QUOTE)]
    assert rejects(items) == [(1, "it cites a document that has no URL")]


def test_response_that_cites_nothing_is_no_reject(tmp_path):
    assert rejects(read(tmp_path, json_lines(logs.chat(), logs.CHAT))) == []
    with pytest.raises(BadInputError, match="no citation"):
        read(tmp_path, json_lines(logs.chat()))


SAYS = f"Voilà: “{OTHER_QUOTE}.”"
QUOTING = {
    "link": logs.chat(f"{SAYS} ([b.example]({B}))"),
    "numbered source": logs.chat(f"{SAYS}[2]", citations=[A, B]),
    "annotation": logs.chat(SAYS, message={"annotations": [{"url_citation": {"url": B, "end_index": len(SAYS)}}]}),
    "grounding support": logs.gemini(SAYS),
    "byte offset": logs.INTERACTION
    | {"steps": [{"type": "text", "text": SAYS, "annotations": [{"url": B, "end_index": len(SAYS.encode())}]}]}
    | {"status": "completed"},
    "list beside an answer": {"answer": f"{SAYS} [2]", "citations": [A, B]},
}


@pytest.mark.parametrize("name", QUOTING)
def test_quotations_in_a_response_are_read_on_request(tmp_path, name):
    items = read(tmp_path, json_lines(QUOTING[name]))
    assert (B, None) in pairs(items)
    assert {row.quote for row in rows(items)} == {None}
    assert "--quotes-in-answers" in hints(items)

    items = read(tmp_path, json_lines(QUOTING[name]), quotes_in_answers=True)
    assert [pair for pair in pairs(items) if pair[0] == B] == [(B, f"{OTHER_QUOTE}.")]
    assert hints(items) == ""


JUNK = st.sampled_from([None, 0, -1, 1.5, True, "", "x", [], [None], [[1]], {}, {"type": []}, [{"type": {}}]])


def damaged(value, data):
    if isinstance(value, dict | list) and value and data.draw(st.integers(0, 4)):
        copy = value.copy()
        key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        copy[key] = damaged(value[key], data)
        return copy
    return data.draw(JUNK)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from([case[0] for case in (*WHOLE.values(), *STREAMS.values())]), st.data())
def test_response_with_a_value_of_the_wrong_type_is_read_or_rejected(value, data):
    items = RowReader("log", LogSettings(quotes_in_answers=True)).read([(1, damaged(value, data))])
    assert all(row.url and row.quote != CLAIM for row in rows(items))
