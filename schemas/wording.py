"""How figures are put into words, the same on the terminal, on the dashboard and in alerts."""

from citewatch.schemas.alerts import Standing
from citewatch.schemas.summaries import LEAST_JUDGED, KindStanding, Rate
from citewatch.schemas.verdicts import Kind


def percent(share: float | None, digits: int = 2) -> str:
    return "no data" if share is None else f"{share:.{digits}%}"


def rate_in_words(rate: Rate) -> str:
    """As in `6.43% (33 of 513; 95% interval 4.62% to 8.90%)`."""
    if rate.share is None:
        return "no data"
    return (
        f"{percent(rate.share)} ({rate.count:,} of {rate.of:,}; "
        f"95% interval {percent(rate.low)} to {percent(rate.high)})"
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def standing_in_words(kind: str, stands: KindStanding, threshold: float) -> str:
    """A sentence on how a night's quotes, snippets or links stand, and on what that rests."""
    rate, limit = "rate" if kind == Kind.QUOTE else f"rate of {kind}s", f"the {threshold * 100:g}% threshold"
    if kind == Kind.LINK:
        rate, limit = "share of dead links", f"the {threshold * 100:g}% limit"
    pooled = stands.pooled_rate
    if stands.standing == Standing.INCONCLUSIVE:
        judged = f"{stands.judged:,} of {counted(stands.cited, kind)} could be judged"
        if stands.judged * 2 < stands.cited:
            return f"Inconclusive: {judged}, which is under half."
        if pooled.of >= LEAST_JUDGED:
            return f"Inconclusive: {judged}, and under half of those of the nights before."
        earlier = f", {pooled.of:,} with earlier nights" if pooled.of > stands.judged else ""
        return f"Inconclusive: {judged}{earlier}, and it takes {LEAST_JUDGED}."
    if stands.standing == Standing.UNDER:
        sentence = f"The {rate} is not over {limit}."
    elif stands.standing == Standing.OVER:
        sentence = f"The {rate} is over {limit}."
    else:
        sentence = f"The {rate} is over {limit}, without enough evidence for an alert."
    if stands.nights > 1:
        earlier = counted(stands.nights - 1, "night")
        sentence += f" This night is small, and with the {earlier} before it has {rate_in_words(pooled)}."
    return sentence
