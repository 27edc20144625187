"""Days that users name: a run's, and ranges with both ends included."""

from datetime import UTC, date, datetime, timedelta

from citewatch.schemas.errors import BadInputError

Days = tuple[date, date]


def days_between(first: date | None, last: date | None) -> Days | None:
    """None when neither end is bounded."""
    if first and last and first > last:
        raise BadInputError(f"The first day, {first}, is after the last, {last}.")
    return (first or date.min, last or date.max) if first or last else None


def refuse_future_day(day: date) -> None:
    """A run of a day to come would pass over the days until then. Tomorrow is allowed, as it is today in some zones."""
    today = datetime.now(UTC).date()
    if day > today + timedelta(days=1):
        raise BadInputError(f"--day {day} is in the future: today is {today}, in UTC.")
