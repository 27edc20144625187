"""An assistant's message outside its response, as traces and frameworks hold it. Its blocks may be any provider's."""

from citewatch.tasks.ingest.providers import (
    annotations,
    anthropic,
    azure,
    bedrock,
    cohere,
    gemini,
    langchain,
    litellm,
    mistral,
    perplexity,
    vercel,
)
from citewatch.tasks.ingest.responses import WHOLE, Part, Response
from citewatch.tasks.ingest.values import Object, first, listed, mapping, mappings, text

_BLOCKS = frozenset(
    {"text", "output_text", "message", "thinking", "redacted_thinking", "reasoning", "tool_reference"}
    | {"web_search_call", "web_search_tool_result", "web_fetch_tool_result", "server_tool_use", "tool_use"}
    | {"function_call", "server_tool_call", "server_tool_result", "tool_call"}
)
# With any other member, an object with a type and a text is rather a row of the application's own.
_TEXT_MEMBERS = frozenset(
    {"type", "text", "id", "index", "citations", "annotations", "extras", "state", "logprobs", "phase", "parsed_output"}
    | {"providerMetadata", "providerOptions"}
)


def part_of(value: Object) -> Part | None:
    is_message = value.get("role") in ("assistant", "model") or value.get("type") in ("ai", "AIMessageChunk")
    if not is_message or value.keys().isdisjoint(("content", "parts", "tool_calls")) or _has_own_list(value):
        return None
    stream_id = text(value.get("id")) if value.get("type") == "AIMessageChunk" else ""
    return Part(stream_id=stream_id) if stream_id else WHOLE


def _has_own_list(message: Object) -> bool:
    """Whether an application added citations of its own making, which are read as a table's are."""
    is_own = any("sources" not in citation for citation in mappings(message.get("citations")))  # unlike Cohere's
    return is_own or bool(first(message, "sources", "references"))


def part_of_block(value: Object) -> Part | None:
    """A file that is one array of blocks is read a block at a time, as a stream is."""
    kind = text(value.get("type"))
    if "text" in value and any(each.get("type") == "citation" for each in mappings(value.get("annotations"))):
        return Part()  # LangChain's, whose `cited_text` must not be read as a table's quote
    if kind in ("text", "output_text"):
        is_own = any(not {"cited_text", "location"} & each.keys() for each in mappings(value.get("citations")))
        is_own |= any(isinstance(each, str) for each in listed(value.get("citations")))
        return Part() if value.keys() <= _TEXT_MEMBERS and not is_own else None
    is_tool = kind.endswith(("_tool_result", "_tool_use", "_call")) and "url" not in value
    is_block = is_tool or kind in _BLOCKS - {"message"} or "citationsContent" in value
    return Part() if is_block else None


def is_content(items: list[object]) -> bool:
    """Whether this is a message's list of blocks, or a response's list of output items, on its own."""
    blocks = mappings(items)
    if len(blocks) < len(items) or any("model" in block or "snapshot" in block for block in blocks):
        return False
    kinds = {text(block.get("type")) for block in blocks}
    is_known = bool(kinds & _BLOCKS) and "" not in kinds and "text-delta" not in kinds
    return is_known or any("citationsContent" in block for block in blocks)


def read(value: Object, response: Response) -> None:
    extras = mapping(value.get("additional_kwargs")) | mapping(value.get("response_metadata"))  # LangChain's
    response.facts.note(ref=value.get("id"), model=value.get("model") or first(extras, "model_name", "model"))
    litellm.read_tool_results(value, response)
    response.text.write(value.get("content"))
    for block in mappings(first(value, "content", "parts")):
        read_block(block, response)
    for holder in (value, extras):
        annotations.read(holder.get("annotations"), response)
        azure.read_context(holder, response)
        cohere.read_citations(holder.get("citations"), response)
    litellm.read_citations(value, response)
    perplexity.read_sources(value | extras, response)
    gemini.read_metadata(extras, response)


def read_block(block: Object, response: Response) -> None:
    """One block of content, one of the AI SDK's parts, or one of OpenAI's output items."""
    match block.get("type"):
        case "message":
            if block.get("role", "assistant") == "assistant":
                response.text.start_paragraph()
                response.text.write(block.get("content"))
                for inner in mappings(block.get("content")):
                    if inner.get("type") != "message":
                        read_block(inner, response)
        case "web_search_call":
            annotations.read_web_action(mapping(block.get("action")), block.get("status"), response)
        case "web_search_tool_result" | "web_fetch_tool_result":
            anthropic.read_block(block, response)
        case "server_tool_call" | "server_tool_result":
            langchain.read_tool_block(block, response)
        case "tool_reference" | "reference":
            mistral.read_chunk(block, response)
        case None if "citationsContent" in block:
            bedrock.read_block(block, response)
        case None if vercel.is_result(block):
            for part in vercel.parts_of_result(block):
                read_block(part, response)
        case "text" | "output_text" | None if not block.get("thought"):
            _read_text(block, response)
            vercel.read_part(block, response)
        case _:
            vercel.read_part(block, response)


def _read_text(block: Object, response: Response) -> None:
    if block.get("type") == "output_text":
        response.text.start_paragraph()
    response.text.start_block(block.get("index"))
    response.text.write(first(block, "text", "content"))  # The second is OpenTelemetry's name for it.
    for citation in mappings(block.get("citations")):
        if "location" in citation:
            bedrock.read_citations(citation, response)
        else:
            anthropic.read_citation(citation, response)
    for annotation in mappings(block.get("annotations")):
        if annotation.get("type") == "citation":
            langchain.read_citation(annotation, response)
        else:
            annotations.read(annotation, response)
