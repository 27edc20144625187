"""One open log, which every format reads from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.ingest.decoding import open_text
from citewatch.tasks.ingest.limits import MAX_RECORD_CHARS, TOO_LONG

NumberedRecord = tuple[int, object]  # with the line on which it starts

LONG_LINE = "\0a line that is too long\n"
_MAX_SKIPPED_PIECES = 8


@dataclass(frozen=True, slots=True)
class Log:
    name: str
    open: Callable[[], IO[bytes]]  # unpacked and seekable
    settings: LogSettings
    may_grow: bool = False  # so that a last line without its line end may be half written

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines with their line ends, and `LONG_LINE` in place of one that is past the limit."""
        with open_text(self.open(), self.name) as text:
            number = 0
            while line := text.readline(MAX_RECORD_CHARS):
                number += 1
                if len(line) == MAX_RECORD_CHARS and line[-1] != "\n":
                    rest = (text.readline(MAX_RECORD_CHARS) for _ in range(_MAX_SKIPPED_PIECES))
                    if not any(piece[-1:] in ("\n", "") for piece in rest):
                        raise BadInputError(f"{self.name}, line {number}: many times {TOO_LONG}.")
                    line = LONG_LINE
                yield number, line
