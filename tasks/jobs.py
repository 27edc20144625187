"""The records that pass between the stages: fetching gives a `Job`, reading a `ReadPage`, and checking rows."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from citewatch.schemas.pages import Page
from citewatch.schemas.replies import Purpose, Reply
from citewatch.schemas.verdicts import Kind

Rows = list[dict[str, Any]]


class Cited(NamedTuple):
    """A citation, as far as a check needs it."""

    sample: int
    citation_id: str
    quote: str | None
    kind: str = Kind.QUOTE


def citations_in(row: Mapping[str, Any]) -> list[Cited]:
    """From a query's row with a list named `citations`."""
    return [Cited(**cited) for cited in row["citations"]]


@dataclass(frozen=True)
class Job:
    """A fetched reply, with the citations to check against it."""

    reply: Reply
    citations: Sequence[Cited]
    purpose: Purpose
    fetch_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    archived: bool = False  # the store has this fetch already
    not_modified: bool = False  # a 304 confirmed a stored body, so there is nothing new to read

    @property
    def sample(self) -> int:
        return max(cited.sample for cited in self.citations)


@dataclass(frozen=True)
class ReadPage:
    """A job whose reply has been read."""

    job: Job
    page: Page
    body_sha256: str | None
    rows: dict[str, Rows] = field(default_factory=dict)  # of the checks that have run so far, by the check's name


class Examined(NamedTuple):
    """What reading and checking made of a job. It leaves out the job, whose body need not be sent back."""

    page: Page
    body_sha256: str | None
    rows: dict[str, Rows]  # by the check's name
