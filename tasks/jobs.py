"""The records that pass between the stages: fetching gives a `Job`, reading a `ReadPage`, and checking rows."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, NamedTuple

from citewatch.schemas.pages import Page, Rest, Via
from citewatch.schemas.replies import Purpose, Reply
from citewatch.schemas.verdicts import Kind

Rows = list[dict[str, Any]]


class Cited(NamedTuple):
    """A citation, as far as a check needs it."""

    sample: int
    citation_id: str
    quote: str | None
    kind: str = Kind.QUOTE
    document: str | None = None  # the sha256 of the cited text, if the log held it
    alternatives: Sequence[str] | None = None
    alternative_documents: Sequence[str | None] | None = None
    tied_by_guess: bool | None = None

    @property
    def other_pages(self) -> list[Rest]:
        """The other pages to which the answer ascribes the quote."""
        pairs = zip_longest(self.alternatives or (), self.alternative_documents or ())
        return [Rest(Via.ALTERNATIVE, url, document) for url, document in pairs]


def citations_in(row: Mapping[str, Any]) -> list[Cited]:
    """From a query's row with a list named `citations`."""
    return [Cited(**cited) for cited in row["citations"]]


class Further(NamedTuple):
    """A fetch that was made for the sake of a cited page, such as that of its next page."""

    reply: Reply
    fetch_id: str


@dataclass(frozen=True)
class Job:
    """A fetched reply, with the citations to check against it."""

    reply: Reply
    citations: Sequence[Cited]
    purpose: Purpose
    fetch_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    archived: bool = False  # the store has this fetch already
    not_modified: bool = False  # a 304 confirmed a stored body, so there is nothing new to read
    further: Mapping[Rest, Further] = field(default_factory=dict)  # in the order in which they were made
    named_host: bool = False  # the URL's host is one of `fetch.private_hosts`

    @property
    def sample(self) -> int:
        return max(cited.sample for cited in self.citations)

    def with_further(self, rest: Rest, reply: Reply) -> "Job":
        return replace(self, further={**self.further, rest: Further(reply, uuid.uuid4().hex)})


class ReadReply(NamedTuple):
    """One reply that has been read."""

    reply: Reply
    page: Page
    body_sha256: str | None
    via: Via | None = None  # None for the cited page

    @property
    def as_readable(self) -> Page:
        return replace(self.page, unreadable=None)


class Whole(NamedTuple):
    """A document, as far as its parts have been fetched."""

    main: ReadReply  # decides whether it is readable: the cited page, or what is behind it if that is only a shell
    parts: Sequence[ReadReply]  # the cited page first
    lacking: Sequence[Rest] = ()  # the next parts that have not been read


@dataclass(frozen=True)
class ReadPage:
    """A job whose reply has been read."""

    job: Job
    whole: Whole
    further: Mapping[Rest, ReadReply]
    rows: dict[str, Rows] = field(default_factory=dict)  # of the checks that have run so far, by the check's name
    wanted: list[Rest] = field(default_factory=list)  # a check adds the further fetches that could change its rows

    @property
    def page(self) -> Page:
        return self.whole.main.page

    @property
    def body_sha256(self) -> str | None:
        return self.whole.main.body_sha256

    @property
    def unfetched(self) -> list[Rest]:
        """What to fetch next: the document behind a shell, whatever the citations are, and what the checks want."""
        wanted = [*(self.whole.lacking if self.page.unreadable else ()), *self.wanted]
        return [rest for rest in dict.fromkeys(wanted) if rest not in self.further]


class Examined(NamedTuple):
    """What reading and checking made of a job. It leaves out the job, whose body need not be sent back."""

    page: Page
    body_sha256: str | None
    rows: dict[str, Rows]  # by the check's name
    wanted: Sequence[Rest] = ()
