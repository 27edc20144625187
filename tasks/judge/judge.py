"""Judges quotes against pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from citewatch.schemas.judgements import Finding
from citewatch.schemas.pages import Page
from citewatch.schemas.verdicts import Outcome, Verdict


@dataclass(frozen=True, slots=True)
class Case:
    url: str
    page: Page
    quotes: Sequence[str | None]


def judge_pages(cases: Sequence[Case]) -> list[list[Finding]]:
    return [[_judge(case.page, quote) for quote in case.quotes] for case in cases]


def _judge(page: Page, quote: str | None) -> Finding:
    if quote is None:
        return Finding(Verdict.REFUSED, Outcome.NO_QUOTE, "no_quote")
    if len(quote.split()) < 8:
        return Finding(Verdict.REFUSED, Outcome.TOO_SHORT, "too_short")
    if page.unreadable:
        return Finding(Verdict.UNREADABLE, page.unreadable.outcome, page.unreadable.rule, note=page.unreadable.seen)
    if " ".join(quote.split()) in " ".join(page.visible.text.split()):
        return Finding(Verdict.ON_PAGE, Outcome.VERBATIM, "verbatim", 1.0, passage=quote)
    return Finding(Verdict.NOT_ON_PAGE, Outcome.MISSING, "missing", 0.0)
