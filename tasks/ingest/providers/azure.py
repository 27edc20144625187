"""What Azure's On Your Data adds to a chat completion: the retrieved chunks, which the answer cites as `[doc1]`."""

from citewatch.tasks.ingest.responses import CitedSource, Response
from citewatch.tasks.ingest.values import Object, first, mapping, mappings, text, unpacked


def read_context(message: Object, response: Response) -> None:
    context = mapping(message.get("context"))
    for tool_message in mappings(context.get("messages")):  # Before 2024, they were JSON in a tool's message.
        context = mapping(unpacked(tool_message.get("content"))) or context
    for number, chunk in enumerate(mappings(context.get("citations")), 1):
        response.facts.provider = "azure"
        response.listed[str(number)] = CitedSource(
            text(first(chunk, "url", "filepath")),
            chunk=text(chunk.get("content")),
            name=text(chunk.get("title")) or f"doc{number}",
            only_if_marked=True,
        )
