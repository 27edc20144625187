"""Bedrock's Converse API. Claude's citations have quotes. Nova's are links, in a block after their text."""

from citewatch.tasks.ingest.answers.text import WHOLE_BLOCK
from citewatch.tasks.ingest.responses import WHOLE, CitedSource, Part, Response
from citewatch.tasks.ingest.values import Object, first, mapping, mappings, text

_EVENTS = {
    "messageStart": Part(starts=True),
    "contentBlockStart": Part(),
    "contentBlockDelta": Part(),
    "contentBlockStop": Part(),
    "messageStop": Part(ends=True),
}


def part_of(value: Object) -> Part | None:
    if "stopReason" in value and "message" in mapping(value.get("output")):
        return WHOLE
    event = next((name for name in _EVENTS if name in value), None) or _unnamed_event(value)
    if event is None and len(value) == 1:
        event = _unnamed_event(mapping(value.get("metadata")))
    return None if event is None else _EVENTS.get(event, Part())


def _unnamed_event(payload: Object) -> str | None:
    """On the wire, an event's name is in a header, which a log may omit. `p` is padding."""
    keys = payload.keys() - {"p", "additionalModelResponseFields"}
    if "contentBlockIndex" in keys:
        return "contentBlockDelta"
    if "usage" in keys and "latencyMs" in mapping(payload.get("metrics")):
        return "metadata"
    return "messageStart" if keys == {"role"} else "messageStop" if keys == {"stopReason"} else None


def read(value: Object, response: Response) -> None:
    response.facts.note(provider="bedrock", ref=mapping(value.get("ResponseMetadata")).get("RequestId"))
    for block in mappings(mapping(mapping(value.get("output")).get("message")).get("content")):
        read_block(block, response)
    event = mapping(value.get("contentBlockDelta")) or value
    if delta := mapping(event.get("delta")):
        response.text.start_block(event.get("contentBlockIndex"))
        response.text.write(delta.get("text"))
        read_citations(delta.get("citation"), response)


def read_block(block: Object, response: Response) -> None:
    cited = mapping(block.get("citationsContent"))
    if "toolUse" in block:
        response.text.start_paragraph()
    response.text.start_block()
    for piece in (block, *mappings(cited.get("content"))):
        response.text.write(piece.get("text"))
    read_citations(cited.get("citations"), response)


def read_citations(citations: object, response: Response) -> None:
    for citation in mappings(citations):
        response.facts.note(provider="bedrock")
        url = text(mapping(mapping(citation.get("location")).get("web")).get("url") or citation.get("source"))
        # The passages need not follow each other on the page, so each is a quote of its own.
        for passage in mappings(first(citation, "sourceContent", "source_content")) or [{}]:
            response.cite(CitedSource(url, quote=text(passage.get("text"))), WHOLE_BLOCK)
