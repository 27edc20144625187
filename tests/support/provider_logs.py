"""Responses in each provider's shape. The model's own words are `CLAIM`, and `C` is found but never cited."""

from tests.support.logs import CLAIM, OTHER_QUOTE, QUOTE, A, B, C

CREATED = 1773480600  # 2026-03-14 09:30 UTC

ANTHROPIC_CITATIONS = [
    {"type": "web_search_result_location", "url": A, "title": "Tides", "cited_text": QUOTE, "encrypted_index": "x"},
    {"type": "char_location", "document_index": 0, "document_title": "Moon", "cited_text": OTHER_QUOTE},
]
ANTHROPIC_TOOL_RESULTS = [
    {
        "type": "web_search_tool_result",
        "content": [{"type": "web_search_result", "url": url, "title": "A page"} for url in (A, C)],
    },
    {
        "type": "web_fetch_tool_result",
        "content": {
            "type": "web_fetch_result",
            "url": B,
            "retrieved_at": "2026-03-14T09:30:00Z",
            "content": {"type": "document", "title": "Moon", "source": {"type": "text", "data": f"So. {OTHER_QUOTE}."}},
        },
    },
]
ANTHROPIC = {
    "id": "msg_1",
    "type": "message",
    "role": "assistant",
    "model": "claude-x",
    "content": [*ANTHROPIC_TOOL_RESULTS, {"type": "text", "text": CLAIM, "citations": ANTHROPIC_CITATIONS}],
    "stop_reason": "end_turn",
}
ANTHROPIC_STREAM = [
    {"type": "message_start", "message": ANTHROPIC | {"content": [], "stop_reason": None}},
    *({"type": "content_block_start", "content_block": block} for block in ANTHROPIC_TOOL_RESULTS),
    {"type": "ping"},
    {"type": "content_block_start", "content_block": {"type": "text", "text": "", "citations": []}},
    *(
        {"type": "content_block_delta", "delta": {"type": "citations_delta", "citation": citation}}
        for citation in ANTHROPIC_CITATIONS * 2
    ),
    {"type": "content_block_delta", "delta": {"type": "text_delta", "text": CLAIM}},
    {"type": "content_block_stop"},
    {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
    {"type": "message_stop"},
]

TAGGED_A = f"{A}?utm_source=openai"
ANNOTATIONS = [{"type": "url_citation", "url": url, "start_index": 0, "end_index": len(CLAIM)} for url in (TAGGED_A, B)]
OUTPUT_TEXT = {"type": "output_text", "text": CLAIM, "annotations": [*ANNOTATIONS, {"type": "file_citation"}]}
OUTPUT = [
    {"type": "web_search_call", "action": {"type": "search", "sources": [{"type": "url", "url": C}]}},
    {"type": "web_search_call", "status": "completed", "action": {"type": "open_page", "url": A}},
    {"type": "message", "role": "assistant", "content": [OUTPUT_TEXT]},
]
RESPONSES = {"id": "resp_1", "object": "response", "created_at": CREATED, "model": "gpt-x", "output": OUTPUT}
RESPONSES_STREAM = [
    {"type": "response.created", "response": RESPONSES | {"output": []}},
    {"type": "response.output_text.delta", "delta": CLAIM},
    *({"type": "response.output_text.annotation.added", "annotation": each} for each in ANNOTATIONS),
    {"type": "response.content_part.done", "part": OUTPUT_TEXT},
    *({"type": "response.output_item.done", "item": item} for item in OUTPUT),
    {"type": "response.completed", "response": RESPONSES},
]


def chat(content=CLAIM, *, message=None, **members):
    choice = {"index": 0, "message": {"role": "assistant", "content": content, **(message or {})}}
    completion = {"id": "chatcmpl-1", "object": "chat.completion", "created": CREATED, "model": "gpt-x"}
    return completion | {"choices": [choice]} | members


def chunks(*deltas, **members):
    return [chat(object="chat.completion.chunk", choices=[{"delta": delta}], **members) for delta in deltas]


CHAT_ANNOTATIONS = {"annotations": [{"type": "url_citation", "url_citation": {"url": url}} for url in (A, B, A)]}
CHAT = chat(message=CHAT_ANNOTATIONS)
CHAT_STREAM = chunks({"role": "assistant", "content": CLAIM}, CHAT_ANNOTATIONS, {})
OPENROUTER = chat(
    id="gen-1",
    provider="OpenAI",
    message={"annotations": [{"type": "url_citation", "url_citation": {"url": A, "content": QUOTE}}]},
)
PERPLEXITY_SOURCES = {
    "model": "sonar",
    "citations": [A, B],
    "search_results": [{"url": A, "snippet": QUOTE, "date": "2001-01-01"}, {"url": B, "snippet": ""}],
}
PERPLEXITY = chat(**PERPLEXITY_SOURCES)
PERPLEXITY_STREAM = chunks({"content": CLAIM}, {"content": "[1]"}, **PERPLEXITY_SOURCES)
PERPLEXITY_AGENT = RESPONSES | {
    "output": [
        {"type": "search_results", "results": [{"id": 1, "url": A, "snippet": QUOTE}]},
        {"type": "fetch_url_results", "contents": [{"url": A, "snippet": OTHER_QUOTE}]},
    ]
}
LITELLM_FIELDS = {
    "citations": [[citation | {"supported_text": CLAIM}] for citation in ANTHROPIC_CITATIONS],
    "web_search_results": ANTHROPIC_TOOL_RESULTS,
}
LITELLM = chat(model="claude-x", message={"provider_specific_fields": LITELLM_FIELDS})
LITELLM_PERPLEXITY = chat(model="sonar", message={"provider_specific_fields": PERPLEXITY_SOURCES})
LITELLM_STREAM = chunks({"provider_specific_fields": {"citation": ANTHROPIC_CITATIONS[0]}}, model="claude-x")


def gemini(text=CLAIM):
    grounding = {
        "groundingChunks": [{"web": {"uri": A}}, {"web": {"uri": B}}],
        "groundingSupports": [{"segment": {"text": text}, "groundingChunkIndices": [1]}],
    }
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}
    return {
        "candidates": [candidate | {"groundingMetadata": grounding}],
        "modelVersion": "gemini-x",
        "responseId": "g1",
    }


GEMINI = gemini()
GEMINI_STREAM = [GEMINI | {"candidates": [{"content": {"parts": [{"text": "Well."}]}}]}, GEMINI]
GEMINI_SDK = {
    "candidates": [
        {
            "finish_reason": "STOP",
            "grounding_metadata": {"grounding_chunks": [{"web": {"uri": A}, "maps": None}]},
            "url_context_metadata": {
                "url_metadata": [{"retrieved_url": A, "url_retrieval_status": "URL_RETRIEVAL_STATUS_SUCCESS"}]
            },
        }
    ],
    "model_version": "gemini-x",
    "response_id": "g1",
}
INTERACTION_TEXT = {"type": "text", "text": CLAIM, "annotations": [{"type": "url_citation", "url": A, "end_index": 9}]}
INTERACTION = {"id": "i1", "model": "gemini-x", "steps": [{"type": "model_output", "content": [INTERACTION_TEXT]}]}
INTERACTION_STREAM = [
    {"event_type": "interaction.created", "interaction": INTERACTION | {"steps": []}},
    {"event_type": "step.delta", "delta": {"type": "text", "text": CLAIM}},
    {
        "event_type": "step.delta",
        "delta": {"type": "text_annotation_delta", "annotations": INTERACTION_TEXT["annotations"]},
    },
    {"event_type": "interaction.completed", "interaction": {"id": "i1"}},
]

COHERE_CITATION = {
    "text": CLAIM,
    "sources": [
        {"type": "tool", "tool_output": {"url": A, "text": QUOTE}},
        {"type": "document", "document": {"url": B, "snippet": OTHER_QUOTE}},
    ],
}
COHERE = {
    "id": "c1",
    "finish_reason": "COMPLETE",
    "message": {"role": "assistant", "content": [{"type": "text", "text": CLAIM}], "citations": [COHERE_CITATION] * 2},
}
COHERE_STREAM = [
    {"type": "message-start", "id": "c1", "delta": {"message": {"role": "assistant"}}},
    {"type": "content-delta", "delta": {"message": {"content": {"text": CLAIM}}}},
    {"type": "citation-start", "delta": {"message": {"citations": COHERE_CITATION}}},
    {"type": "message-end", "delta": {"finish_reason": "COMPLETE"}},
]
COHERE_V1 = {
    "response_id": "c1",
    "generation_id": "g",
    "finish_reason": "COMPLETE",
    "text": CLAIM,
    "citations": [{"text": CLAIM, "document_ids": ["d0"]}],
    "documents": [{"id": "d0", "url": A, "snippet": QUOTE}, {"id": "d1", "url": C}],
}
TAVILY = {"query": "tides", "response_time": 1.2, "request_id": "t1", "results": [{"url": A, "content": QUOTE}]}
PERPLEXITY_SEARCH = {"id": "p1", "results": [{"url": A, "snippet": QUOTE, "date": "2001-01-01", "last_updated": None}]}
EXA = {"requestId": "e1", "results": [{"id": A, "url": A, "text": CLAIM, "highlights": [QUOTE]}]}
