"""The records that reading a citation log gives. Nothing else of a log is ever kept."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from citewatch.schemas.verdicts import Kind


class Claim(NamedTuple):
    """A sentence of an answer, to which a citation is attached."""

    claim_id: str  # the same for all citations that share this sentence of this answer
    text: str


@dataclass(slots=True)
class LogRow:
    """One occurrence of a citation in a log."""

    url: str
    quote: str | None
    kind: Kind
    cited_at: datetime | None  # in UTC
    source: str  # the file or the configured source, without credentials
    line: int
    ref: str | None = None  # the response or trace id
    labels: dict[str, str] = field(default_factory=dict)  # `opened` is "true" or "false", and absent when unknown
    claims: tuple[Claim, ...] = ()  # only with `logs.claims`
    alternatives: tuple[str, ...] = ()  # other URLs to which the answer ascribes the quote
    tied_by_guess: bool = False  # the quote's own sentence names no source
    document: str | None = None  # the cited text itself, only with `logs.document_field`
    site: str | None = None  # the publisher's, where the URL is a provider's redirect
    alternative_documents: tuple[str | None, ...] = ()  # one for each alternative, if the log holds any of them
    source_name: str | None = None  # of the configured source that it came from
    is_ignored: bool = False  # it cites a site of `logs.ignore_sites`, and is only counted


@dataclass(slots=True)
class Reject:
    """A log row that could not be read. The cause never repeats the row's private content."""

    source: str
    line: int
    cause: str
    row_sha256: str  # tells this row from another that is later written at the same place

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}: {self.cause}"


@dataclass(slots=True)
class Hint:
    """Advice about a log, for the person who runs the command."""

    message: str


@dataclass(slots=True)
class Recognised:
    """What a file was taken for."""

    source: str
    description: str


@dataclass(slots=True)
class Cursor:
    """How far a configured source has been read. It is committed with the rows that came before it."""

    source: str
    position: str


@dataclass(slots=True)
class SourceDown:
    """A configured source that could not be read to its end."""

    source: str
    cause: str


@dataclass(slots=True)
class LogGone:
    """A source's file that was replaced or removed, perhaps before its last rows were read."""

    source: str
    file: str

    def __str__(self) -> str:
        return f"Rows of the source {self.source} may be missing: {self.file} was replaced or removed."


LogItem = LogRow | Reject | Hint | Recognised | Cursor | SourceDown | LogGone
