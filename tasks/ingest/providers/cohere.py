"""Cohere's Chat, versions 1 and 2. `citations[].text` is the model's claim, so it cites links only."""

from citewatch.tasks.ingest.cleaning import is_web_address
from citewatch.tasks.ingest.responses import WHOLE, OpenedPage, Part, Response
from citewatch.tasks.ingest.values import Object, first, listed, mapping, mappings, text, unpacked

_FIRST_EVENTS = ("message-start", "stream-start")
_LAST_EVENTS = ("message-end", "stream-end")
_EVENTS = frozenset(
    {*_FIRST_EVENTS, *_LAST_EVENTS, "content-start", "content-delta", "content-end", "citation-start", "citation-end"}
    | {"tool-plan-delta", "tool-call-start", "tool-call-delta", "tool-call-end", "tool-calls-chunk"}
    | {"tool-calls-generation", "text-generation", "citation-generation", "search-queries-generation", "search-results"}
)


def part_of(value: Object) -> Part | None:
    event = text(first(value, "event_type", "type"))
    if event in _EVENTS:
        return Part(starts=event in _FIRST_EVENTS, ends=event in _LAST_EVENTS)
    is_v2 = text(first(value, "finish_reason", "finishReason")).isupper() and "role" in mapping(value.get("message"))
    is_v1 = "generation_id" in value and "text" in value and "finish_reason" in value
    return WHOLE if is_v2 or is_v1 else None


def read(value: Object, response: Response) -> None:
    response.provider = "cohere"
    value = mapping(value.get("response")) or value
    response.describe(ref=first(value, "id", "response_id", "generation_id"))
    message = mapping(value.get("message")) or mapping(mapping(value.get("delta")).get("message")) or value
    response.write(message.get("text"))
    for block in mappings(message.get("content")):
        response.write(block.get("text"))
    for document in mappings(message.get("documents")):
        response.documents[text(document.get("id"))] = OpenedPage(_url_in(document), "", "")
    read_citations(message.get("citations"), response)


def read_citations(citations: object, response: Response) -> None:
    for citation in mappings(citations):
        if citation.get("type") in ("THINKING_CONTENT", "PLAN"):  # never shown to the reader
            continue
        urls = [
            _url_in(mapping(first(source, "tool_output", "toolOutput", "document"))) or _url_in(source)
            for source in mappings(citation.get("sources"))
        ]
        ids = map(text, listed(citation.get("document_ids")))
        urls += [response.documents[each].url for each in ids if each in response.documents]
        for url in urls:
            response.cite(url)
            response.anchor(url, after=text(citation.get("text")))


def _url_in(document: Object) -> str:
    """The URL in a document, whose field names the application chose, or in a tool's JSON output."""
    for fields in (document, mapping(unpacked(first(document, "data", "content")))):
        for key in ("url", "source_url", "link", "uri", "source", "id"):
            if is_web_address(fields.get(key)):
                return text(fields[key])
    return ""
