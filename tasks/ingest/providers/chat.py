"""Chat completions: OpenAI's, and those of the many providers and gateways that add to that shape."""

from citewatch.tasks.ingest.providers import litellm, messages, perplexity
from citewatch.tasks.ingest.responses import WHOLE, Part, Response
from citewatch.tasks.ingest.values import Object, mapping, mappings, text


def part_of(value: Object) -> Part | None:
    if not isinstance(value.get("choices"), list):
        return None
    choices = mappings(value["choices"])
    is_whole = any("message" in choice for choice in choices)
    if value.get("object") in ("chat.completion.chunk", "chat.completion.done") or not is_whole:
        is_chunk = "object" in value or any("delta" in choice for choice in choices)
        # Citations may come after `finish_reason`, so no chunk is known to be the last.
        return Part(stream_id=text(value.get("id"))) if is_chunk else None
    if any(mapping(choice.get("delta")).get("content") for choice in choices):
        return Part(stream_id=text(value.get("id")))
    return WHOLE


def read(value: Object, response: Response) -> None:
    facts = response.facts
    facts.note(ref=value.get("id"), model=value.get("model"), time=value.get("created"))
    for choice in mappings(value.get("choices")):
        delta, message = mapping(choice.get("delta")), mapping(choice.get("message"))
        if delta.get("content") or not message:
            messages.read(delta, response)
        else:
            response.text.start_paragraph()
            messages.read(message, response)
    perplexity.read_sources(value, response)
    litellm.read_grounding(value, response)
    if facts.ref.startswith("gen-"):
        facts.provider = "openrouter"
        if "provider" in value:  # That is who ran the model for it.
            response.context.labels.pop("provider", None)
    elif value.get("search_results"):
        facts.provider = "perplexity"
