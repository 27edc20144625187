"""What it takes to end an alert: good nights in a row, which together are evidence of calm."""

from collections.abc import Callable, Sequence
from datetime import date
from statistics import NormalDist

from citewatch.schemas.settings import AlertSettings
from citewatch.tasks.analysis.nights import RecentNights
from citewatch.tasks.analysis.standing import NightCount, Subject, is_conclusive, is_within, span_of

_BOUND_FOR_ZERO = 0.01  # no number of good quotes puts an upper bound under 0

# Gives the upper bound of a subject's share over some nights.
Ceiling = Callable[[RecentNights, Subject, Sequence[NightCount], AlertSettings], float]


def good_nights(counts: Sequence[NightCount], level: float, least: int) -> list[NightCount]:
    """The nights that the present row of good nights rests on, each once. None if the row is shorter than `least`.

    An earlier night with no data, or a blocked one that shows nothing wrong, neither counts nor breaks the row.
    """
    in_a_row = 0
    pooled: dict[date, NightCount] = {}
    for place, count in enumerate(counts):
        span = span_of(counts[place:])
        if count.trials and is_conclusive(span) and is_within(span, level):
            in_a_row += 1
            pooled |= {each.night: each for each in span}
        elif place == 0 or (count.trials and (not count.is_blocked or count.hits / count.trials > level)):
            break
    return list(pooled.values()) if in_a_row >= least else []


def bound_for(level: float) -> float:
    """What the upper bound of the good nights must be under."""
    return 2 * level or _BOUND_FOR_ZERO


def ceiling_of_quotes(
    recent: RecentNights, subject: Subject, nights: Sequence[NightCount], settings: AlertSettings
) -> float:
    """The one-sided upper bound over these nights. A quote that was shown on several days is one piece of evidence."""
    ceiling: float | None = recent.views.row(
        "reports/alerts/ceiling",
        **subject._asdict(),
        nights=[count.night for count in nights],
        z=NormalDist().inv_cdf(settings.confidence),
    )["ceiling"]
    return 1 if ceiling is None else ceiling
