"""The table of checks. Each runs on every page that is read, and its rows are committed together with the fetch."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import ALL_JUDGEMENTS, Table
from citewatch.tasks.checks.judgements import judge_quotes
from citewatch.tasks.jobs import ReadPage, Rows


class Check(NamedTuple):
    """`run` takes a batch of pages, unreadable ones too, and gives for each its rows of `table`, which may be none."""

    name: str
    table: Table
    run: Callable[[Sequence[ReadPage], Settings], list[Rows]]


# In order: a check sees the rows of those before it.
CHECKS = [
    Check("quote", ALL_JUDGEMENTS, judge_quotes),
]
