"""Gemini's `generateContent`, in the REST API's camel case or the SDK's snake case. `segment.text` is no quote."""

from citewatch.tasks.ingest.responses import Part, Response
from citewatch.tasks.ingest.values import Object, first, listed, mapping, mappings, text

_CANDIDATE_KEYS = frozenset({"content", "finishReason", "finish_reason", "groundingMetadata", "grounding_metadata"})


def part_of(value: Object) -> Part | None:
    candidates = mappings(value.get("candidates"))
    if not any(_CANDIDATE_KEYS & candidate.keys() and "url" not in candidate for candidate in candidates):
        return Part() if "usageMetadata" in value or "promptFeedback" in value else None
    # A stream's chunks look like whole responses, but only the last has a reason to finish.
    ends = any(first(candidate, "finishReason", "finish_reason") for candidate in candidates)
    return Part(ends=ends, stream_id=text(first(value, "responseId", "response_id")))


def read(value: Object, response: Response) -> None:
    response.provider = "gemini"
    response.describe(
        ref=first(value, "responseId", "response_id"),
        model=first(value, "modelVersion", "model_version"),
        time=first(value, "createTime", "create_time"),
    )
    for candidate in mappings(value.get("candidates")):
        for part in mappings(mapping(candidate.get("content")).get("parts")):
            if not part.get("thought"):
                response.write(part.get("text"))
        read_metadata(candidate, response)


def read_metadata(candidate: Object, response: Response) -> None:
    grounding = mapping(first(candidate, "groundingMetadata", "grounding_metadata"))
    urls = [
        text(mapping(first(chunk, "web", "retrievedContext", "retrieved_context", "maps")).get("uri"))
        for chunk in mappings(first(grounding, "groundingChunks", "grounding_chunks"))
    ]
    for url in filter(None, urls):
        response.provider = response.provider or "gemini"
        response.cite(url)
    for support in mappings(first(grounding, "groundingSupports", "grounding_supports")):
        for index in listed(first(support, "groundingChunkIndices", "grounding_chunk_indices")):
            if isinstance(index, int) and 0 <= index < len(urls):
                response.anchor(urls[index], after=text(mapping(support.get("segment")).get("text")))

    recited = mapping(first(candidate, "citationMetadata", "citation_metadata"))
    for source in mappings(first(recited, "citationSources", "citation_sources", "citations")):
        if source.get("uri") and not urls:
            response.cite(source["uri"])

    url_context = mapping(first(candidate, "urlContextMetadata", "url_context_metadata"))
    for page in mappings(first(url_context, "urlMetadata", "url_metadata")):
        if text(first(page, "urlRetrievalStatus", "url_retrieval_status")).endswith("SUCCESS"):
            response.open(first(page, "retrievedUrl", "retrieved_url"))
