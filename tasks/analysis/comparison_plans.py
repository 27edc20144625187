"""What can be compared. Each plan names the SQL that puts judgements on its two sides."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from citewatch.schemas.comparisons import PageChoice
from citewatch.schemas.days import Days, days_between
from citewatch.schemas.errors import BadInputError
from citewatch.warehouse.views import Views

_CHECK_NAMES = {
    PageChoice.FIRST: "first fetch",
    PageChoice.LATEST: "latest re-check",
    PageChoice.ARCHIVE: "nearest capture",
}


@dataclass(frozen=True)
class ComparisonPlan:
    what: str
    names: tuple[str, str] | None  # None: each side is named for its judge
    statement: str
    parameters: dict[str, object]
    is_paired: bool = False


def judges(first: str, second: str, on: PageChoice) -> ComparisonPlan:
    return ComparisonPlan("judges", None, "sides_of_judges", _two(first, second) | {"on": on.value}, is_paired=True)


def checks(first: PageChoice, second: PageChoice) -> ComparisonPlan:
    names = (_CHECK_NAMES[first], _CHECK_NAMES[second])
    return ComparisonPlan("checks", names, "sides_of_checks", _two(first.value, second.value), is_paired=True)


def periods(first: Days, second: Days, on: PageChoice) -> ComparisonPlan:
    if first[0] <= second[1] and second[0] <= first[1]:
        raise BadInputError("The two periods overlap. Name periods that have no day in common.")
    names = (_period_name(*first), _period_name(*second))
    return ComparisonPlan("periods", names, "sides_of_periods", _two(list(first), list(second)) | {"on": on.value})


def samples(first: int, second: int, on: PageChoice) -> ComparisonPlan:
    names = (f"sample {first}", f"sample {second}")
    return ComparisonPlan("samples", names, "sides_of_samples", _two(first, second) | {"on": on.value})


def labels(label: str, first: str, second: str, on: PageChoice) -> ComparisonPlan:
    return ComparisonPlan(
        label, (first, second), "sides_of_labels", _two(first, second) | {"on": on.value, "label": label}
    )


def default_plans(views: Views, on: PageChoice | None) -> Iterator[ComparisonPlan]:
    """The comparisons to try, in order, when the user names none."""
    for check in [on] if on else [PageChoice.FIRST, PageChoice.ARCHIVE]:
        yield ComparisonPlan("judges", None, "sides_of_last_rejudge", {"on": check.value}, is_paired=True)
    yield checks(PageChoice.FIRST, PageChoice.LATEST)
    yield checks(PageChoice.ARCHIVE, PageChoice.FIRST)
    yield checks(PageChoice.ARCHIVE, PageChoice.LATEST)
    newest = [row["sample"] for row in views.rows("reports/compare/newest_samples")]
    if len(newest) == 2:
        yield samples(newest[1], newest[0], on or PageChoice.FIRST)


def period_of(text: str) -> Days:
    """A year, a month or a day; or from one of these to another, as in `2026-07-01..2026-07-15`."""
    first, dots, last = text.partition("..")
    try:
        days = days_between(_days_of(first)[0], _days_of(last if dots else first)[1])
    except ValueError:
        raise BadInputError(f"{text!r} is not a period. Write it like 2026-07 or 2026-07-01..2026-07-15.") from None
    assert days
    return days


def _period_name(first: date, last: date) -> str:
    return str(first) if first == last else f"{first} to {last}"


def _days_of(text: str) -> Days:
    if re.fullmatch(r"\d{4}", text):
        return date(int(text), 1, 1), date(int(text), 12, 31)
    if re.fullmatch(r"\d{4}-\d\d", text):
        first = date.fromisoformat(f"{text}-01")
        return first, first.replace(day=calendar.monthrange(first.year, first.month)[1])
    return date.fromisoformat(text), date.fromisoformat(text)


def _two(first: object, second: object) -> dict[str, object]:
    if first == second:
        raise BadInputError(f"Both sides are {first}. Name two that differ.")
    return {"first": first, "second": second}
