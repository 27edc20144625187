"""Where LiteLLM puts the citations that have no place in a chat completion."""

from citewatch.tasks.ingest.answers.text import Anchor
from citewatch.tasks.ingest.providers import anthropic, gemini, perplexity
from citewatch.tasks.ingest.responses import Response
from citewatch.tasks.ingest.values import Object, listed, mapping, mappings, text


def read_tool_results(message: Object, response: Response) -> None:
    for block in mappings(mapping(message.get("provider_specific_fields")).get("web_search_results")):
        anthropic.read_block(block, response)


def read_citations(message: Object, response: Response) -> None:
    """Anthropic's come as a list for each block of text, or one at a time in a stream."""
    fields = mapping(message.get("provider_specific_fields"))
    for group in [*listed(fields.get("citations")), fields.get("citation")]:
        for citation in mappings(group):
            if "cited_text" in citation:
                claim = text(citation.get("supported_text"))
                anthropic.read_citation(citation, response, Anchor(passage=claim) if claim else None)
    perplexity.read_sources(fields, response)


def read_grounding(completion: Object, response: Response) -> None:
    perplexity.read_sources(mapping(completion.get("provider_specific_fields")), response)
    for grounding in mappings(completion.get("vertex_ai_grounding_metadata")):
        gemini.read_metadata({"groundingMetadata": grounding}, response)
    for url_context in mappings(completion.get("vertex_ai_url_context_metadata")):
        gemini.read_metadata({"urlContextMetadata": url_context}, response)
