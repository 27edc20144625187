"""JSON documents, one or several in a file. A list of rows is read a row at a time, so it may be of any length.

ijson is not used: it gives no line numbers for rejects, and refuses the raw line breaks that loggers leave in strings.
"""

import json
import re
from collections.abc import Iterator
from typing import IO

from citewatch.schemas.errors import BadInputError
from citewatch.tasks.ingest.decoding import open_text
from citewatch.tasks.ingest.formats.json_tables import row_lists
from citewatch.tasks.ingest.formats.log import Log, NumberedRecord
from citewatch.tasks.ingest.limits import CUT_OFF, MAX_RECORD_CHARS, TOO_DEEP, TOO_LONG, BrokenRecord
from citewatch.tasks.ingest.values import Object, listed

_START = re.compile(r"""\s*+(\{\s*+(["'}]|$)|\[\s*+([\[{"\]](?!\d)|$))""")
_LINK = re.compile(r"\s*\[[^\[\]{]*\]\(")
_GAP = re.compile(r"(?:[\s,\ufeff\0]++|(?://|```)[^\n]*+)*+")
_CHUNK_CHARS = 1 << 20
_DECODER = json.JSONDecoder(strict=False)


def starts_here(head: list[str]) -> bool:
    return _START.match("".join(line[:100] for line in head[:3])) is not None and not _LINK.match(head[0])


class _CutOffError(Exception):
    pass


class _TooLongError(Exception):
    pass


class _Scanner:
    """Reads JSON values one at a time from a buffered stream, and counts lines."""

    def __init__(self, text: IO[str]) -> None:
        self.line = 1
        self.offset = 0
        self._text = text
        self._window = ""
        self._position = 0

    def peek(self) -> str:
        """The next character that is no space, comma or comment. It is empty at the end of the file."""
        while True:
            gap = _GAP.match(self._window, self._position)
            if (gap and gap.end() + 3 < len(self._window)) or not self._extend():
                self._move_to(gap.end() if gap else self._position)
                return self._window[self._position : self._position + 1]

    def skip(self) -> None:
        self._move_to(self._position + 1)

    def value(self) -> object:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._window, self._position)
                if end + 32 < len(self._window) or not self._extend():  # A number may go on.
                    self._move_to(end)
                    return value
            except json.JSONDecodeError as error:
                if error.pos + 8 < len(self._window) and not error.msg.startswith("Unterminated"):
                    self._move_to(error.pos)
                    raise
                if not self._extend():
                    raise _CutOffError from None

    def _extend(self) -> bool:
        left = len(self._window) - self._position
        if left > MAX_RECORD_CHARS:
            raise _TooLongError
        if more := self._text.read(max(_CHUNK_CHARS, min(left, MAX_RECORD_CHARS + 1 - left))):
            self._window, self._position = self._window[self._position :] + more, 0
        return bool(more)

    def _move_to(self, position: int) -> None:
        self.line += self._window.count("\n", self._position, position)
        self.offset += position - self._position
        self._position = position


def records(log: Log) -> Iterator[NumberedRecord]:
    with open_text(log.open(), log.name) as text:
        scanner = _Scanner(text)
        try:
            while opening := scanner.peek():
                if opening not in "[{":
                    raise ValueError
                yield from _items(scanner) if opening == "[" else _object(scanner)
            return
        except _CutOffError:
            yield scanner.line, BrokenRecord(CUT_OFF, "")
            return
        except _TooLongError:
            cause = f"one value is {TOO_LONG}"
        except RecursionError:
            cause = TOO_DEEP
        except ValueError as error:
            cause = f"not JSON ({error.msg.lower()})" if isinstance(error, json.JSONDecodeError) else "not JSON"
    raise BadInputError(f"{log.name}, line {scanner.line}: {cause}. The rest of the file cannot be read.")


def _items(scanner: _Scanner) -> Iterator[NumberedRecord]:
    scanner.skip()
    while scanner.peek() != "]":
        yield scanner.line, scanner.value()
    scanner.skip()


def _object(scanner: _Scanner) -> Iterator[NumberedRecord]:
    """The object as one record. If it is an envelope or too large, a copy for each item of its list."""
    line, start = scanner.line, scanner.offset
    members: Object = {}
    lines: dict[str, list[int]] = {}

    def split_off(key: str) -> Iterator[NumberedRecord]:
        plain = {name: value for name, value in members.items() if not isinstance(value, dict | list)}
        for item_line, item in zip(lines[key], listed(members[key]), strict=True):
            yield item_line, plain | {key: [item]}
        members[key], lines[key] = [], []

    scanner.skip()
    try:
        while scanner.peek() != "}":
            key = str(scanner.value())
            if scanner.peek() != ":":
                raise ValueError if scanner.peek() else _CutOffError
            scanner.skip()
            if scanner.peek() != "[":
                members[key] = scanner.value()
                continue
            members[key], lines[key] = [], []
            for item_line, item in _items(scanner):
                members[key].append(item)
                lines[key].append(item_line)
                if scanner.offset - start > MAX_RECORD_CHARS:
                    yield from split_off(key)
    except _CutOffError:
        for key in row_lists(members):
            yield from split_off(key)
        raise
    scanner.skip()
    if "columns" not in members and (keys := row_lists(members)):
        for key in keys:
            yield from split_off(key)
    else:
        yield line, members
