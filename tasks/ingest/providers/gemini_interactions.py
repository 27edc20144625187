"""Gemini's Interactions API, which cites links with `url_citation`."""

from citewatch.tasks.ingest.answers.text import AnswerText
from citewatch.tasks.ingest.cleaning import is_web_address
from citewatch.tasks.ingest.providers import gemini
from citewatch.tasks.ingest.responses import WHOLE, CitedSource, Part, Response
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
    response.facts.provider = "gemini"
    whole = mapping(value.get("interaction")) or value
    response.facts.note(ref=whole.get("id"), model=first(whole, "model", "agent"), time=whole.get("created"))
    for step in mappings(first(whole, "steps", "outputs", "step", "delta")):
        match step.get("type"):
            case "user_input":  # What came before it belongs to an earlier turn.
                response.cited, response.text = {}, AnswerText()
            case "model_output":
                for block in mappings(step.get("content")):
                    response.text.start_paragraph()
                    _read_text(block, response)
            case "text" | "text_annotation" | "text_annotation_delta":
                _read_text(step, response)
            case "url_context_result":
                for page in mappings(step.get("result")):
                    if page.get("status") == "success":
                        response.pages.open(page.get("url"))


def _read_text(block: Object, response: Response) -> None:
    response.text.write(block.get("text"))
    for annotation in mappings(block.get("annotations")):
        url = annotation.get("url") or (annotation.get("source") if is_web_address(annotation.get("source")) else "")
        source = CitedSource(text(url), title=text(annotation.get("title")))
        response.cite(source, gemini.anchor_of(annotation, response))
