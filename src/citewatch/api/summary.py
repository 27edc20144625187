"""`summary`: the figures of a period."""

import re
from datetime import date
from typing import Any

from citewatch.api.arguments import Config, Day, day_of
from citewatch.schemas.days import days_between
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.periods import PeriodSummary
from citewatch.tasks.analysis.period import summarise_period
from citewatch.tasks.configuration import load_settings
from citewatch.warehouse.store import Store


def summary(
    *,
    last: str | None = None,
    first_day: Day = None,
    last_day: Day = None,
    by: str | None = None,
    config: Config = None,
    **settings: Any,
) -> PeriodSummary:
    """The figures of the citations made from `first_day` to `last_day`, and their change from the period before.

    The period ends today unless `last_day` is given. Without `first_day` it is as long as `last`, by default `7d`.
    """
    if last and first_day:
        raise BadInputError("Give either --last or --from.")
    end = day_of(last_day)
    start = day_of(first_day) if first_day else date.fromordinal(max(1, end.toordinal() + 1 - _days_in(last or "7d")))
    days_between(start, end)
    return summarise_period(Store.existing(load_settings(config, **settings).store), start, end, by)


def _days_in(length: str) -> int:
    if not (found := re.fullmatch(r"([1-9]\d{0,5}) ?([dw]?)", length.strip().lower())):
        raise BadInputError(f"--last {length!r} is not a number of days or weeks. Write it like 7d or 4w.")
    return int(found[1]) * (7 if found[2] == "w" else 1)
