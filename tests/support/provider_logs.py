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
OUTPUT_TEXT = {"type": "output_text", "text": CLAIM, "annotations": [*ANNOTATIONS, {"type": "file_path"}]}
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
    "citations": [A, B, C],
    "search_results": [{"url": A, "snippet": QUOTE, "date": "2001-01-01"}, {"url": C, "snippet": QUOTE}],
}
MARKED = f"<think>Is it [3]?</think>{CLAIM}[1][2]"
PERPLEXITY = chat(MARKED, **PERPLEXITY_SOURCES)
PERPLEXITY_STREAM = chunks({"content": CLAIM}, {"content": "[1]["}, {"content": "2]"}, **PERPLEXITY_SOURCES)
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
LITELLM_PERPLEXITY = chat(MARKED, model="sonar", message={"provider_specific_fields": PERPLEXITY_SOURCES})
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

UNPLACED = [
    {"type": "url_citation", "url_citation": {"url": url, "start_index": 0, "end_index": 0}} for url in (A, B, C)
]
OPENROUTER_PERPLEXITY = chat(MARKED, id="gen-1", model="perplexity/sonar", message={"annotations": UNPLACED})

BEDROCK_QUOTE = {"source": A, "sourceContent": [{"text": QUOTE}], "location": {"searchResultLocation": {}}}
BEDROCK_LINK = {"location": {"web": {"url": B}}}
BEDROCK_BLOCKS = [
    {"text": "Well. "},
    {"citationsContent": {"content": [{"text": CLAIM}], "citations": [BEDROCK_QUOTE]}},
    {"citationsContent": {"citations": [BEDROCK_LINK]}},
]
BEDROCK = {"output": {"message": {"role": "assistant", "content": BEDROCK_BLOCKS}}, "stopReason": "end_turn"}
BEDROCK_STREAM = [
    {"messageStart": {"role": "assistant"}},
    {"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": "Well. "}}},
    {"contentBlockDelta": {"contentBlockIndex": 1, "delta": {"citation": BEDROCK_QUOTE}}},
    {"contentBlockDelta": {"contentBlockIndex": 1, "delta": {"text": CLAIM}}},
    {"contentBlockStop": {"contentBlockIndex": 1}},
    {"contentBlockDelta": {"contentBlockIndex": 2, "delta": {"citation": BEDROCK_LINK}}},
    {"messageStop": {"stopReason": "end_turn"}},
    {"metadata": {"usage": {}, "metrics": {"latencyMs": 1}}},
]
S3_URL = "s3://manuals/moon.pdf"
KNOWLEDGE_CITATION = {
    "generatedResponsePart": {"textResponsePart": {"text": CLAIM, "span": {"start": 6, "end": 5 + len(CLAIM)}}},
    "retrievedReferences": [
        {"content": {"text": QUOTE}, "location": {"type": "WEB", "webLocation": {"url": A}}},
        {"content": {"text": OTHER_QUOTE}, "location": {"type": "S3", "s3Location": {"uri": S3_URL}}},
    ],
}
KNOWLEDGE = {"sessionId": "s", "output": {"text": f"Well. {CLAIM}"}, "citations": [KNOWLEDGE_CITATION]}
KNOWLEDGE_STREAM = [{"output": {"text": CLAIM}}, {"citation": KNOWLEDGE_CITATION | {"citation": KNOWLEDGE_CITATION}}]
KNOWLEDGE_AGENT = {"chunk": {"bytes": "V2VsbC4=", "attribution": {"citations": [KNOWLEDGE_CITATION]}}}
AZURE_CHUNKS = [
    {"content": QUOTE, "url": A},
    {"content": "Not cited.", "url": C},
    {"content": OTHER_QUOTE, "url": None, "filepath": "moon.pdf"},
]
AZURE = chat(f"{CLAIM} [doc1][doc3]", message={"context": {"citations": AZURE_CHUNKS, "intent": "[]"}})
AZURE_STREAM = chunks({"context": {"citations": AZURE_CHUNKS}}, {"content": f"{CLAIM} [doc1][do"}, {"content": "c3]"})

MISTRAL_CHUNKS = [{"type": "text", "text": CLAIM}, *({"type": "tool_reference", "url": url} for url in (A, B))]
MISTRAL_OUTPUT = {"type": "message.output", "id": "msg_1", "role": "assistant", "content": MISTRAL_CHUNKS}
MISTRAL = {"object": "conversation.response", "outputs": [{"type": "tool.execution"}, MISTRAL_OUTPUT]}
MISTRAL_STREAM = [
    {"type": "conversation.response.started", "conversation_id": "c"},
    {"type": "tool.execution.done", "name": "web_search"},
    *({"type": "message.output.delta", "id": "msg_1", "content": each} for each in (CLAIM, *MISTRAL_CHUNKS[1:])),
    {"type": "conversation.response.done"},
]


def vercel_source(url, **metadata):
    return {"type": "source", "sourceType": "url", "id": "s", "url": url, "providerMetadata": metadata}


VERCEL_SEARCH = [
    {"type": "tool-result", "toolCallId": "t", "result": [{"type": "web_search_result", "url": C}]},
    vercel_source(C, anthropic={"pageAge": None}),
]
VERCEL_QUOTE = vercel_source(A, anthropic={"citedText": QUOTE})
VERCEL_PARTS = [*VERCEL_SEARCH, {"type": "text", "text": CLAIM}, VERCEL_QUOTE, {"type": "text", "text": ". So."}]
VERCEL_RESULT = {"content": VERCEL_PARTS, "finishReason": "stop", "response": {"id": "msg_1", "modelId": "claude-x"}}
VERCEL_STREAM = [
    {"type": "stream-start", "warnings": []},
    {"type": "response-metadata", "id": "msg_1"},
    *VERCEL_SEARCH,
    {"type": "text-start", "id": "0"},
    VERCEL_QUOTE,
    {"type": "text-delta", "id": "0", "delta": CLAIM},
    {"type": "text-end", "id": "0"},
    {"type": "finish", "finishReason": "stop"},
]
VERCEL_UI_SOURCES = [{"type": "source-url", "sourceId": "s", "url": url} for url in (A, B, C)]
VERCEL_UI_MESSAGE = {"id": "m1", "role": "assistant", "parts": [*VERCEL_UI_SOURCES, {"type": "text", "text": MARKED}]}


def langchain_blocks(**citation):
    return [{"type": "text", "text": CLAIM, "annotations": [{"type": "citation", "url": A, **citation}]}]


LANGCHAIN_CLAUDE = [
    {"type": "server_tool_result", "extras": {"block_type": "web_search_tool_result"}, "output": [{"url": C}]},
    *langchain_blocks(cited_text=QUOTE, extras={}),
]
LANGCHAIN_GEMINI = langchain_blocks(cited_text=CLAIM, start_index=0, end_index=9, extras={"google_ai_metadata": {}})
