"""Claims that are drawn for people to review, and the answers."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from citewatch.schemas.days import Days
from citewatch.schemas.summaries import UnsupportedRate


class ClaimAnswer(StrEnum):
    SUPPORTED = "supported"
    UNSUPPORTED = "unsupported"  # partly supported too
    UNSURE = "unsure"  # in neither side of the rate


@dataclass(frozen=True, slots=True)
class ClaimPage:
    url: str
    passage: str | None  # the page's own words that come closest to the claim
    fetch_id: str


@dataclass(frozen=True, slots=True)
class ClaimReview:
    """An answer to whether a drawn claim's pages support it."""

    claim_id: str
    period: Days  # that it was drawn from
    answer: ClaimAnswer
    why: str | None = None
    place: str | None = None  # where the answer was read, for errors


@dataclass(frozen=True, slots=True)
class DrawnClaim:
    """A claim with its evidence. It leaves out the judge's opinion, which would sway the reviewer."""

    claim_id: str
    period: Days
    claim: str
    note: str | None
    pages: list[ClaimPage]

    def answered(self, answer: str, why: str | None = None) -> ClaimReview:
        return ClaimReview(self.claim_id, self.period, ClaimAnswer(answer), why)


@dataclass(frozen=True, slots=True)
class RecordedReviews:
    new: int
    rates: list[UnsupportedRate]  # one for each period that the answers were drawn from


def period_name(first_day: date, last_day: date) -> str:
    """Both days even if they are one, so that no spreadsheet takes it for a date."""
    return f"{first_day} to {last_day}"
