import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.log_rows import Recognised
from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.ingest.rows import RowReader
from tests.support import provider_logs as logs
from tests.support.logs import CLAIM, OTHER_QUOTE, QUOTE, A, B, C, hints, json_lines, pairs, read, rejects, rows, sse

FROM_ANTHROPIC = [(A, QUOTE, "quote", "false"), (B, OTHER_QUOTE, "quote", "true")]
FROM_RESPONSES = [(logs.TAGGED_A, None, "link", "true"), (B, None, "link", "false")]
LINK = [(A, None, "link", None)]
LINKS = [*LINK, (B, None, "link", None)]
SNIPPET = [(A, QUOTE, "snippet", None)]
SEARCHED_QUOTE = [(A, QUOTE, "quote", "false")]

# name: the log, its provider and ref, and each row's URL, quote, kind and `opened`
WHOLE = {
    "anthropic": (logs.ANTHROPIC, "anthropic", "msg_1", FROM_ANTHROPIC),
    "responses": (logs.RESPONSES, "openai", "resp_1", FROM_RESPONSES),
    "chat": (logs.CHAT, "openai", "chatcmpl-1", LINKS),
    "openrouter": (logs.OPENROUTER, "openrouter", "gen-1", SNIPPET),
    "perplexity": (logs.PERPLEXITY, "perplexity", "chatcmpl-1", [*SNIPPET, LINKS[1]]),
    "perplexity agent": (logs.PERPLEXITY_AGENT, "perplexity", "resp_1", [(A, QUOTE, "snippet", "true")]),
    "litellm": (logs.LITELLM, "anthropic", "chatcmpl-1", FROM_ANTHROPIC),
    "litellm perplexity": (logs.LITELLM_PERPLEXITY, "perplexity", "chatcmpl-1", [*SNIPPET, LINKS[1]]),
    "perplexity search": (logs.PERPLEXITY_SEARCH, "perplexity", "p1", SNIPPET),
    "gemini": (logs.GEMINI, "gemini", "g1", LINKS),
    "gemini sdk": (logs.GEMINI_SDK, "gemini", "g1", [(A, None, "link", "true")]),
    "gemini interaction": (logs.INTERACTION, "gemini", "i1", LINK),
    "cohere": (logs.COHERE, "cohere", "c1", LINKS),
    "cohere v1": (logs.COHERE_V1, "cohere", "c1", LINK),
    "tavily": (logs.TAVILY, "tavily", "t1", SNIPPET),
    "exa": (logs.EXA, "exa", "e1", SNIPPET),
    "xai": (logs.RESPONSES | {"model": "grok-4"}, "xai", "resp_1", FROM_RESPONSES),
    "deepseek": (logs.RESPONSES | {"model": "deepseek-chat"}, "deepseek", "resp_1", FROM_RESPONSES),
    "openrouter perplexity": (logs.OPENROUTER_PERPLEXITY, "openrouter", "gen-1", LINKS),
    "bedrock": (logs.BEDROCK, "bedrock", None, [(A, QUOTE, "quote", None), LINKS[1]]),
    "knowledge base": (logs.KNOWLEDGE, "bedrock", None, [*LINK, (logs.S3_URL, None, "link", None)]),
    "bedrock agent": (logs.KNOWLEDGE_AGENT, "bedrock", None, [*LINK, (logs.S3_URL, None, "link", None)]),
    "azure": (logs.AZURE, "azure", "chatcmpl-1", [*LINK, ("moon.pdf", None, "link", None)]),
    "mistral": (logs.MISTRAL, "mistral", "msg_1", LINKS),
    "vercel parts": (logs.VERCEL_PARTS, "anthropic", None, SEARCHED_QUOTE),
    "vercel result": (logs.VERCEL_RESULT, "anthropic", "msg_1", SEARCHED_QUOTE),
    "vercel ui message": (logs.VERCEL_UI_MESSAGE, None, "m1", LINKS),
    "langchain claude": (logs.LANGCHAIN_CLAUDE, "anthropic", None, SEARCHED_QUOTE),
    "langchain gemini": (logs.LANGCHAIN_GEMINI, "gemini", None, LINK),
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
    "anthropic sdk": (
        [
            *logs.ANTHROPIC_STREAM[:-1],
            {"type": "text", "text": CLAIM, "snapshot": CLAIM},
            {"type": "citation", "citation": logs.ANTHROPIC_CITATIONS[0], "snapshot": logs.ANTHROPIC_CITATIONS},
            {"type": "message_stop", "message": logs.ANTHROPIC},
        ],
        *WHOLE["anthropic"][1:],
    ),
    "bedrock": (logs.BEDROCK_STREAM, *WHOLE["bedrock"][1:]),
    "bedrock payloads": ([next(iter(event.values())) for event in logs.BEDROCK_STREAM], *WHOLE["bedrock"][1:]),
    "knowledge base": (logs.KNOWLEDGE_STREAM, *WHOLE["knowledge base"][1:]),
    "azure": (logs.AZURE_STREAM, *WHOLE["azure"][1:]),
    "mistral": (logs.MISTRAL_STREAM, *WHOLE["mistral"][1:]),
    "vercel": (logs.VERCEL_STREAM, *WHOLE["vercel result"][1:]),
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
    assert {(row.labels.get("provider"), row.ref) for row in rows(items)} == {(provider, ref)}
    assert rejects(items) == []
    assert not any(row.claims or row.document for row in rows(items))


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
    assert "--claims" in hints(items)
    assert {row.quote for row in rows(items)} == {None}
    assert "--quotes-in-answers" in hints(items)

    items = read(tmp_path, json_lines(QUOTING[name]), quotes_in_answers=True)
    assert [pair for pair in pairs(items) if pair[0] == B] == [(B, f"{OTHER_QUOTE}.")]
    assert hints(items) == ""


# The others have no answer, or do not say where in it their citations stand.
UNPLACED = {"chat", "openrouter", "perplexity agent", "perplexity search", "gemini sdk", "tavily", "exa"}
PLACED = {name: [case[0]] for name, case in WHOLE.items() if name not in UNPLACED} | {
    f"{name} stream": case[0] for name, case in STREAMS.items() if name not in ("chat", "litellm")
}


@pytest.mark.parametrize("name", PLACED)
def test_claim_is_the_whole_sentence_and_is_shared_by_its_citations(tmp_path, name):
    found = rows(read(tmp_path, json_lines(*PLACED[name]), claims=True))
    if name in ("gemini", "gemini stream"):  # No passage rests on its first source.
        found = found[1:]
    [[claim]] = {row.claims for row in found}
    assert claim.text.removeprefix("Well.").removesuffix(".") == CLAIM


def test_each_quote_has_the_sentences_of_its_own_block(tmp_path):
    blocks = [
        {"type": "text", "text": text, "citations": [{"url": A, "cited_text": quote}] if quote else None}
        for text, quote in [("One. So ", ""), ("two. Three", QUOTE), (" more. ", ""), ("Four.", OTHER_QUOTE)]
    ]
    found = rows(read(tmp_path, json_lines(logs.ANTHROPIC | {"content": blocks}), claims=True))
    assert [[claim.text for claim in row.claims] for row in found] == [["So two.", "Three more."], ["Four."]]


@pytest.mark.parametrize("name", ["knowledge base", "azure"])
def test_retrieved_chunks_are_the_documents_on_request(tmp_path, name):
    found = rows(read(tmp_path, json_lines(WHOLE[name][0]), document_field="auto"))
    assert [(row.quote, row.document) for row in found] == [(None, QUOTE), (None, OTHER_QUOTE)]


def test_chunk_without_a_url_counts_only_with_its_text(tmp_path):
    context = {"citations": [*logs.AZURE_CHUNKS[:1], {"title": "Moon", "content": QUOTE}]}
    log = json_lines(logs.chat("So [doc1][doc2].", message={"context": context}))
    assert rejects(read(tmp_path, log)) == [(1, "it cites a document that has no URL")]
    assert pairs(read(tmp_path, log, document_field="auto")) == [(A, None), ("Moon", None)]


@pytest.mark.parametrize(("title", "site"), [("news.bbc.co.uk", "bbc.co.uk"), ("Tides of the world", None)])
def test_googles_redirect_has_the_site_of_its_title(tmp_path, title, site):
    redirect = "https://vertexaisearch.cloud.google.com/grounding-api-redirect/x"
    chunks = [{"web": {"uri": url, "title": title}} for url in (redirect, A)]
    response = {"candidates": [{"groundingMetadata": {"groundingChunks": chunks}}]}
    assert [row.site for row in rows(read(tmp_path, json_lines(response)))] == [site, None]


@pytest.mark.parametrize(
    "strange",
    [
        logs.chat(message={"web_citations": [{"page": {"address": C}}]}),
        logs.chat(f"See {B}", attributions=[C]),
        logs.ANTHROPIC | {"content": [{"type": "new_citation", "target": C}]},
        {"answer": CLAIM, "grounding": [{"href": C}]},
        {"reply_id": 1, "cited": [{"at": C}]},
        {"traceId": "t", "type": "GENERATION", "output": json.dumps({"text": CLAIM, "attributions": [C]})},
    ],
    ids=range(6),
)
def test_citations_in_an_unknown_shape_are_counted(tmp_path, strange):
    items = read(tmp_path, json_lines(logs.CHAT, strange))
    assert rejects(items) == [(2, "it holds citations in a shape that citewatch does not know")]


def test_search_that_is_not_cited_is_no_unknown_shape(tmp_path):
    uncited = [logs.RESPONSES | {"output": logs.OUTPUT[:1]}, logs.VERCEL_SEARCH, logs.chat(f"See {C}", cited=[C])]
    assert rejects(read(tmp_path, json_lines(logs.CHAT, *uncited))) == []


def test_array_of_blocks_is_one_answer_whatever_tools_it_used(tmp_path):
    blocks = [{"type": "code_execution_tool_result", "content": {}}, *logs.ANTHROPIC["content"]]
    check(read(tmp_path, json.dumps(blocks, indent=1)), "anthropic", None, FROM_ANTHROPIC)


def test_each_file_is_described(tmp_path):
    [file] = [item for item in read(tmp_path, sse(logs.AZURE_STREAM)) if isinstance(item, Recognised)]
    assert file.description == "chat completions, from azure (sse)"


def test_row_that_freeze_wrote_keeps_its_alternatives(tmp_path):
    [row] = rows(read(tmp_path, json_lines({"url": A, "quote": QUOTE, "alternatives": [B], "tied_by_guess": True})))
    assert (row.alternatives, row.tied_by_guess) == ((B,), True)


def test_named_provider_gives_the_label_and_reads_what_is_not_recognised(tmp_path):
    trimmed = {"output": [{"type": "message", "content": [logs.OUTPUT_TEXT]}]}
    items = read(tmp_path, json_lines(logs.CHAT, trimmed, logs.GEMINI), provider="xAI")
    assert [row.labels["provider"] for row in rows(items)] == ["xai"] * 4
    assert rejects(items) == [(3, "it holds Gemini responses, and the provider is set to xai")]
    assert pairs(read(tmp_path, json_lines({"output": logs.BEDROCK["output"]}), provider="bedrock"))[0] == (A, QUOTE)
    with pytest.raises(BadInputError, match="must be one of anthropic"):
        read(tmp_path, json_lines(logs.CHAT), provider="acme")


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
    items = RowReader("log", LogSettings(quotes_in_answers=True, claims=True)).read([(1, damaged(value, data))])
    assert all(row.url and row.quote != CLAIM for row in rows(items))


def unplaced(*urls, **indices):
    return {"annotations": [{"type": "url_citation", "url_citation": {"url": url, **indices}} for url in urls]}


CLAUDES_METADATA = {"anthropic": {"citations": [{"url": A, "cited_text": QUOTE}]}}
THIRD = f"{CLAIM}[3]"
RESPELT = {
    "Claude's citations on Vercel's text part": (
        [*logs.VERCEL_SEARCH, {"type": "text", "text": CLAIM, "providerMetadata": CLAUDES_METADATA}],
        [(A, QUOTE)],
    ),
    "Gemini's LangChain annotations in the application's list": (
        {"answer": CLAIM, "citations": logs.LANGCHAIN_GEMINI[0]["annotations"]},
        [(A, None)],
    ),
    "Cohere behind LangChain": (
        {"type": "ai", "content": CLAIM, "additional_kwargs": {"citations": [logs.COHERE_CITATION]}},
        [(A, None), (B, None)],
    ),
    "OpenRouter lists a page twice": (logs.chat(THIRD, message=unplaced(A, A, B, C, end_index=0)), [(B, None)]),
    "OpenRouter without its zeros": (logs.chat(THIRD, message=unplaced(A, C, B)), [(B, None)]),
    "Vercel lists a page twice": (
        [
            {"type": "text", "text": THIRD},
            *(logs.vercel_source(u) | {"id": f"s{n}"} for n, u in enumerate((A, A, B, C))),
        ],
        [(B, None)],
    ),
    "Claude in camel case": (
        {
            "role": "assistant",
            "content": [{"type": "text", "text": CLAIM, "citations": [{"url": A, "citedText": QUOTE}]}],
        },
        [(A, QUOTE)],
    ),
    "Perplexity in camel case": (logs.chat(f"{CLAIM}[1]", searchResults=[{"url": A, "snippet": QUOTE}]), [(A, QUOTE)]),
}


@pytest.mark.parametrize("name", RESPELT)
def test_response_as_another_sdk_saves_it_cites_the_same(tmp_path, name):
    value, expected = RESPELT[name]
    items = read(tmp_path, json_lines(value))
    assert ([(row.url, row.quote) for row in rows(items)], rejects(items)) == (expected, [])
