"""What the judge says of a quote."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import Any, Self

from citewatch.schemas.supports import ClaimSupport, NotJudged, Support, SupportFinding
from citewatch.schemas.verdicts import Kind, LinkHealth, Verdict


@dataclass(frozen=True, slots=True)
class Finding:
    """The judge's answer for one quote on one page, with its evidence."""

    verdict: Verdict
    outcome: str
    rule: str
    match_fraction: float | None = None  # None where nothing was compared
    artefact: bool = False
    passage: str | None = None  # the page's own words: the match, or else the closest passage
    passage_link: str | None = None  # opens the page at the passage
    pdf_page: int | None = None
    diff: str | None = None  # JSON: a list of [the page's words, the quote's words], equal where they agree
    note: str | None = None  # one line: what differs, or what was seen instead of the page


class Display(StrEnum):
    """What a product should do with a citation."""

    VERIFIED = "verified"
    DISCARD = "discard"
    UNVERIFIED = "unverified"  # show it as "search index only", with the outcome as the reason


_DISPLAY_OF = {Verdict.ON_PAGE: Display.VERIFIED, Verdict.NOT_ON_PAGE: Display.DISCARD}


@dataclass(frozen=True, slots=True, kw_only=True)
class Judgement(Finding):
    """A finding with the citation and the page that it is about."""

    citation_id: str
    day: date
    kind: Kind
    url: str
    quote: str | None
    fetched_at: datetime
    judge_version: str
    page_chars: int
    page_sha256: str | None
    page_unreadable: str | None  # why the page could not be read, for a refused citation too
    page_format: str | None
    language: str | None
    claims: tuple[ClaimSupport, ...] = ()  # the sentences that cite it, where claims are checked

    @classmethod
    def of_row(cls, row: Mapping[str, Any]) -> Self:
        """From a row of the `judgements` view."""
        values: dict[str, Any] = {name: row[name] for name in cls.__dataclass_fields__ if name != "claims"}
        values.update(verdict=Verdict(row["verdict"]), kind=Kind(row["kind"]))
        return cls(**values)

    @property
    def support(self) -> Support | None:
        """That of its weakest claim. It is `likely_supported` only if all its claims are."""
        return self._weakest.support

    @property
    def support_score(self) -> float | None:
        return self._weakest.support_score

    @property
    def support_passage(self) -> str | None:
        return self._weakest.support_passage

    @property
    def support_note(self) -> str | None:
        return self._weakest.support_note

    @property
    def support_reason(self) -> NotJudged | None:
        return self._weakest.support_reason

    @property
    def _weakest(self) -> SupportFinding:
        order = (Support.NEEDS_REVIEW, None, Support.LIKELY_SUPPORTED)
        ranked = sorted(self.claims, key=lambda each: (order.index(each.support), each.support_score or 0))
        return ranked[0] if ranked else SupportFinding()

    @property
    def display(self) -> Display:
        return _DISPLAY_OF.get(self.verdict, Display.UNVERIFIED)


@dataclass(frozen=True, slots=True, kw_only=True)
class InlineJudgement(Judgement):
    """What a `Checker` says of a citation."""

    input_index: int  # where in the given list the citation's item stands; 0 if no list was given
    ref: str | None  # the id of that item or response, if it has one
    link_health: LinkHealth


@dataclass(frozen=True, slots=True)
class Review:
    """What a person says of a judgement."""

    citation_id: str
    is_right: bool
    why: str | None = None  # a wrong judgement needs one
    judge_version: str | None = None  # if given, the review is refused once another version has judged the citation
    place: str | None = None  # where the answer was read, for error messages
