"""Ranges of citation days, with both ends included."""

from datetime import date

from citewatch.schemas.errors import BadInputError

Days = tuple[date, date]


def days_between(first: date | None, last: date | None) -> Days | None:
    """None when neither end is bounded."""
    if first and last and first > last:
        raise BadInputError(f"The first day, {first}, is after the last, {last}.")
    return (first or date.min, last or date.max) if first or last else None
