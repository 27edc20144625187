"""Anthropic's Messages. `cited_text` is a real quote, and the text block that carries it is the claim."""

from citewatch.tasks.ingest.answers.text import WHOLE_BLOCK, Anchor
from citewatch.tasks.ingest.responses import WHOLE, CitedSource, OpenedPage, Part, Response
from citewatch.tasks.ingest.values import Object, first, mapping, mappings, text

_EVENTS = {
    "message_start": Part(starts=True),
    "content_block_start": Part(),
    "content_block_delta": Part(),
    "content_block_stop": Part(),
    "message_delta": Part(),
    "ping": Part(),
    "message_stop": Part(ends=True),
}


def part_of(value: Object) -> Part | None:
    if "stop_reason" in value and "content" in value:
        return WHOLE
    return Part() if _is_repeat(value) else _EVENTS.get(text(value.get("type")))


def _is_repeat(event: Object) -> bool:
    """Whether this is one of the events that the SDK's stream helper adds after each delta."""
    kind = event.get("type")
    is_snapshot = "snapshot" in event and kind in ("text", "citation", "thinking", "input_json")
    return is_snapshot or (kind == "signature" and "signature" in event)


def read(value: Object, response: Response) -> None:
    response.facts.note(provider="anthropic")
    match value.get("type"):
        case "message_start":
            _read_message(mapping(value.get("message")), response)
        case "content_block_start":
            read_block(mapping(value.get("content_block")), response)
        case "content_block_delta":
            delta = mapping(value.get("delta"))
            response.text.write(delta.get("text"))
            for citation in mappings(delta.get("citation")):
                read_citation(citation, response)
        case "message_stop" if not response.text:  # The SDK's has the whole message, and may be all that was logged.
            _read_message(mapping(value.get("message")), response)
        case _:
            _read_message(value, response)


def _read_message(message: Object, response: Response) -> None:
    response.facts.note(ref=message.get("id"), model=message.get("model"))
    response.text.write(message.get("content"))
    for block in mappings(message.get("content")):
        read_block(block, response)


def read_block(block: Object, response: Response) -> None:
    if block.get("type") == "text":
        response.text.start_block(block.get("index"))
        response.text.write(block.get("text"))
        for citation in mappings(block.get("citations")):
            read_citation(citation, response)
    else:
        read_tool_result(block.get("type"), block.get("content"), response)


def read_tool_result(kind: object, content: object, response: Response) -> None:
    if kind in ("web_search_tool_result", "web_fetch_tool_result"):
        response.pages.saw_tools()
        response.text.start_paragraph()
    if kind == "web_fetch_tool_result" and (url := text(mapping(content).get("url"))):
        document = mapping(mapping(content).get("content"))
        source = mapping(document.get("source"))
        page_text = text(source.get("data")) if source.get("type") == "text" else ""
        response.pages.by_id[str(len(response.pages.by_id))] = OpenedPage(url, text(document.get("title")), page_text)
        response.pages.open(url)
        response.facts.note(time=first(mapping(content), "retrieved_at", "retrievedAt"))


def read_citation(citation: Object, response: Response, anchor: Anchor | None = WHOLE_BLOCK) -> None:
    url = text(first(citation, "url", "source")) or _document_url(citation, response)
    response.facts.note(provider="anthropic")
    response.cite(CitedSource(url, quote=text(first(citation, "cited_text", "citedText"))), anchor)


def _document_url(citation: Object, response: Response) -> str:
    """The URL of the cited document, by its text or title. Its index may count documents that the log omits."""
    title, quote = text(citation.get("document_title")), text(citation.get("cited_text")).strip()
    indexed = response.pages.by_id.get(str(citation.get("document_index")))
    documents = [document for document in (indexed, *response.pages.by_id.values()) if document]
    possible = [document for document in documents if not (title and document.title and title != document.title)]
    best_first = [
        *(document for document in possible if quote and quote in document.text),
        *(document for document in possible if title and title == document.title),
        *(document for document in possible if document is indexed and not document.text),
    ]
    return best_first[0].url if best_first else ""
