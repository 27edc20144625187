"""Gemini's `generateContent`, in the REST API's camel case or the SDK's snake case. `segment.text` is no quote."""

import re

from citewatch.tasks.ingest.answers.text import Anchor
from citewatch.tasks.ingest.responses import CitedSource, OpenedPage, Part, Response
from citewatch.tasks.ingest.values import Object, first, listed, mapping, mappings, number, text
from citewatch.tasks.sites import site_of

_REDIRECTS = "https://vertexaisearch.cloud.google.com/grounding-api-redirect/"
_DOMAIN = re.compile(r"[\w-]+(\.[\w-]+)+")
_CANDIDATE_KEYS = frozenset({"content", "finishReason", "finish_reason", "groundingMetadata", "grounding_metadata"})


def part_of(value: Object) -> Part | None:
    candidates = mappings(value.get("candidates"))
    if not any(_CANDIDATE_KEYS & candidate.keys() and "url" not in candidate for candidate in candidates):
        return Part() if "usageMetadata" in value or "promptFeedback" in value else None
    # A stream's chunks look like whole responses, but only the last has a reason to finish.
    ends = any(first(candidate, "finishReason", "finish_reason") for candidate in candidates)
    return Part(ends=ends, stream_id=text(first(value, "responseId", "response_id")))


def read(value: Object, response: Response) -> None:
    response.facts.provider = "gemini"
    response.facts.note(
        ref=first(value, "responseId", "response_id"),
        model=first(value, "modelVersion", "model_version"),
        time=first(value, "createTime", "create_time"),
    )
    for candidate in mappings(value.get("candidates")):
        for part in mappings(mapping(candidate.get("content")).get("parts")):
            if not part.get("thought"):
                response.text.write(part.get("text"))
        read_metadata(candidate, response)


def read_metadata(candidate: Object, response: Response) -> None:
    grounding = mapping(first(candidate, "groundingMetadata", "grounding_metadata"))
    sources = [_source_of(chunk) for chunk in mappings(first(grounding, "groundingChunks", "grounding_chunks"))]
    for source in sources:
        response.facts.note(provider="gemini")
        response.pages.by_id[str(len(response.pages.by_id))] = OpenedPage(source.url, source.title)
        response.cite(source)
    supports = mappings(first(grounding, "groundingSupports", "grounding_supports"))
    if any(index >= len(sources) for support in supports for index in _indices_of(support)):
        # A stream may send each chunk once, and count them across its events.
        sources = [CitedSource(page.url, title=page.title) for page in response.pages.by_id.values()]
    for support in supports:
        for index in _indices_of(support):
            if index < len(sources):
                response.cite(sources[index], anchor_of(mapping(support.get("segment")), response))

    recited = mapping(first(candidate, "citationMetadata", "citation_metadata"))
    for recitation in mappings(first(recited, "citationSources", "citation_sources", "citations")):
        if recitation.get("uri") and not sources:
            response.cite(CitedSource(text(recitation["uri"])), anchor_of(recitation, response))

    url_context = mapping(first(candidate, "urlContextMetadata", "url_context_metadata"))
    for page in mappings(first(url_context, "urlMetadata", "url_metadata")):
        if text(first(page, "urlRetrievalStatus", "url_retrieval_status")).endswith("SUCCESS"):
            response.pages.open(first(page, "retrievedUrl", "retrieved_url"))


def _source_of(chunk: Object) -> CitedSource:
    place = mapping(first(chunk, "web", "retrievedContext", "retrieved_context", "maps"))
    return CitedSource(text(place.get("uri")), title=text(first(place, "domain", "title")))


def _indices_of(support: Object) -> list[int]:
    indices = listed(first(support, "groundingChunkIndices", "grounding_chunk_indices"))
    return [index for index in indices if isinstance(index, int) and index >= 0]


def anchor_of(span: Object, response: Response) -> Anchor | None:
    """The span's own text, or else the text at its offsets, which count the bytes of UTF-8."""
    start, end = number(span, "startIndex", "start_index") or 0, number(span, "endIndex", "end_index") or 0
    passage = text(span.get("text")) or response.text.block.encode(errors="replace")[start:end].decode(errors="ignore")
    return Anchor(start, passage=passage) if passage else None


def publisher_of(source: CitedSource) -> str | None:
    """The site behind one of Google's redirects, whose title is the publisher's domain."""
    if source.url.startswith(_REDIRECTS) and _DOMAIN.fullmatch(source.title):
        return site_of(f"https://{source.title}") or None
    return None
