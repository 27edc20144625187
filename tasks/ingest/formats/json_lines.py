"""JSON Lines, also with a logger's time and level before each value."""

import json
import re
from collections.abc import Iterator
from itertools import islice

import orjson

from citewatch.schemas.errors import BadInputError
from citewatch.tasks.ingest.formats.log import LONG_LINE, Log, NumberedRecord
from citewatch.tasks.ingest.limits import CUT_OFF, TOO_LONG, BrokenRecord, UnreadableRowError
from citewatch.tasks.ingest.values import after_prefix, mappings, parse_json, time_in

_FILLER = re.compile(r"[\s\0\x1a\ufeff]*+($|//|```)")
_LINES_TO_JUDGE_BY = 20


def is_filler(line: str) -> bool:
    """Whether the line is empty, a comment, or a code fence from a log that was copied out of a chat."""
    return _FILLER.match(line) is not None


def has_line_records(log: Log, head: list[str]) -> bool:
    """Whether a file that starts with JSON has a value on each line, unlike one document over many."""
    if head[0].lstrip().startswith("[") and (len(head) == 1 or not isinstance(_parse(head[0]), list)):
        return False
    if head[0].strip() == "{" or head[0].rstrip().endswith("["):
        return False
    lines = (line for _, line in log.lines() if not is_filler(line))
    first_lines = islice(lines, _LINES_TO_JUDGE_BY)
    try:
        return any(line[0] in "{[" and isinstance(_parse(line), dict | list) for line in first_lines)
    except BadInputError:  # An endless line is a document written without line ends.
        return False


def is_mostly_records(head: list[str]) -> bool:
    """Whether this is JSON Lines that starts with a broken line, or has text before each value."""
    lines = head[: _LINES_TO_JUDGE_BY * 10]
    records = [line for line in lines if mappings(_parse(line))]
    is_logger = sum(bool(time_in(line[:40])) for line in lines) > len(lines) / 2
    return len(records) >= len(lines) / 2 or (is_logger and bool(records))


def records(log: Log) -> Iterator[NumberedRecord]:
    for number, line in log.lines():
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError:
            if is_filler(line) or line.startswith("#"):
                continue
            value = _parse(line)
        yield number, value if isinstance(value, dict | list | BrokenRecord) else _scalar(value, line)


def _scalar(value: object, line: str) -> object:
    return value if isinstance(value, str) and "http" in value else BrokenRecord("not a JSON object", line)


def _parse(line: str) -> object:
    if line is LONG_LINE:
        return BrokenRecord(TOO_LONG, line)
    cause = "not JSON"
    try:
        try:
            return parse_json(line.strip("\ufeff\x1e\0 \t\n,"))
        except json.JSONDecodeError as error:
            cause = f"not JSON ({error.msg.removesuffix(' at').lower()} at column {error.colno})"
        except ValueError:  # a number with thousands of digits
            pass
        if (value := after_prefix(line)) is not None:
            return value
    except UnreadableRowError as error:
        return BrokenRecord(str(error), line)
    return BrokenRecord(cause if line.endswith("\n") else CUT_OFF, line)
