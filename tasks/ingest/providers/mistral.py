"""Mistral's conversations. A reference is a link, in a chunk after the text that it backs."""

from citewatch.tasks.ingest.answers.text import WHOLE_BLOCK
from citewatch.tasks.ingest.responses import WHOLE, CitedSource, Part, Response
from citewatch.tasks.ingest.values import Object, first, mappings, text

_EVENTS = ("conversation.response.", "message.output.", "tool.execution.", "agent.handoff.", "function.call.")
_OTHER_ENTRIES = ("message.input", "tool.execution", "agent.handoff", "function.call", "function.result")


def part_of(value: Object) -> Part | None:
    kind = text(value.get("type"))
    if kind.startswith(_EVENTS):
        return Part(starts=kind == "conversation.response.started", ends=kind == "conversation.response.done")
    is_whole = value.get("object") == "conversation.response" or kind in ("message.output", *_OTHER_ENTRIES)
    return WHOLE if is_whole else None


def read(value: Object, response: Response) -> None:
    response.facts.note(provider="mistral")
    for entry in mappings(value.get("outputs")) or [value]:
        if entry.get("type") == "message.output":
            response.text.start_paragraph()
        if entry.get("type") in ("message.output", "message.output.delta"):
            time = first(entry, "created_at", "createdAt")
            response.facts.note(ref=entry.get("id"), model=entry.get("model"), time=time)
            response.text.write(entry.get("content"))
            for chunk in mappings(entry.get("content")):
                read_chunk(chunk, response)


def read_chunk(chunk: Object, response: Response) -> None:
    if chunk.get("type") in ("tool_reference", "reference"):  # The second has only ids, of what the request held.
        response.facts.note(provider="mistral")
        response.text.start_block()
        response.cite(CitedSource(text(chunk.get("url"))), WHOLE_BLOCK)
        response.text.start_block()
    else:
        response.text.write(chunk.get("text"))
