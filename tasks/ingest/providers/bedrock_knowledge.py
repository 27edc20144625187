"""Bedrock's Knowledge Bases, through RetrieveAndGenerate or an agent. A reference holds a retrieved chunk, no quote."""

from citewatch.tasks.ingest.answers.text import Anchor
from citewatch.tasks.ingest.responses import WHOLE, CitedSource, Part, Response
from citewatch.tasks.ingest.values import Object, first, mapping, mappings, number, text


def part_of(value: Object) -> Part | None:
    if len(value) == 1 and mapping(value.get("output")).keys() == {"text"}:
        return Part()
    # A stream's events do not say where an answer ends, so each citation stands alone with the text that it repeats.
    is_event = value.keys() == {"guardrail"}
    cites_nothing = "sessionId" in value and "text" in mapping(value.get("output")) and not value.get("citations")
    return WHOLE if is_event or cites_nothing or _citations_in(value) else None


def _citations_in(value: Object) -> list[Object]:
    event = mapping(value.get("citation"))
    attribution = mapping(mapping(value.get("chunk")).get("attribution"))
    possible = [value, event, *mappings(event.get("citation")), *mappings((attribution or value).get("citations"))]
    return [citation for citation in possible if "retrievedReferences" in citation]


def read(value: Object, response: Response) -> None:
    if value.keys() != {"output"}:  # That alone could be anyone's.
        response.facts.note(provider="bedrock", ref=mapping(value.get("ResponseMetadata")).get("RequestId"))
    response.text.write(mapping(value.get("output")).get("text"))
    for citation in _citations_in(value):
        part = mapping(mapping(citation.get("generatedResponsePart")).get("textResponsePart"))
        anchor = Anchor(number(mapping(part.get("span")), "start") or 0, passage=text(part.get("text")))
        for reference in mappings(citation.get("retrievedReferences")):
            response.cite(_source_of(reference), anchor if anchor.passage else None)


def _source_of(reference: Object) -> CitedSource:
    """Each kind of location, such as `webLocation` or `s3Location`, has a `url`, a `uri` or an `id`."""
    place = next(filter(None, map(mapping, mapping(reference.get("location")).values())), {})
    chunk = text(mapping(reference.get("content")).get("text"))
    return CitedSource(text(first(place, "url", "uri")), chunk=chunk, name=text(place.get("id")))
