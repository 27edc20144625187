"""Judges quotes against pages. It sees the quote, the URL and the page, and nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewatch.schemas.judgements import Finding
from citewatch.schemas.pages import Page, Unreadable
from citewatch.schemas.verdicts import Outcome, Verdict
from citewatch.tasks.checks.quote.misses import grade_miss
from citewatch.tasks.checks.quote.passages import with_passage
from citewatch.tasks.checks.quote.quotes import is_artefact, readings_of
from citewatch.tasks.checks.quote.rules import Search, SearchedPage, first_match
from citewatch.tasks.checks.quote.whole_quotes import match_whole_quotes
from citewatch.tasks.checks.quote.words import MIN_QUOTE_WORDS, is_long_enough


@dataclass(frozen=True, slots=True)
class Case:
    """A page and the quotes that cite it. A bare link has None for a quote."""

    url: str
    page: Page
    quotes: Sequence[str | None]


def judge_pages(cases: Sequence[Case]) -> list[list[Finding]]:
    """For each case one finding a quote, in order. Threads may call this at once."""
    return [
        [_judge(case, quote, searches) for quote in case.quotes]
        for case, searches in zip(cases, _prepare_searches(cases), strict=True)
    ]


def _prepare_searches(cases: Sequence[Case]) -> list[dict[str, Search]]:
    """For each case, its quotes that are long enough, each with DuckDB's answer."""
    pages: list[str] = []
    asked = []
    for n, case in enumerate(cases):
        if quotes := [quote for quote in dict.fromkeys(case.quotes) if quote and is_long_enough(quote)]:
            index = SearchedPage(case.page)
            asked += [(n, quote, len(pages), index, readings_of(quote)) for quote in quotes]
            pages.append(index.loose)
    matches = match_whole_quotes(pages, [(page, readings[0].whole.loose) for _, _, page, _, readings in asked])
    searches: list[dict[str, Search]] = [{} for _ in cases]
    for (n, quote, _, index, readings), match in zip(asked, matches, strict=True):
        searches[n][quote] = Search(index, readings, match)
    return searches


def _judge(case: Case, quote: str | None, searches: dict[str, Search]) -> Finding:
    unreadable = case.page.unreadable
    if quote is None:
        return _refuse(Outcome.NO_QUOTE, "the log gave a link only", unreadable)
    if quote not in searches:
        finding = _refuse(Outcome.TOO_SHORT, f"under {MIN_QUOTE_WORDS} words could match by accident", unreadable)
    elif unreadable:
        note = f"{unreadable.seen}; seen in the preview" if first_match(searches[quote]) else unreadable.seen
        finding = Finding(Verdict.UNREADABLE, unreadable.outcome, unreadable.rule, note=note)
    else:
        finding = _compare(case, searches[quote])
    return replace(finding, artefact=True) if is_artefact(quote) else finding


def _refuse(outcome: Outcome, why: str, unreadable: Unreadable | None) -> Finding:
    note = f"{why}; the page is unreadable ({unreadable.outcome}): {unreadable.seen}" if unreadable else why
    return Finding(Verdict.REFUSED, outcome, outcome.value, note=note)


def _compare(case: Case, search: Search) -> Finding:
    if match := first_match(search):
        finding = Finding(Verdict.ON_PAGE, match.outcome, match.rule, match_fraction=1.0)
        return with_passage(finding, case.url, case.page, match.spans)
    finding, spans = grade_miss(search.readings[-1], search.index)
    return with_passage(finding, case.url, case.page, spans)
