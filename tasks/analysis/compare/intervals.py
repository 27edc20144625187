"""The interval of a difference, from the clustered Wilson intervals of its two shares (Newcombe's method)."""

from math import sqrt

from citewatch.schemas.comparisons import Difference
from citewatch.schemas.summaries import Rate


def difference(minuend: Rate, subtrahend: Rate, correlation: float = 0.0) -> Difference | None:
    first, second = _reach(minuend), _reach(subtrahend)
    if first is None or second is None:
        return None

    def combined(one: float, other: float) -> float:
        return sqrt(one**2 + other**2 - 2 * correlation * one * other)

    (share, below, above), (other_share, other_below, other_above) = first, second
    value = share - other_share
    return Difference(value, value - combined(below, other_above), value + combined(above, other_below))


def net_change(gains: Rate, losses: Rate) -> Difference | None:
    """A pair that is a gain cannot be a loss, so the two shares vary against each other."""
    neither = (gains.of - gains.count) * (losses.of - losses.count)
    return difference(gains, losses, -sqrt(gains.count * losses.count / neither) if neither else 0.0)


def _reach(rate: Rate) -> tuple[float, float, float] | None:
    """The share, and how far its interval reaches below and above it."""
    if rate.share is None or rate.low is None or rate.high is None:
        return None
    return rate.share, rate.share - rate.low, rate.high - rate.share
