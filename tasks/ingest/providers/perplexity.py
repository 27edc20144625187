"""What Perplexity adds to OpenAI's shapes: numbered sources, with snippets."""

from citewatch.schemas.verdicts import Kind
from citewatch.tasks.ingest.responses import Response
from citewatch.tasks.ingest.values import Object, listed, mappings, text


def read_sources(value: Object, response: Response) -> None:
    results = mappings(value.get("search_results"))
    urls = [url for url in listed(value.get("citations")) if isinstance(url, str)]
    urls = urls or [text(result.get("url")) for result in results]
    for number, url in enumerate(urls, 1):
        response.sources[str(number)] = url
        response.cite(url)
    cited = set(urls)
    for result in results:
        if text(result.get("url")) in cited:
            response.cite(result.get("url"), result.get("snippet"), Kind.SNIPPET)


def read_output_item(item: Object, response: Response) -> None:
    """In the Agent API, the answer's markers are the ids of search results."""
    if item.get("type") == "search_results":
        response.provider = "perplexity"
        response.saw_tools()
        for result in mappings(item.get("results")):
            response.sources[str(result.get("id"))] = text(result.get("url"))
            response.cite(result.get("url"), result.get("snippet"), Kind.SNIPPET)
    elif item.get("type") == "fetch_url_results":
        for page in mappings(item.get("contents")):
            response.open(page.get("url"))
