"""Cohere's Chat, versions 1 and 2. `citations[].text` is the model's claim, so it cites links only."""

from citewatch.tasks.ingest.answers.text import Anchor
from citewatch.tasks.ingest.cleaning import is_web_address
from citewatch.tasks.ingest.responses import WHOLE, CitedSource, OpenedPage, Part, Response
from citewatch.tasks.ingest.values import Object, first, listed, mapping, mappings, number, text, unpacked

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
    response.facts.provider = "cohere"
    if whole := mapping(value.get("response")):  # The last event of a stream repeats it all.
        response.text.start_paragraph()
        value = whole
    response.facts.note(ref=first(value, "id", "response_id", "generation_id"))
    message = mapping(value.get("message")) or mapping(mapping(value.get("delta")).get("message")) or value
    response.text.write(message.get("text"))
    for block in mappings(message.get("content")):
        response.text.write(block.get("text"))
    for document in mappings(message.get("documents")):
        response.pages.by_id[text(document.get("id"))] = OpenedPage(_url_in(document))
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
        urls += [response.pages.by_id[each].url for each in ids if each in response.pages.by_id]
        anchor = Anchor(number(citation, "start") or 0, passage=text(citation.get("text")))
        for url in urls:
            response.cite(CitedSource(url), anchor if anchor.passage else None)


def _url_in(document: Object) -> str:
    """The URL in a document, whose field names the application chose, or in a tool's JSON output."""
    for fields in (document, mapping(unpacked(first(document, "data", "content")))):
        for key in ("url", "source_url", "link", "uri", "source", "id"):
            if is_web_address(fields.get(key)):
                return text(fields[key])
    return ""
