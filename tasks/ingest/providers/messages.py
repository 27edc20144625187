"""An assistant's message outside its response, as traces, frameworks and chat completions hold it."""

from citewatch.schemas.verdicts import Kind
from citewatch.tasks.ingest.cleaning import is_web_address
from citewatch.tasks.ingest.providers import anthropic, cohere, gemini, litellm, perplexity
from citewatch.tasks.ingest.responses import WHOLE, Part, Response
from citewatch.tasks.ingest.values import Object, first, listed, mapping, mappings, text

_BLOCKS = frozenset(
    {"text", "output_text", "message", "web_search_call", "web_search_tool_result", "web_fetch_tool_result"}
)
_OTHER_BLOCKS = frozenset({"thinking", "reasoning", "tool_use", "server_tool_use", "function_call"})


def part_of(value: Object) -> Part | None:
    is_message = value.get("role") in ("assistant", "model") or value.get("type") in ("ai", "AIMessageChunk")
    if is_message and ("content" in value or "parts" in value or "tool_calls" in value):
        return WHOLE if not _has_own_list(value) else None
    return None


def _has_own_list(message: Object) -> bool:
    """Whether an application added citations of its own making, which are read as a table's are."""
    is_own = any("sources" not in citation for citation in mappings(message.get("citations")))  # unlike Cohere's
    return is_own or bool(first(message, "sources", "references"))


def is_content(items: list[object]) -> bool:
    """Whether this is a message's list of blocks, or a response's list of output items, on its own."""
    kinds = {text(mapping(item).get("type")) for item in items}
    return kinds <= _BLOCKS | _OTHER_BLOCKS and not any("model" in mapping(item) for item in items) and bool(kinds)


def read(value: Object, response: Response) -> None:
    extras = mapping(value.get("additional_kwargs")) | mapping(value.get("response_metadata"))  # LangChain's
    response.describe(ref=value.get("id"), model=value.get("model") or first(extras, "model_name", "model"))
    litellm.read_tool_results(value, response)
    response.write(value.get("content"))
    for block in mappings(first(value, "content", "parts")):
        read_block(block, response)
    read_annotations(value, response)
    litellm.read_citations(value, response)
    cohere.read_citations(value.get("citations"), response)
    perplexity.read_sources(value | extras, response)
    gemini.read_metadata(extras, response)


def read_block(block: Object, response: Response) -> None:
    """One block of content, or one of OpenAI's output items."""
    match block.get("type"):
        case "message":
            if block.get("role", "assistant") == "assistant":
                response.write(block.get("content"))
                for inner in mappings(block.get("content")):
                    if inner.get("type") != "message":
                        read_block(inner, response)
        case "web_search_call":
            _read_web_action(block, response)
        case "output_text":
            response.start_paragraph()
            response.write(block.get("text"))
            read_annotations(block, response)
        case "text" | None if not block.get("thought"):
            response.block_start = response.length
            response.write(block.get("content"))  # OpenTelemetry's name for it
            anthropic.read_block(block | {"type": "text"}, response)
            anthropic.end_block(response)
            read_annotations(block, response)
        case _:
            anthropic.read_block(block, response)


def read_annotations(holder: Object, response: Response) -> None:
    """The indices of a `url_citation` point into the answer. Only OpenRouter adds text from the page."""
    for annotation in listed(holder.get("annotations")):
        citation = mapping(mapping(annotation).get("url_citation")) or mapping(annotation)
        url = citation.get("url") or (citation.get("source") if is_web_address(citation.get("source")) else None)
        if not url:  # an uploaded file
            continue
        # LangChain's `cited_text` is Anthropic's quote, but for Gemini it is the model's claim.
        if citation.get("cited_text") and "claude" in (response.model or response.context.labels.get("model", "")):
            response.cite(url, citation["cited_text"], Kind.QUOTE)
        else:
            response.cite(url, citation.get("content"), Kind.SNIPPET)
        end = first(citation, "end_index", "endIndex")
        if isinstance(end, int) and 0 < end <= response.length - response.block_start:
            response.anchors.append((response.block_start + end, text(url)))


def _read_web_action(call: Object, response: Response) -> None:
    action = mapping(call.get("action"))
    if action:
        response.saw_tools()
    if action.get("type") in ("open_page", "find_in_page", "find") and call.get("status") not in (
        "failed",
        "in_progress",
    ):
        response.open(action.get("url"))
