"""What OpenAI's APIs have in common, and others copy: `url_citation` annotations, and the actions of a web search."""

from citewatch.tasks.ingest.answers.text import Anchor
from citewatch.tasks.ingest.cleaning import is_web_address
from citewatch.tasks.ingest.responses import CitedSource, Response
from citewatch.tasks.ingest.values import Object, first, mapping, mappings, number, plain_name, text


def read(annotations: object, response: Response) -> None:
    """The indices point into the answer. Only OpenRouter adds text from the page."""
    for place, annotation in enumerate(mappings(annotations)):
        citation = mapping(first(annotation, "url_citation", "urlCitation")) or annotation
        url = text(citation.get("url") or (citation.get("source") if is_web_address(citation.get("source")) else None))
        source = CitedSource(url, snippet=text(citation.get("content")), title=text(citation.get("title")))
        start, end = number(citation, "start_index", "startIndex"), number(citation, "end_index", "endIndex")
        # That is a search result, which the answer may cite by its number or with a link. Some SDKs drop a 0.
        if url and (end == 0 or (end is None and citation is not annotation)):
            response.list_next(source._replace(name=str(place)))  # A page that is listed twice takes up two numbers.
        elif url or "citation" in text(annotation.get("type")):  # Without a URL, it cites an uploaded file.
            response.cite(source, None if end is None else Anchor(end if start is None else start, end))


def read_web_action(action: Object, status: object, response: Response) -> None:
    if action:
        response.pages.saw_tools()
    if plain_name(action.get("type")) in ("openpage", "findinpage", "find") and status not in ("failed", "in_progress"):
        response.pages.open(action.get("url"))
