"""The `#` fragment that opens the dashboard at a period and a list of failures."""

from collections.abc import Mapping
from datetime import date
from typing import Literal
from urllib.parse import urlencode

FailureList = Literal["not_on_page", "unreadable", "dead_link", "needs_review"]


def dashboard_fragment(
    first: date,
    last: date | None = None,
    *,
    failures: FailureList | None = None,
    kind: str | None = None,
    site: str | None = None,
    outcome: str | None = None,
    labels: Mapping[str, str] | None = None,
) -> str:
    """The fragment for the night `first`, or the nights from `first` to `last`. A night is named by its run day.

    With `failures`, the page opens at that list, narrowed by the other arguments.
    """
    period = {"night": first} if last in (None, first) else {"from": first, "to": last}
    filters = {"list": failures, "kind": kind, "site": site, "outcome": outcome}
    labelled = {f"label.{name}": value for name, value in (labels or {}).items()}
    return "#" + urlencode({name: value for name, value in (period | filters | labelled).items() if value is not None})
