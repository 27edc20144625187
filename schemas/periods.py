"""What `summary` returns: the figures of a period, by the citations' days."""

from dataclasses import dataclass, field
from datetime import date

from citewatch.schemas.alerts import AlertState
from citewatch.schemas.comparisons import Difference
from citewatch.schemas.summaries import ClaimFigures, Rate, UnsupportedRate
from citewatch.schemas.verdicts import Kind


@dataclass(frozen=True, kw_only=True)
class PeriodFigures:
    citations: int
    not_on_page_rate: Rate  # of the headline's kind
    snippet_rate: Rate  # the not-on-page rate of snippets, where quotes have the headline
    unreadable_share: Rate  # of the headline's kind
    dead_link_rate: Rate  # over distinct URLs


@dataclass(frozen=True, kw_only=True)
class ComparedFigures(PeriodFigures):
    before: PeriodFigures  # of as many days, just before
    changes: dict[str, Difference | None]  # by the figure's name; None where either period has no data


@dataclass(frozen=True, slots=True)
class WorstPart:
    """A site or a label's value, with its not-on-page rate or, for the kind `link`, its dead-link rate."""

    name: str
    kind: Kind
    rate: Rate


@dataclass(frozen=True, slots=True)
class PeriodAlert:
    day: date
    key: str
    state: AlertState
    title: str
    is_open: bool  # at the period's end


@dataclass(frozen=True, kw_only=True)
class PeriodSummary(ComparedFigures):
    first_day: date
    last_day: date
    kind: Kind  # of the headline
    by_label: str | None
    by: dict[str, ComparedFigures]  # for each value of that label
    worst_sites: list[WorstPart]
    worst_labels: list[WorstPart]
    alerts: list[PeriodAlert]
    newest_day: date | None  # of any published citation in the store
    claims: ClaimFigures | None = None
    unsupported_rate: UnsupportedRate = field(default_factory=UnsupportedRate)
