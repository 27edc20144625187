"""How figures are put into words, the same on the terminal, on the dashboard and in alerts."""

from citewatch.schemas.summaries import Rate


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
