"""What the support check says of a claim."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self


class Support(StrEnum):
    LIKELY_SUPPORTED = "likely_supported"
    NEEDS_REVIEW = "needs_review"


class NotJudged(StrEnum):
    """Why a claim has no support."""

    UNREADABLE = "unreadable"
    OTHER_PAGE_UNREADABLE = "other_page_unreadable"  # the pages that we read do not back it, and it cites another
    OTHER_LANGUAGE = "other_language"
    NO_CONTENT = "no_content"  # as in "See here."
    OVER_BUDGET = "over_budget"
    JUDGE_FAILED = "judge_failed"
    PAGE_GONE = "page_gone"  # pruned or erased
    PENDING = "pending"


@dataclass(frozen=True, slots=True)
class SupportFinding:
    """The answer for one claim and one of its pages. All pages of a claim share the support and the score."""

    support: Support | None = None
    support_score: float | None = None
    support_passage: str | None = None  # the page's own words, in pieces joined by " … "
    support_note: str | None = None
    support_reason: NotJudged | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ClaimSupport(SupportFinding):
    """A finding with the claim and the page that it is about."""

    url: str
    claim: str
    claim_id: str
    support_judge: str | None = None
    support_version: str | None = None

    @classmethod
    def of_row(cls, row: Mapping[str, Any]) -> Self:
        """From a row of the `claims` view."""
        values: dict[str, Any] = {name: row[name] for name in cls.__dataclass_fields__}
        values["support"] = row["support"] and Support(row["support"])
        values["support_reason"] = row["support_reason"] and NotJudged(row["support_reason"])
        return cls(**values)


@dataclass(frozen=True, slots=True)
class JudgedClaims:
    """What one run of the support check did."""

    judge: str  # its name and version
    claims: int = 0
    failure: str | None = None  # why the judge gave no answer for some claims


@dataclass(frozen=True, slots=True)
class SupportChange:
    """A claim on which two judges disagree, with the evidence of the second."""

    claim_id: str
    claim: str
    url: str
    score_before: float
    score_after: float
    support_passage: str | None
    support_note: str | None


@dataclass(frozen=True, kw_only=True)
class PairedSupports:
    """How the same claims fared under two judges. Neither of them is the truth."""

    judges: tuple[str, str]  # each as `name:version`
    pairs: int  # claims that both judged, on the same pages
    both_supported: int
    both_need_review: int
    newly_supported: list[SupportChange]
    newly_need_review: list[SupportChange]
