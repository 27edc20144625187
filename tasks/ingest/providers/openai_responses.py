"""OpenAI's Responses, and the APIs of that shape. They cite links only, but show which pages were opened."""

from citewatch.tasks.ingest.providers import annotations, messages, perplexity
from citewatch.tasks.ingest.responses import WHOLE, Part, Response
from citewatch.tasks.ingest.values import Object, mapping, mappings, text

_LAST_EVENTS = ("response.completed", "response.failed", "response.incomplete")


def part_of(value: Object) -> Part | None:
    kind = text(value.get("type"))
    if kind.startswith("response."):
        return Part(starts=kind == "response.created", ends=kind in _LAST_EVENTS)
    is_response = value.get("object") == "response" or text(value.get("id")).startswith("resp_")
    return WHOLE if is_response and isinstance(value.get("output"), list) else None


def read(value: Object, response: Response) -> None:
    response.facts.note(provider="openai")
    match value.get("type"):
        case "response.content_part.added":
            response.text.start_paragraph()
        case "response.output_text.delta":
            response.text.write(value.get("delta"))
        case "response.output_text.annotation.added":
            annotations.read(value.get("annotation"), response)
        case "response.content_part.done":
            messages.read_block(mapping(value.get("part")), response)
        case "response.output_item.done":
            _read_item(mapping(value.get("item")), response)
        case _:
            whole = mapping(value.get("response")) or value
            response.facts.note(ref=whole.get("id"), model=whole.get("model"), time=whole.get("created_at"))
            for item in mappings(whole.get("output")):
                _read_item(item, response)
            perplexity.read_sources(whole, response)  # xAI lists what its search found in the same way.
    if response.facts.ref.startswith("gen-"):
        response.facts.provider = "openrouter"


def _read_item(item: Object, response: Response) -> None:
    messages.read_block(item, response)
    perplexity.read_output_item(item, response)
