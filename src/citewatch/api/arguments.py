"""The argument types that the API's functions share."""

import os
from collections.abc import Iterable
from datetime import UTC, date, datetime

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings import Settings

StrPath = str | os.PathLike[str]
Logs = StrPath | Iterable[StrPath]
Config = Settings | StrPath | None
Day = date | str | None


def log_names(logs: Logs) -> list[str]:
    return [os.fspath(logs)] if isinstance(logs, str | os.PathLike) else [os.fspath(log) for log in logs]


def day_of(day: Day) -> date:
    """The default is today, in UTC."""
    if isinstance(day, str):
        try:
            return date.fromisoformat(day)
        except ValueError:
            raise BadInputError(f"{day!r} is not a day. Write it like 2026-08-01.") from None
    return day.date() if isinstance(day, datetime) else day or datetime.now(UTC).date()
