"""The figures of a sample, and of a night."""

from dataclasses import dataclass, field
from datetime import date

from citewatch.schemas.alerts import Standing
from citewatch.schemas.verdicts import Kind

LEAST_JUDGED = 20  # a night with fewer judged quotes is pooled with those before it


@dataclass(frozen=True, slots=True)
class Rate:
    """A share with its 95% interval, which allows for clustering by site. Without data, the fractions are None."""

    count: int = 0
    of: int = 0
    share: float | None = None
    low: float | None = None
    high: float | None = None
    design_effect: float = 1.0


@dataclass(frozen=True, slots=True)
class KindRates:
    not_on_page: Rate = Rate()
    without_artefacts: Rate = Rate()
    unreadable: Rate = Rate()
    at_least: float | None = None  # the not-on-page share if every unreadable page has its quote
    at_most: float | None = None  # and if none has


@dataclass(frozen=True, slots=True)
class AgeBucket:
    from_days: int
    to_days: int | None
    on_page: Rate


@dataclass(frozen=True, slots=True)
class OpenedRates:
    """Over the citations whose log tells whether the model opened the page."""

    never_opened: Rate
    not_on_page_if_opened: Rate
    not_on_page_if_not_opened: Rate


@dataclass(frozen=True, slots=True)
class LinkBreakdown:
    """What lies behind the dead-link rate, in distinct URLs. The rates are left out when no link is dead."""

    dead: dict[str, int] = field(default_factory=dict)  # by outcome
    neither: dict[str, int] = field(default_factory=dict)  # by outcome; these are in neither side of the rate
    by_site: dict[str, Rate] = field(default_factory=dict)  # the sites with the most dead links
    by_label: dict[str, dict[str, Rate]] = field(default_factory=dict)  # and so for each label's values


@dataclass(frozen=True, kw_only=True)
class Totals:
    """The figures of one or more samples of a run day."""

    day: date
    citations: int
    duplicates: int
    rejected: int
    ignored: int = 0  # rows on the sites of `logs.ignore_sites`
    verdicts: dict[str, int]
    outcomes: dict[str, int]
    kind: Kind  # of the headline
    not_on_page_rate: Rate  # the headline
    rates: dict[str, KindRates]  # by kind
    by_age: list[AgeBucket]
    opened: OpenedRates
    found_elsewhere: int  # of the headline's failures, those whose quote is on another page
    without_second_look: int = 0  # misses whose page was not rendered, or whose next page could not be read
    link_health: dict[str, int]  # bare links: "readable", or the reason why not
    dead_link_rate: Rate = field(default_factory=Rate)  # dead among the dead and the alive, over distinct URLs
    links: LinkBreakdown = field(default_factory=LinkBreakdown)

    @property
    def headline(self) -> KindRates:
        return self.rates.get(self.kind, KindRates())


@dataclass(frozen=True, kw_only=True)
class Summary(Totals):
    """The figures of one sample."""

    sample: int
    sample_sha256: str


@dataclass(frozen=True, slots=True)
class KindStanding:
    """How a night's quotes, snippets or links stand against their limit."""

    standing: Standing
    judged: int
    cited: int  # judged or unreadable
    nights: int  # how many are pooled in `pooled_rate`: more than 1 for a small night
    pooled_rate: Rate


@dataclass(frozen=True, kw_only=True)
class SourceStanding:
    """One configured source's part of a night, against its own limits."""

    threshold: float
    max_dead_links: float
    not_on_page_rate: Rate  # of its quotes, or else of its snippets
    dead_link_rate: Rate
    standing: Standing  # against the threshold
    standings: dict[str, KindStanding]  # by kind
    dead_link_standing: KindStanding | None

    @property
    def is_over(self) -> bool:
        return _is_over(self.standing, self.dead_link_standing)


@dataclass(frozen=True, kw_only=True)
class NightSummary(Totals):
    """The figures of all the published samples of a run day."""

    samples: list[int]
    standing: Standing  # against the threshold
    standings: dict[str, KindStanding]  # by kind
    dead_link_standing: KindStanding | None = None  # None when no link is to the public web
    sources: dict[str, SourceStanding] = field(default_factory=dict)  # by name

    @property
    def is_over(self) -> bool:
        """Whether the whole, or any source, is over the threshold or over the limit on dead links."""
        return _is_over(self.standing, self.dead_link_standing) or any(each.is_over for each in self.sources.values())


def _is_over(quotes: Standing, links: KindStanding | None) -> bool:
    return Standing.OVER in (quotes, links and links.standing)
