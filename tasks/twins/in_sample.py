"""Looks for missed quotes in the other pages of their sample."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from citewatch.schemas.pages import Format, Page, VisibleText
from citewatch.schemas.verdicts import Verdict
from citewatch.tasks.judge.judge import Case, judge_pages
from citewatch.tasks.twins.anchors import propose
from citewatch.tasks.twins.records import Miss, Twin
from citewatch.warehouse.statements import statement
from citewatch.warehouse.views import Row, Views

_HOW = "sample"
_PAGES_AT_ONCE = 32


def twins_in_sample(views: Views, misses: Sequence[Miss]) -> dict[str, Twin]:
    """By citation."""
    found = {row["quote"]: Twin(**row["twin"], how=_HOW) for row in views.stream("twins/judged_elsewhere")}
    missed_on: defaultdict[str, set[str]] = defaultdict(set)
    for miss in misses:
        if miss.quote not in found:
            missed_on[miss.quote].add(miss.fetch_id)
    if missed_on:
        pages = {row["fetch_id"]: row for row in views.stream("twins/readable_pages")}
        found |= _confirm(views, pages, propose(missed_on, _texts(views, pages)))
    return {miss.citation_id: found[miss.quote] for miss in misses if miss.quote in found}


def _confirm(views: Views, pages: Mapping[str, Row], candidates: Mapping[str, list[str]]) -> dict[str, Twin]:
    quotes_for: defaultdict[str, list[str]] = defaultdict(list)
    for quote, fetch_ids in candidates.items():
        for fetch_id in fetch_ids:
            quotes_for[fetch_id].append(quote)
    found: dict[str, Twin] = {}
    texts = _texts(views, quotes_for) if quotes_for else iter(())
    while batch := list(islice(texts, _PAGES_AT_ONCE)):
        cases = {
            fetch_id: Case(pages[fetch_id]["url"], _page(text, pages[fetch_id]), quotes)
            for fetch_id, text in batch
            if (quotes := [quote for quote in quotes_for[fetch_id] if quote not in found])
        }
        for (fetch_id, case), findings in zip(cases.items(), judge_pages(list(cases.values())), strict=True):
            for quote, finding in zip(case.quotes, findings, strict=True):
                if quote and finding.verdict == Verdict.ON_PAGE:
                    found.setdefault(quote, Twin(case.url, fetch_id, finding.outcome, _HOW))
    return found


def _page(text: bytes, row: Row) -> Page:
    return Page(VisibleText(text.decode()), format=row["format"] and Format(row["format"]))


def _texts(views: Views, wanted: Mapping[str, object]) -> Iterator[tuple[str, bytes]]:
    for batch in views.connection.sql(statement("twins/texts")).to_arrow_reader(_PAGES_AT_ONCE):
        for fetch_id, text in zip(batch["fetch_id"].to_pylist(), batch["text"], strict=True):
            if fetch_id in wanted:
                yield fetch_id, text.as_py()
