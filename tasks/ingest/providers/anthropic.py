"""Anthropic's Messages. `cited_text` is a real quote."""

from citewatch.schemas.verdicts import Kind
from citewatch.tasks.ingest.responses import WHOLE, OpenedPage, Part, Response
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
    kind = text(value.get("type"))
    if "stop_reason" in value and "content" in value:
        return WHOLE
    return _EVENTS.get(kind)


def read(value: Object, response: Response) -> None:
    response.provider = "anthropic"
    match value.get("type"):
        case "message_start":
            _read_message(mapping(value.get("message")), response)
        case "content_block_start":
            read_block(mapping(value.get("content_block")), response)
        case "content_block_delta":
            delta = mapping(value.get("delta"))
            response.write(delta.get("text"))
            for citation in mappings(delta.get("citation")):
                read_citation(citation, response)
        case "content_block_stop":
            end_block(response)
        case _:
            _read_message(value, response)


def _read_message(message: Object, response: Response) -> None:
    response.describe(ref=message.get("id"), model=message.get("model"))
    response.write(message.get("content"))
    for block in mappings(message.get("content")):
        read_block(block, response)
        end_block(response)


def read_block(block: Object, response: Response) -> None:
    match block.get("type"):
        case "text":
            response.write(block.get("text"))
            for citation in mappings(block.get("citations")):
                read_citation(citation, response)
        case "web_search_tool_result":
            response.saw_tools()
            response.start_paragraph()
        case "web_fetch_tool_result":
            response.saw_tools()
            response.start_paragraph()
            _read_fetch(mapping(block.get("content")), response)


def end_block(response: Response) -> None:
    response.anchors += [(response.length, url) for url in response.unplaced]
    response.unplaced.clear()


def read_citation(citation: Object, response: Response) -> None:
    url = text(first(citation, "url", "source")) or _document_url(citation, response)
    response.provider = response.provider or "anthropic"
    response.cite(url, citation.get("cited_text"), Kind.QUOTE)
    if url:
        response.unplaced.append(url)


def _read_fetch(result: Object, response: Response) -> None:
    if url := text(result.get("url")):
        document = mapping(result.get("content"))
        source = mapping(document.get("source"))
        page_text = text(source.get("data")) if source.get("type") == "text" else ""
        response.documents[str(len(response.documents))] = OpenedPage(url, text(document.get("title")), page_text)
        response.open(url)
        response.describe(time=result.get("retrieved_at"))


def _document_url(citation: Object, response: Response) -> str:
    """The URL of the cited document, by its text or title. Its index may count documents that the log omits."""
    title, quote = text(citation.get("document_title")), text(citation.get("cited_text")).strip()
    indexed = response.documents.get(str(citation.get("document_index")))
    documents = [document for document in (indexed, *response.documents.values()) if document]
    possible = [document for document in documents if not (title and document.title and title != document.title)]
    best_first = [
        *(document for document in possible if quote and quote in document.text),
        *(document for document in possible if title and title == document.title),
        *(document for document in possible if document is indexed and not document.text),
    ]
    return best_first[0].url if best_first else ""
