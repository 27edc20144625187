"""Tavily, Exa and Perplexity's Search, where a product shows their results. Their extracts are snippets."""

from citewatch.tasks.ingest.responses import WHOLE, CitedSource, Part, Response
from citewatch.tasks.ingest.values import Object, first, listed, mappings, text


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
    response.facts.provider = _provider_of(value)
    response.facts.note(ref=first(value, "request_id", "requestId", "id"))
    for result in mappings(first(value, "results", "citations")):
        for snippet in listed(result.get("highlights")) or [first(result, "content", "snippet")]:
            response.cite(CitedSource(text(result.get("url")), snippet=text(snippet)))
