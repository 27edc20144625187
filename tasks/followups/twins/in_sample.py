"""Looks for missed quotes in the other pages of their sample. The judge confirms each page that is proposed."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice

from citewatch.schemas.judgements import Finding
from citewatch.schemas.pages import Format, Page, VisibleText
from citewatch.schemas.replies import Purpose
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Kind, Outcome, Verdict
from citewatch.tasks.checks.quote.forms import loose_form, squeezed
from citewatch.tasks.checks.quote.judge import QuotedPage, judge_pages
from citewatch.tasks.fetch.stored import stored_replies
from citewatch.tasks.followups.twins.candidates import lines_about, propose
from citewatch.tasks.jobs import Cited, Job
from citewatch.tasks.reader_process import ReaderProcess
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, Views

_PAGES_AT_ONCE = 32

Quotes = Mapping[str, list[str]]  # by the fetch of the page to try them on


def twins_in_sample(store: Store, views: Views, misses: Sequence[Row], settings: Settings) -> dict[str, Row]:
    """The twin of each miss that has one, by citation."""
    found = {row["quote"]: row["twin"] for row in views.stream("steps/twins/judged_elsewhere")}
    missed_on: defaultdict[str, set[str]] = defaultdict(set)
    for miss in misses:
        if miss["quote"] not in found:
            missed_on[miss["fetch_id"]].add(miss["quote"])
    if missed_on:
        pages = {row["fetch_id"]: row for row in views.stream("steps/twins/readable_pages")}
        candidates = propose(missed_on, _texts(views, pages))
        # A text that was cited as both kinds is held to the rules for quotes.
        kinds = {miss["quote"]: miss["kind"] for miss in sorted(misses, key=lambda miss: miss["kind"] == Kind.QUOTE)}
        if doubtful := _confirm_on_texts(views, pages, candidates, kinds, found):
            _confirm_on_bodies(store, views, doubtful, kinds, found, settings)
    return {miss["citation_id"]: found[miss["quote"]] | {"how": "sample"} for miss in misses if miss["quote"] in found}


def _confirm_on_texts(
    views: Views, pages: Mapping[str, Row], candidates: Quotes, kinds: Mapping[str, str], found: dict[str, Row]
) -> Quotes:
    """Judges the candidates on their cached text, and adds the hits to `found`.

    That text does not mark inserts such as footnote markers, so this returns the misses that an insert might explain.
    """
    doubtful: defaultdict[str, list[str]] = defaultdict(list)
    texts = _texts(views, candidates)
    while batch := list(islice(texts, _PAGES_AT_ONCE)):
        cases = {
            fetch_id: QuotedPage(
                pages[fetch_id]["url"], _page(text, pages[fetch_id], quotes), quotes, [kinds[quote] for quote in quotes]
            )
            for fetch_id, text in batch
            if (quotes := [quote for quote in candidates[fetch_id] if quote not in found])
        }
        for (fetch_id, case), findings in zip(cases.items(), judge_pages(list(cases.values())), strict=True):
            for quote, finding in zip(filter(None, case.quotes), findings, strict=True):
                if finding.verdict == Verdict.ON_PAGE:
                    found.setdefault(quote, _twin(case.url, fetch_id, finding.outcome))
                elif _page_only_adds(finding):
                    doubtful[fetch_id].append(quote)
    return doubtful


def _confirm_on_bodies(
    store: Store, views: Views, doubtful: Quotes, kinds: Mapping[str, str], found: dict[str, Row], settings: Settings
) -> None:
    """Reads these pages again from their bodies, under the reader's deadline, and adds the hits to `found`."""
    fetches = views.rows("steps/twins/fetches", fetch_ids=list(doubtful))
    with closing(ReaderProcess(settings)) as reader:
        for fetch, reply in stored_replies(store, fetches):
            quotes = [quote for quote in doubtful[fetch["fetch_id"]] if quote not in found]
            if reply and quotes:
                job = Job(reply, [Cited(0, "", quote, kinds[quote]) for quote in quotes], Purpose.TWIN)
                (examined,) = reader.examine([job], checks=["quote"])
                for quote, judged in zip(quotes, examined.rows["quote"], strict=True):
                    if judged["verdict"] == Verdict.ON_PAGE:
                        found[quote] = _twin(reply.url, fetch["fetch_id"], judged["outcome"])


def _twin(url: str, fetch_id: str, outcome: str) -> Row:
    return {"found_at": url, "fetch_id": fetch_id, "outcome": outcome}


def _page_only_adds(finding: Finding) -> bool:
    """Whether the page has the whole quote, with more letters in between."""
    return finding.outcome == Outcome.ALTERED and all(
        _is_within(squeezed(loose_form(in_quote)), squeezed(loose_form(on_page)))
        for on_page, in_quote in json.loads(finding.diff or "[]")
        if on_page != in_quote
    )


def _is_within(letters: str, others: str) -> bool:
    """Whether `others` has all the letters in order, though perhaps not side by side."""
    remaining = iter(others)
    return all(letter in remaining for letter in letters)


def _page(text: bytes, row: Row, quotes: list[str]) -> Page:
    """A page of only the lines around the quotes, which is quicker to judge."""
    return Page(VisibleText(lines_about(text, quotes).decode()), format=row["format"] and Format(row["format"]))


def _texts(views: Views, wanted: Collection[str]) -> Iterator[tuple[str, bytes]]:
    for batch in views.batches("steps/twins/texts", rows_at_once=_PAGES_AT_ONCE) if wanted else ():
        for fetch_id, text in zip(batch["fetch_id"].to_pylist(), batch["text"], strict=True):
            if fetch_id in wanted:
                yield fetch_id, text.as_py()
