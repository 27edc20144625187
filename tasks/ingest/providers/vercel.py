"""Unwraps the Vercel AI SDK's parts: of a result, a stream or a UI message. Its citations are `source` parts."""

from citewatch.tasks.ingest.providers import annotations, anthropic, gemini
from citewatch.tasks.ingest.responses import WHOLE, CitedSource, Part, Response
from citewatch.tasks.ingest.values import Object, first, mapping, mappings, text

_EVENTS = frozenset(
    {"text-start", "text-delta", "text-end", "reasoning-start", "reasoning-delta", "reasoning-end", "response-metadata"}
    | {"start-step", "finish-step", "step-start", "step-finish", "tool-input-start", "tool-input-delta"}
    | {"tool-input-end", "message-metadata", "source-url", "source-document"}
)


def part_of(value: Object) -> Part | None:
    kind = text(value.get("type"))
    if (kind == "stream-start" and "warnings" in value) or (kind == "start" and _has_only(value, "messageId")):
        return Part(starts=True)
    if kind == "finish" and ("finishReason" in value or _has_only(value)):
        return Part(ends=True)
    if kind in _EVENTS or (kind and "toolCallId" in value) or (kind == "source" and "sourceType" in _source_in(value)):
        return Part()
    if (kind == "file" and "mediaType" in value) or (kind == "abort" and _has_only(value, "reason")):
        return Part()
    return WHOLE if is_result(value) else None


def _has_only(event: Object, *keys: str) -> bool:
    return event.keys() <= {"type", "messageMetadata", *keys}


def is_result(value: Object) -> bool:
    """Whether this is what `generateText` returns, or one of its steps."""
    has_parts = any("sourceType" in part for part in mappings(first(value, "sources", "content")))
    return "role" not in value and ("finishReason" in value or "text" in value) and has_parts


def parts_of_result(result: Object) -> list[Object]:
    parts = mappings(result.get("content")) or [
        {"type": "text", "text": result.get("text")},
        *(source | {"type": "source"} for source in mappings(result.get("sources"))),
    ]
    return [*parts, {"type": "finish", **{key: result.get(key) for key in ("response", "providerMetadata")}}]


def read_part(part: Object, response: Response) -> None:
    by_provider = mapping(first(part, "providerMetadata", "providerOptions"))
    match part.get("type"):
        case "text-start":
            response.text.start_block()
        case "text-delta":
            response.text.write(first(part, "delta", "text", "textDelta"))
        case "source" | "source-url" | "source-document":
            _read_source(_source_in(part), response)
        case "response-metadata" | "finish" | "finish-step" | "step-finish":
            about = mapping(part.get("response")) or part
            response.facts.note(ref=about.get("id"), model=about.get("modelId"), time=about.get("timestamp"))
        case _ if "toolCallId" in part:
            _read_tool_result(first(part, "result", "output"), response)
    for name, metadata in by_provider.items():
        response.facts.note(provider="gemini" if name in ("google", "vertex") else text(name))
        annotations.read(mapping(metadata).get("annotations"), response)
        gemini.read_metadata(mapping(metadata), response)
    for citation in mappings(mapping(by_provider.get("anthropic")).get("citations")):
        anthropic.read_citation(citation, response)


def _source_in(part: Object) -> Object:
    return mapping(part.get("source")) or part  # Version 4 nests it.


def _read_source(source: Object, response: Response) -> None:
    url, by_provider = text(source.get("url")), mapping(source.get("providerMetadata"))
    claude = by_provider.get("anthropic")
    if quote := mapping(claude).get("citedText"):
        anthropic.read_citation({"url": url, "cited_text": quote, "document_title": source.get("title")}, response)
    elif claude is not None:  # That is only a search result.
        response.listed[url] = CitedSource(url, only_if_marked=True)
    elif url:
        snippet = text(mapping(by_provider.get("openrouter")).get("content"))
        name = text(first(source, "id", "sourceId"))  # A page that is listed twice takes up two numbers.
        response.list_next(CitedSource(url, snippet=snippet, title=text(source.get("title")), name=name))
    else:
        response.cite(CitedSource(""))


def _read_tool_result(result: object, response: Response) -> None:
    kinds = {text(each.get("type")) for each in mappings(result)}
    if "web_search_result" in kinds:
        anthropic.read_tool_result("web_search_tool_result", result, response)
    elif "web_fetch_result" in kinds:
        anthropic.read_tool_result("web_fetch_tool_result", result, response)
    elif (action := mapping(mapping(result).get("action"))).get("type") in ("search", "openPage", "findInPage", "find"):
        annotations.read_web_action(action, None, response)
