"""What re-checks did, and what they show of how pages change."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from citewatch.schemas.summaries import AgeBucket, Rate
from citewatch.schemas.verdicts import Kind


class QuoteHistory(StrEnum):
    """What the readable pages of a citation say, over time."""

    HELD = "held"
    REMOVED = "removed"
    APPEARED = "appeared"
    NEVER_THERE = "never_there"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Rechecked:
    """One round of re-checks."""

    urls: int = 0  # fetched again
    citations: int = 0
    not_modified: int = 0  # URLs that answered 304
    unfetched_urls: int = 0  # still due, because our own network was down
    more_is_due: bool = False
    busy: bool = False  # another process was re-checking, so this one did nothing


@dataclass(frozen=True, slots=True)
class AgeTrend:
    """The on-page share by a citation's age at its first fetch. A change in the product shows here as drift does."""

    buckets: list[AgeBucket]
    fall: float | None = None  # of the fitted share, from the youngest bucket to the oldest; None under two buckets
    p_value: float | None = None  # two-sided, clustered by site
    smallest_detectable: float | None = None  # the fall that would be found four times in five


@dataclass(frozen=True, slots=True)
class PairedDrift:
    """The citations whose page was readable at its first fetch and at a re-check, under the same judge."""

    pairs: int = 0
    lost: Rate = field(default_factory=Rate)  # of the quotes that were on their page at first
    gained: Rate = field(default_factory=Rate)  # of those that were not
    net_loss: float | None = None  # (lost - gained) / pairs
    p_value: float | None = None  # one-sided, for a net loss
    smallest_detectable: float | None = None  # the net loss that would be found four times in five; None if none
    clustered_by: str = "site"  # "page" when the sites are too few
    other_judge: int = 0  # left out, because two versions of the judge read them
    is_drift: bool = False


@dataclass(frozen=True, slots=True)
class LinkRot:
    rate: Rate  # unreadable at the latest re-check, of the re-checked citations whose page had been readable
    reasons: dict[str, int]


@dataclass(frozen=True, slots=True)
class RemovedQuote:
    sample: int
    citation_id: str
    url: str
    quote: str
    last_seen_at: datetime
    first_missing_at: datetime
    passage_before: str | None
    passage_after: str | None  # the closest passage; None when nothing like the quote is left
    article_changed: bool | None  # False when only the article's surroundings changed; None when not known


@dataclass(frozen=True, kw_only=True)
class DriftReport:
    """`by_age` covers the whole store; the rest covers the `window_samples` that were re-checked last."""

    conclusion: str
    kind: Kind
    by_age: AgeTrend
    paired: PairedDrift
    link_rot: LinkRot
    histories: dict[str, int]
    removed: list[RemovedQuote]  # the latest first
    window_samples: int


@dataclass(frozen=True, kw_only=True)
class RecheckResult:
    rechecked: Rechecked
    drift: DriftReport
    dashboard: str | None

    @property
    def exit_status(self) -> int:
        return 4 if self.rechecked.unfetched_urls else 0
