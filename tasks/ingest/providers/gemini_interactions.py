"""Gemini's Interactions API, which cites links with `url_citation`."""

from citewatch.tasks.ingest.providers import messages
from citewatch.tasks.ingest.responses import WHOLE, Part, Response
from citewatch.tasks.ingest.values import Object, first, mapping, mappings, text


def part_of(value: Object) -> Part | None:
    event = text(value.get("event_type"))
    if event.startswith(("interaction.", "step.", "content.")):
        return Part(
            starts=event in ("interaction.created", "interaction.start"),
            ends=event in ("interaction.completed", "interaction.complete"),
        )
    kinds = {text(step.get("type")) for step in mappings(first(value, "steps", "outputs"))}
    is_whole = (
        value.get("object") == "interaction" or "model_output" in kinds or ("text" in kinds and "status" in value)
    )
    return WHOLE if is_whole else None


def read(value: Object, response: Response) -> None:
    response.provider = "gemini"
    whole = mapping(value.get("interaction")) or value
    response.describe(ref=whole.get("id"), model=first(whole, "model", "agent"), time=whole.get("created"))
    for step in mappings(first(whole, "steps", "outputs", "step", "delta")):
        match step.get("type"):
            case "user_input":  # What came before it belongs to an earlier turn.
                response.cited.clear()
            case "model_output":
                for block in mappings(step.get("content")):
                    _read_text(block, response)
            case "text" | "text_annotation" | "text_annotation_delta":
                _read_text(step, response)
            case "url_context_result":
                for page in mappings(step.get("result")):
                    if page.get("status") == "success":
                        response.open(page.get("url"))


def _read_text(block: Object, response: Response) -> None:
    response.write(block.get("text"))
    placed = len(response.anchors)
    messages.read_annotations(block, response)
    del response.anchors[placed:]  # Its offsets count bytes.
    for annotation in mappings(block.get("annotations")):
        if isinstance(end := annotation.get("end_index"), int):
            answer = text(block.get("text")) or "".join(response.pieces)
            passage = answer.encode(errors="replace")[:end].decode(errors="ignore")
            response.anchor(annotation.get("url"), after=passage)
