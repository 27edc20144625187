"""What `rejudge` and `compare` return."""

from dataclasses import dataclass, field
from enum import StrEnum

from citewatch.schemas.results import Restatement
from citewatch.schemas.summaries import Rate
from citewatch.schemas.supports import JudgedClaims, PairedSupports
from citewatch.schemas.verdicts import Kind


@dataclass(frozen=True, kw_only=True)
class RejudgeResult:
    judge_version: str
    fetches: int  # judged again by this run
    pruned: int  # passed over, because their body was removed on purpose
    missing: int  # passed over, because their body is lost
    restated: list[Restatement]
    stopped: list[Restatement]  # not restated, because the quality gate stopped the new counts
    dashboard: str
    claims: JudgedClaims

    @property
    def exit_status(self) -> int:
        return 4 if self.missing or self.claims.failure else 3 if self.stopped else 0


class PageChoice(StrEnum):
    """Which of a citation's pages is meant."""

    FIRST = "first"
    LATEST = "latest"  # the newest re-check
    ARCHIVE = "archive"  # the nearest capture


@dataclass(frozen=True, slots=True)
class Side:
    name: str
    citations: int
    not_on_page_rate: Rate
    unreadable_share: Rate
    judge_versions: list[str]


@dataclass(frozen=True, slots=True)
class Difference:
    """A difference of two shares with its 95% interval, which allows for clustering by site."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class VerdictChange:
    """A citation whose verdict differs between the two sides."""

    citation_id: str
    url: str
    quote: str | None
    verdict_before: str
    outcome_before: str
    rule_before: str
    verdict_after: str
    outcome_after: str
    rule_after: str
    note: str | None  # of the second side


@dataclass(frozen=True, kw_only=True)
class PairedChanges:
    """How the same citations fared on the two sides. A change to or from `unreadable` is no gain and no loss."""

    pairs: int  # citations with `on_page` or `not_on_page` on both sides
    gains: list[VerdictChange] = field(repr=False)  # from `not_on_page` to `on_page`
    losses: list[VerdictChange] = field(repr=False)  # from `on_page` to `not_on_page`
    net: Difference | None  # (gains - losses) / pairs
    no_longer_judged: list[VerdictChange] = field(repr=False)  # now `unreadable` or `refused`
    newly_judged: list[VerdictChange] = field(repr=False)
    other_outcomes: int  # any other change of outcome, as from `verbatim` to `split`


@dataclass(frozen=True, kw_only=True)
class Comparison:
    what: str  # judges, checks, periods, samples or a label's name; `claims` or `nothing` without sides
    kind: Kind
    sides: list[Side]  # two, unless there are no quotes to compare
    difference: Difference | None = None  # without pairs: the second not-on-page rate less the first
    paired: PairedChanges | None = None
    claims: PairedSupports | None = None  # where two judges of claims were named, or no choice was made
    warnings: list[str] = field(default_factory=list)
