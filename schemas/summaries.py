"""The figures of a sample, and of a night."""

from dataclasses import dataclass, field
from datetime import date

from citewatch.schemas.alerts import Standing
from citewatch.schemas.verdicts import Kind

LEAST_JUDGED = 20  # a night with fewer judged quotes is pooled with those before it
LEAST_REVIEWS = 30  # with fewer, there is no rate of unsupported claims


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
class UnsupportedRate:
    """The share of a period's claims that their pages do not support, from people's reviews of a random sample."""

    share: float | None = None  # None with too few reviews, as are the ends of its 95% interval
    low: float | None = None
    high: float | None = None
    first_day: date | None = None
    last_day: date | None = None
    reviews: int = 0  # that count
    unsupported: int = 0  # among those
    unsure: int = 0
    waiting: int = 0  # reviews that count once the claims drawn before them are answered
    effective_reviews: float | None = None  # as many independent ones, without a judge, would give this interval
    claims: int = 0  # from which the reviews were drawn
    later_claims: int = 0  # of these days, stored after the draw


@dataclass(frozen=True, kw_only=True)
class ClaimFigures:
    """What the judge made of some claims. A sentence counts once, however many pages it cites."""

    claims: int
    needs_review_share: Rate  # the judge's doubt, which is no rate of unsupported claims
    not_judged: dict[str, int]  # by reason; these are in neither side of any figure
    stale: int
    judges: list[str]
    last_reviewed: UnsupportedRate | None  # of the newest period that has a rate, which may be an earlier one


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
    claims: ClaimFigures | None = None
    unsupported_rate: UnsupportedRate = field(default_factory=UnsupportedRate)  # only from reviews of these very days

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
