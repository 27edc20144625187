"""What Perplexity adds to OpenAI's shapes: numbered sources with snippets, not all of which the answer cites."""

from citewatch.tasks.ingest.responses import CitedSource, Response
from citewatch.tasks.ingest.values import Object, first, listed, mappings, text


def read_sources(value: Object, response: Response) -> None:
    results = mappings(first(value, "search_results", "searchResults"))
    snippets = {text(result.get("url")): text(result.get("snippet")) for result in results}
    urls = [url for url in listed(value.get("citations")) if isinstance(url, str)]
    for number, url in enumerate(urls or [text(each.get("url")) for each in results], 1):
        earlier = response.listed.get(str(number))
        if snippets.get(url) or not earlier or earlier.url != url:
            response.listed[str(number)] = CitedSource(url, snippet=snippets.get(url, ""))


def read_output_item(item: Object, response: Response) -> None:
    """In the Agent API, the answer's markers are the ids of search results."""
    if item.get("type") == "search_results":
        response.facts.provider = "perplexity"
        response.pages.saw_tools()
        for result in mappings(item.get("results")):
            source = CitedSource(text(result.get("url")), snippet=text(result.get("snippet")))
            response.listed[str(result.get("id"))] = source
    elif item.get("type") == "fetch_url_results":
        for page in mappings(item.get("contents")):
            response.pages.open(page.get("url"))
