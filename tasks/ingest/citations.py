"""The citations of one answer, each once, from all the places where a log repeats that answer."""

from collections.abc import Iterator
from dataclasses import replace

from citewatch.schemas.settings.logs import LogSettings
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.ingest.answers import AnswerReading, read_answer
from citewatch.tasks.ingest.answers.text import MarkTarget
from citewatch.tasks.ingest.fields import Citation, Context
from citewatch.tasks.ingest.limits import DOCUMENT_WITHOUT_URL, UNKNOWN_SHAPE, UnreadableRowError
from citewatch.tasks.ingest.providers import gemini, makers
from citewatch.tasks.ingest.responses import CitedSource, Response, page_key

_UNREAD = AnswerReading([], [], {})


def citations_of(responses: list[Response], settings: LogSettings) -> Iterator[Citation]:
    # The fullest account of the answer comes first, and gives the labels.
    responses = sorted(responses, key=lambda each: (not each.cited, not each.listed, not each.facts.model))
    has_sources = any(_has_sources(response) for response in responses)
    found: dict[MarkTarget, Citation] = {}
    sources: list[CitedSource] = []
    claims: dict[MarkTarget, list[str]] = {}
    for response in responses:
        reads_quotations = settings.quotes_in_answers or (response.is_bare_answer and not has_sources)
        reading = _UNREAD
        if settings.claims or (response.text and (reads_quotations or response.listed or not has_sources)):
            markers = {marker: source.target.url for marker, source in response.listed.items()}
            reading = read_answer(response.text, markers, with_claims=settings.claims)
        context = _context_of(response, settings)
        for source, line in _cited_sources(response, reading).items():
            sources.append(source)
            found.setdefault(source.target, Citation(*source.target, source.kind, context, line))
        for url, words, alternatives, is_guess in reading.quotations if reads_quotations else ():
            quotation = Citation(url, words, Kind.QUOTE, context, response.line, alternatives, is_guess)
            found.setdefault(MarkTarget(url, words), quotation)
        for url in () if has_sources else reading.urls:
            found.setdefault(MarkTarget(url), Citation(url, "", Kind.LINK, context, response.line))
        for target, sentences in reading.claims.items():
            claims.setdefault(target, []).extend(sentences)

    kept = _with_links_where_needed(found)
    _add_claims(kept, claims)
    yield from _completed(kept, sources, responses, settings)
    unread = next((response for response in responses if response.unread_urls), None)
    if unread and not has_sources and not set(map(page_key, unread.unread_urls)) <= {page_key(url) for url, _ in found}:
        yield Citation(UnreadableRowError(UNKNOWN_SHAPE), None, Kind.LINK, _context_of(unread, settings), unread.line)


def _has_sources(response: Response) -> bool:
    """Whether the provider says what is cited. If not, the links in the answer do."""
    listed = response.listed.values()
    return any(source.target.url for source in response.cited) or any(not source.only_if_marked for source in listed)


def _cited_sources(response: Response, reading: AnswerReading) -> dict[CitedSource, int]:
    """Those that the provider cites, and the listed ones that the answer marks. If it marks none, the list counts."""
    urls = {source: source.target.url for source in response.listed.values()}
    linked = set(map(page_key, set(reading.urls).difference(urls.values()))) if urls else set()
    listed = [source for source, url in urls.items() if url in reading.urls or page_key(url) in linked]
    if not listed and not response.cited:
        listed = [source for source in response.listed.values() if not source.only_if_marked]
    return dict.fromkeys(listed, response.line) | response.cited


def _with_links_where_needed(found: dict[MarkTarget, Citation]) -> dict[MarkTarget, Citation]:
    """A URL with a quote needs no row as a bare link, unless it is another quote's alternative."""
    alternatives = {url: citation for citation in found.values() for url in citation.alternatives}
    quoted = {url for url, quote in found if quote} - alternatives.keys()
    kept = {target: citation for target, citation in found.items() if target.quote or target.url not in quoted}
    for url, citation in alternatives.items():
        kept.setdefault(MarkTarget(url), Citation(url, "", Kind.LINK, citation.context, citation.line))
    return kept


def _add_claims(citations: dict[MarkTarget, Citation], claims: dict[MarkTarget, list[str]]) -> None:
    """Gives each sentence to its citation. One that cites only a page goes to that page's link or first quote."""
    by_page: dict[str, Citation] = {}
    for target in sorted(citations, key=lambda target: bool(target.quote)) if claims else ():
        by_page.setdefault(page_key(target.url), citations[target])
    placed: set[tuple[str, str]] = set()
    for target in sorted(claims, key=lambda target: target not in citations or not target.quote):
        page, own = page_key(target.url), citations.get(target)
        if citation := own or by_page.get(page):
            new = [claim for claim in claims[target] if own or (page, claim) not in placed]
            placed.update((page, claim) for claim in new)
            citation.claims += tuple(new)


def _completed(
    citations: dict[MarkTarget, Citation], sources: list[CitedSource], responses: list[Response], settings: LogSettings
) -> Iterator[Citation]:
    """Adds what is known of each page: whether it was opened, its publisher, and its text."""
    opened = {key for response in responses for key in response.pages.opened}
    shows_all_opened = {response.pages.shows_all_opened for response in responses} - {None} == {True}
    by_url: dict[str, list[CitedSource]] = {}
    for source in sources:
        by_url.setdefault(source.target.url, []).append(source)
    has_reject = False
    for (url, _), citation in citations.items():
        labels, own = dict(citation.context.labels), by_url.get(url, [])
        if opened and page_key(url) in opened:
            labels["opened"] = "true"
        elif shows_all_opened:
            labels.setdefault("opened", "false")
        chunks = dict.fromkeys(source.chunk for source in own if source.chunk and settings.document_field)
        citation.context = replace(citation.context, labels=labels, document="\n\n".join(chunks))
        citation.site = next(filter(None, map(gemini.publisher_of, own)), None)
        if own and not own[0].url.strip() and not (url and chunks):
            if not has_reject:  # One for the answer will do.
                yield replace(citation, url=UnreadableRowError(DOCUMENT_WITHOUT_URL))
            has_reject = True
        else:
            yield citation


def _context_of(response: Response, settings: LogSettings) -> Context:
    outer, facts = response.context, response.facts
    provider = makers.provider_label(outer.labels.get("provider") or facts.provider, response.model)
    labels = outer.labels | {"provider": provider, "model": response.model}
    return Context(
        times=(*outer.times, facts.time),
        ref=outer.ref if settings.ref_field else outer.trace or facts.ref or outer.ref,
        labels={label: value for label, value in labels.items() if value},
        answer=str(response.text) if settings.claims else "",
    )
