"""Unwraps LangChain's standard content blocks, which hold each provider's citations under the same names."""

from citewatch.tasks.ingest.answers.text import WHOLE_BLOCK, Anchor
from citewatch.tasks.ingest.providers import annotations, anthropic, bedrock, makers
from citewatch.tasks.ingest.responses import CitedSource, Response
from citewatch.tasks.ingest.values import Object, first, mapping, number, text


def read_citation(citation: Object, response: Response) -> None:
    """`cited_text` is the page's words for Claude, and the model's own for Gemini."""
    extras, cited_text = mapping(citation.get("extras")), text(first(citation, "cited_text", "citedText"))
    if "location" in extras or "source_content" in extras:
        bedrock.read_citations({"source_content": {"text": cited_text}} | extras | citation, response)
    elif not cited_text:
        annotations.read(citation, response)
    elif _is_from_claude(citation, cited_text, response):
        own_names = {"cited_text": cited_text, "document_title": citation.get("title"), "url": citation.get("url")}
        anthropic.read_citation(extras | own_names, response)
    else:
        response.facts.note(provider="gemini" if "google_ai_metadata" in extras else "")
        source = CitedSource(text(citation.get("url")), title=text(citation.get("title")))
        start = number(citation, "start_index", "startIndex")
        is_own = start is not None or cited_text in response.text.block
        response.cite(source, Anchor(start or 0, passage=cited_text) if is_own else WHOLE_BLOCK)


def _is_from_claude(citation: Object, cited_text: str, response: Response) -> bool:
    extras = mapping(citation.get("extras"))
    if "google_ai_metadata" in extras:
        return False
    if not extras.keys().isdisjoint(("encrypted_index", "search_result_index", "document_index")):
        return True
    if maker := makers.maker_of(response.model) or response.context.labels.get("provider"):
        return maker == "anthropic"
    return number(citation, "end_index", "endIndex") is None and cited_text not in response.text.block


def read_tool_block(block: Object, response: Response) -> None:
    extras = mapping(block.get("extras"))
    anthropic.read_tool_result(extras.get("block_type"), block.get("output"), response)
    if block.get("name") == "web_search" and "type" in mapping(block.get("args")):
        annotations.read_web_action(block["args"], None, response)
