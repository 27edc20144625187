"""Judges quotes against pages. It sees the quote, the URL and the page, and nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest

import duckdb

from citewatch.schemas.judgements import Finding
from citewatch.schemas.pages import Page, Span, Unreadable
from citewatch.schemas.verdicts import Kind, Outcome, Verdict
from citewatch.tasks.checks.quote.forms import strict_forms
from citewatch.tasks.checks.quote.misses import grade_miss, grade_snippet
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.passages import with_passage
from citewatch.tasks.checks.quote.places import MOST_HITS_TRIED
from citewatch.tasks.checks.quote.quotes import Piece, QuoteVariant, is_artefact, spellings_of, variant_of, variants_of
from citewatch.tasks.checks.quote.rules import Positions, QuoteSearch, SearchedPage, first_match
from citewatch.tasks.checks.quote.snippets import find_passages
from citewatch.tasks.checks.quote.words import MIN_QUOTE_WORDS, is_long_enough
from citewatch.warehouse.statements import statement


@dataclass(frozen=True, slots=True)
class QuotedPage:
    """A page and the quotes that cite it. A bare link has None for a quote."""

    url: str
    page: Page
    quotes: Sequence[str | None]
    kinds: Sequence[str] = ()  # one for each quote; empty if none is a snippet


def judge_pages(pages: Sequence[QuotedPage]) -> list[list[Finding]]:
    """For each page, one finding for each of its quotes, in order. Safe to call from threads."""
    return [
        [_judge(cited, quote, kind, searches) for quote, kind in zip_longest(cited.quotes, cited.kinds)]
        for cited, searches in zip(pages, _prepare_searches(pages), strict=True)
    ]


def _prepare_searches(pages: Sequence[QuotedPage]) -> list[dict[str, QuoteSearch]]:
    """For each page, its quotes that are long enough, each with the positions at which DuckDB found it."""
    indexes: list[SearchedPage] = []
    asked: list[tuple[int, str, int, list[QuoteVariant]]] = []
    for n, cited in enumerate(pages):
        if quotes := [quote for quote in dict.fromkeys(cited.quotes) if quote and is_long_enough(quote)]:
            asked += [(n, quote, len(indexes), variants_of(quote)) for quote in quotes]
            indexes.append(SearchedPage(cited.page))
    found = iter(match_quotes(indexes, [(at, variant.whole) for _, _, at, variants in asked for variant in variants]))
    searches: list[dict[str, QuoteSearch]] = [{} for _ in pages]
    for n, quote, at, variants in asked:
        searches[n][quote] = QuoteSearch(indexes[at], variants, [next(found) for _ in variants])
    return searches


def match_quotes(pages: Sequence[PageIndex], quotes: Sequence[tuple[int, Piece]]) -> list[Positions]:
    """Finds whole quotes in one DuckDB query. Each comes with the number of its page in `pages`."""
    if not quotes or not any(page.text for page in pages):
        return [Positions([], []) for _ in quotes]
    parameters = {
        "loose_pages": [page.loose for page in pages],
        "strict_pages": [page.strict for page in pages],
        "quote_pages": [number + 1 for number, _ in quotes],
        "loose_quotes": [quote.loose for _, quote in quotes],
        "strict_quotes": strict_forms([quote.text for _, quote in quotes]),
        "most_hits": MOST_HITS_TRIED,
    }
    with _database().cursor() as cursor:
        return [Positions(*row) for row in cursor.execute(statement("steps/match_quotes"), parameters).fetchall()]


@cache
def _database() -> duckdb.DuckDBPyConnection:
    """An empty database. It has one thread, since each core has a reader process of its own."""
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


def _judge(cited: QuotedPage, quote: str | None, kind: str | None, searches: dict[str, QuoteSearch]) -> Finding:
    unreadable = cited.page.unreadable
    if quote is None:
        return _refuse(Outcome.NO_QUOTE, "the log gave a link only", unreadable)
    if quote not in searches:
        finding = _refuse(Outcome.TOO_SHORT, f"under {MIN_QUOTE_WORDS} words could match by accident", unreadable)
    elif unreadable:
        note = f"{unreadable.seen}; seen in the preview" if first_match(searches[quote]) else unreadable.seen
        finding = Finding(Verdict.UNREADABLE, unreadable.outcome, unreadable.rule, note=note)
    else:
        finding = _compare(cited, searches[quote], kind)
    return replace(finding, artefact=True) if is_artefact(quote) else finding


def _refuse(outcome: Outcome, why: str, unreadable: Unreadable | None) -> Finding:
    note = f"{why}; the page is unreadable ({unreadable.outcome}): {unreadable.seen}" if unreadable else why
    return Finding(Verdict.REFUSED, outcome, outcome.value, note=note)


def _compare(cited: QuotedPage, search: QuoteSearch, kind: str | None) -> Finding:
    if match := first_match(search):
        finding = Finding(Verdict.ON_PAGE, match.outcome, match.rule, match_fraction=1.0)
        return with_passage(finding, cited.url, cited.page, match.spans)
    if kind == Kind.SNIPPET:
        finding = _compare_snippet(cited.url, search)
    else:
        finding, spans = grade_miss(search.variants[-1], search.index)
        finding = with_passage(finding, cited.url, cited.page, spans)
    # A passage that has all or half of the quote's words is in the quote's language, so only the others need the test.
    if finding.outcome in (Outcome.MOSTLY_MISSING, Outcome.MISSING) and (
        language := search.index.languages.foreign_language(search.variants[-1].whole.text)
    ):
        return _refuse(Outcome.OTHER_LANGUAGE, f"no passage of the page is in the quote's language ({language})", None)
    return finding


def _compare_snippet(url: str, search: QuoteSearch) -> Finding:
    index = search.index.with_head

    def find(passage: str) -> Sequence[Span]:
        match = first_match(QuoteSearch.of(index, [variant_of(passage, False)]))
        return match.spans if match else ()

    as_given = search.variants[0].whole.text
    plainest = spellings_of(as_given, lone_numbers=False)[-1]  # providers put full stops between a table's cells
    passages = find_passages(plainest, index, find)
    if passages.missed and as_given != plainest and not (again := find_passages(as_given, index, find)).missed:
        passages = again  # the page shows the markup as text
    if passages.spans and not passages.missed:
        finding = Finding(Verdict.ON_PAGE, Outcome.ELIDED, "snippet_passages", match_fraction=1.0)
        return with_passage(finding, url, index.page, list(dict.fromkeys(passages.spans)))
    finding, spans = grade_snippet(passages.missed or [plainest], passages.found_words, index)
    return with_passage(finding, url, index.page, spans)
