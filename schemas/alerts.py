"""What the alert rules decide."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from citewatch.schemas.summaries import Rate

from citewatch.schemas.secret_urls import mask_secrets


class Standing(StrEnum):
    """How a not-on-page rate stands against the threshold."""

    NO_DATA = "no_data"
    INCONCLUSIVE = "inconclusive"  # too few quotes could be judged, and the rate is not provably over
    UNDER = "under"
    OVER_UNPROVEN = "over_unproven"  # over it, without enough evidence
    OVER = "over"


class AlertState(StrEnum):
    RAISED = "raised"
    RECOVERED = "recovered"
    LAPSED = "lapsed"  # ended without recovery: the new level has become the usual one, or its subject is gone
    SUMMARY = "summary"  # the weekly summary, which is neither raised nor ended


@dataclass(frozen=True, slots=True)
class AlertSubject:
    """A site or a label's value, with its failures."""

    name: str
    count: int
    of: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", mask_secrets(self.name))


@dataclass(frozen=True, slots=True)
class Alert:
    key: str  # the rule and its subject
    title: str
    body: str
    state: AlertState = AlertState.RAISED
    day: date | None = None  # of the night that it is about, or else of the run
    rate: "Rate | None" = None
    sites: tuple[AlertSubject, ...] = ()  # those behind it
    labels: tuple[AlertSubject, ...] = ()
    link: str | None = None  # opens the dashboard at the failures behind it
    muted_until: datetime | None = None

    def __post_init__(self) -> None:
        for name in ("key", "title", "body"):
            text = getattr(self, name)
            # The dashboard's address is meant for the alert's readers, with any token that opens it.
            parts = text.split(self.link) if self.link else [text]
            object.__setattr__(self, name, (self.link or "").join(map(mask_secrets, parts)))
