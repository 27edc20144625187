"""What to tell someone whose log gave no citations, or no quotes. Fields are named, and their values never shown."""

import re
import shlex
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.log_rows import Hint, Reject
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.ingest.cleaning import is_web_address
from citewatch.tasks.ingest.limits import NO_URL, UNKNOWN_SHAPE, BrokenRecord
from citewatch.tasks.ingest.values import time_in

_MAX_RECORDS = 100
_MAX_NAMES = 30
_MAX_DEPTH = 4
# A key that is not spelled like a name may be content: a user's id, or a row that was taken for the header.
_NAME = re.compile(r"(?!.*\d{4})@?[^\W\d][\w.-]{0,31}( [\w.()-]{1,16}){0,2}")

_LINKS_ONLY = "Links without quotes give link health, and no not-on-page rate."
_READ_ANSWERS = " To check the quotations in the log's answers, add --quotes-in-answers."
_KEEP_CLAIMS = " To check the sentences that the links are meant to back, add --claims."
_NAME_THE_QUOTE = " If a field holds text from the cited page, name it with --quote-field."


class NoCitationsError(BadInputError):
    """A file gave no row, or does not fit the settings. Among other files that do, it may be passed over."""

    @property
    def hint(self) -> Hint:
        return Hint(f"Passed over {self}")


class MissingFieldError(NoCitationsError):
    """No row has a field that the settings name. This is raised after all rows have been yielded."""

    @property
    def hint(self) -> Hint:
        return Hint(f"{self} Its rows were read without it.")


class EmptyLogError(NoCitationsError):
    """A file with no records."""


class CitesNothingError(NoCitationsError):
    """A log of responses or answers, none of which cites anything."""


class FieldsSeen:
    """The field names in a log's first records, and the paths that seem to hold URLs and times."""

    def __init__(self) -> None:
        self.records = 0
        self._names: dict[str, None] = {}
        self.url_path = self.time_path = ""

    def note(self, record: object) -> None:
        self.records += 1
        if self.records <= _MAX_RECORDS and not isinstance(record, BrokenRecord):
            self._note(record, "", 0)

    def _note(self, value: object, path: str, depth: int) -> None:
        if is_web_address(value):
            self.url_path = self.url_path or path
        elif isinstance(value, datetime) or (isinstance(value, str) and time_in(value[:20])):
            self.time_path = self.time_path or path
        elif isinstance(value, list) and depth < _MAX_DEPTH:
            for item in value[:3]:
                self._note(item, path and f"{path}[]", depth + 1)
        elif isinstance(value, dict) and depth < _MAX_DEPTH:
            for key, member in islice(value.items(), _MAX_NAMES):
                if _NAME.fullmatch(name := str(key)):
                    if not path:
                        self._names[name] = None
                    self._note(member, f"{path}.{name}" if path else name, depth + 1)

    def __str__(self) -> str:
        return f"saw: {', '.join(islice(self._names, _MAX_NAMES))}" if self._names else "saw no field names"

    @property
    def url_advice(self) -> str:
        if self.url_path:
            return f"Name the field that holds URLs, as in --url-field {shlex.quote(self.url_path)}"
        return "Name the field that holds URLs with --url-field, or the format with --format."


@dataclass
class LogSummary:
    """What reading one log has shown so far."""

    missing_fields: set[str]  # those that the settings name and no record has had
    keeps_claims: bool = False
    shapes: dict[str, None] = field(default_factory=dict)  # the titles of those that were found
    providers: set[str] = field(default_factory=set)
    seen: FieldsSeen = field(default_factory=FieldsSeen)
    kinds: set[Kind] = field(default_factory=set)
    first_reject: Reject | None = None
    has_responses: bool = False  # or anything else that may rightly cite nothing
    has_answers: bool = False  # outside responses
    has_plain_rows: bool = False
    has_unread_answers: bool = False
    has_times: bool = False

    @property
    def description(self) -> str:
        """What the log was taken for."""
        shapes = ", ".join(self.shapes) or ("answers" if self.has_answers else "rows of citations")
        providers = ", ".join(sorted(filter(None, self.providers)))
        return f"{shapes}, from {providers}" if providers else shapes

    def final_hints(self, name: str) -> list[Hint]:
        """Hints about a log that has been read to its end. Raises if it was of no use."""
        seen, reject = self.seen, self.first_reject
        if not seen.records:
            raise EmptyLogError(f"{name}: the log is empty.")
        if not self.kinds:
            if reject and reject.cause == UNKNOWN_SHAPE:
                raise NoCitationsError(f"{reject} ({seen}). {seen.url_advice}")
            if reject and reject.cause != NO_URL:
                raise NoCitationsError(f"{reject}, and no other row holds a citation ({seen}).")
            problem = f"{name}: no citation was recognised ({seen})."
            if self.has_responses and not reject:
                advice = f" {seen.url_advice}" if seen.url_path else ""
                raise CitesNothingError(f"{problem} Its responses or answers cite no page.{advice}")
            raise NoCitationsError(f"{problem} {seen.url_advice}")
        if self.missing_fields and not self.has_responses:
            missing = " or ".join(sorted(self.missing_fields))
            raise MissingFieldError(f"{name}: no row has the field {missing} ({seen}).")
        hints = []
        if self.kinds == {Kind.LINK}:
            advice = _KEEP_CLAIMS * (not self.keeps_claims) + _READ_ANSWERS * self.has_unread_answers
            hints.append(_LINKS_ONLY + advice + _NAME_THE_QUOTE * self.has_plain_rows)
        if seen.time_path and not self.has_times:
            flag = f"--time-field {shlex.quote(seen.time_path)}"
            hints.append(f"No time was recognised, so citations take the day of the run. Did you mean {flag}?")
        return [*map(Hint, hints)]
