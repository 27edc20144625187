"""Judges quotes against pages. It sees the quote, the URL and the page, and nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import duckdb

from citewatch.schemas.judgements import Finding
from citewatch.schemas.pages import Page, Unreadable
from citewatch.schemas.verdicts import Outcome, Verdict
from citewatch.tasks.checks.quote.forms import strict_forms
from citewatch.tasks.checks.quote.misses import grade_miss
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.passages import with_passage
from citewatch.tasks.checks.quote.places import MOST_HITS_TRIED
from citewatch.tasks.checks.quote.quotes import Piece, QuoteVariant, is_artefact, variants_of
from citewatch.tasks.checks.quote.rules import Positions, QuoteSearch, SearchedPage, first_match
from citewatch.tasks.checks.quote.words import MIN_QUOTE_WORDS, is_long_enough
from citewatch.warehouse.statements import statement


@dataclass(frozen=True, slots=True)
class QuotedPage:
    """A page and the quotes that cite it. A bare link has None for a quote."""

    url: str
    page: Page
    quotes: Sequence[str | None]


def judge_pages(pages: Sequence[QuotedPage]) -> list[list[Finding]]:
    """For each page, one finding for each of its quotes, in order. Safe to call from threads."""
    return [
        [_judge(cited, quote, searches) for quote in cited.quotes]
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
    if not quotes:
        return []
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


def _judge(cited: QuotedPage, quote: str | None, searches: dict[str, QuoteSearch]) -> Finding:
    unreadable = cited.page.unreadable
    if quote is None:
        return _refuse(Outcome.NO_QUOTE, "the log gave a link only", unreadable)
    if quote not in searches:
        finding = _refuse(Outcome.TOO_SHORT, f"under {MIN_QUOTE_WORDS} words could match by accident", unreadable)
    elif unreadable:
        note = f"{unreadable.seen}; seen in the preview" if first_match(searches[quote]) else unreadable.seen
        finding = Finding(Verdict.UNREADABLE, unreadable.outcome, unreadable.rule, note=note)
    else:
        finding = _compare(cited, searches[quote])
    return replace(finding, artefact=True) if is_artefact(quote) else finding


def _refuse(outcome: Outcome, why: str, unreadable: Unreadable | None) -> Finding:
    note = f"{why}; the page is unreadable ({unreadable.outcome}): {unreadable.seen}" if unreadable else why
    return Finding(Verdict.REFUSED, outcome, outcome.value, note=note)


def _compare(cited: QuotedPage, search: QuoteSearch) -> Finding:
    if match := first_match(search):
        finding = Finding(Verdict.ON_PAGE, match.outcome, match.rule, match_fraction=1.0)
        return with_passage(finding, cited.url, cited.page, match.spans)
    finding, spans = grade_miss(search.variants[-1], search.index)
    return with_passage(finding, cited.url, cited.page, spans)
