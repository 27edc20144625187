"""Tavily, Exa and Perplexity's Search, where a product shows their results. Their extracts are snippets."""

from citewatch.schemas.verdicts import Kind
from citewatch.tasks.ingest.responses import WHOLE, Part, Response
from citewatch.tasks.ingest.values import Object, first, listed, mappings


def _provider_of(value: Object) -> str:
    if "query" in value and "response_time" in value and "results" in value:
        return "tavily"
    if "id" in value and any({"snippet", "last_updated"} <= result.keys() for result in mappings(value.get("results"))):
        return "perplexity"
    is_exa = any(result.get("id") == result.get("url", "") for result in mappings(first(value, "results", "citations")))
    return "exa" if is_exa and ("requestId" in value or "costDollars" in value) else ""


def part_of(value: Object) -> Part | None:
    return WHOLE if _provider_of(value) else None


def read(value: Object, response: Response) -> None:
    if response.context.trace:  # There, they are a tool's results, which the answer may not have cited.
        return
    response.provider = _provider_of(value)
    response.describe(ref=first(value, "request_id", "requestId", "id"))
    for result in mappings(first(value, "results", "citations")):
        for snippet in listed(result.get("highlights")) or [first(result, "content", "snippet")]:
            response.cite(result.get("url"), snippet, Kind.SNIPPET)
