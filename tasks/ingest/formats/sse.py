"""Server-sent events, as a provider's stream comes over the wire."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from citewatch.tasks.ingest.formats.log import LONG_LINE, Log, NumberedRecord
from citewatch.tasks.ingest.limits import CUT_OFF, MAX_RECORD_CHARS, TOO_LONG, BrokenRecord, UnreadableRowError
from citewatch.tasks.ingest.values import parse_json

DONE = "[DONE]"
_FIELD = re.compile(r"(event|id|retry|data)?:|\s*$")
_JSON_DATA = re.compile(r"data: ?\{")


def is_event_stream(head: list[str]) -> bool:
    for line in head:
        if _JSON_DATA.match(line):
            return True
        if not _FIELD.match(line):
            break
    # It may start in the middle of an event, or with the reply's headers.
    return sum(bool(_JSON_DATA.match(line)) for line in head) > max(len(head) / 3, 2)


def holds_events(text: str) -> bool:
    return text.startswith(("event:", "data:", "id:", ":")) and is_event_stream(text[:1000].split("\n"))


def records(log: Log) -> Iterator[NumberedRecord]:
    return events_in(log.lines())


def events_in(lines: Iterable[tuple[int, str]]) -> Iterator[NumberedRecord]:
    data: list[str] = []
    start = size = 0
    for number, line in chain(lines, [(0, "")]):
        is_data = line.startswith("data:")
        # Loggers drop the empty line between events, so data that starts an object or ends the stream starts an event.
        if data and (not is_data or _JSON_DATA.match(line) or DONE in line[:13] or size > MAX_RECORD_CHARS):
            yield start, _event("".join(data), is_last=not line)
            data, size = [], 0
        if line is LONG_LINE:
            yield number, BrokenRecord(TOO_LONG, line)
        elif is_data and line[5:].strip():
            start = start if data else number
            data.append(line[5:])
            size += len(line)
        elif not _FIELD.match(line) and not line.startswith("```"):
            yield number, BrokenRecord("not a server-sent event" if line.endswith("\n") else CUT_OFF, line)


def _event(data: str, *, is_last: bool) -> object:
    if data.strip() == DONE:
        return DONE
    try:
        event = parse_json(data)
    except UnreadableRowError as error:
        return BrokenRecord(str(error), data)
    except ValueError:
        event = None
    return (
        event
        if isinstance(event, dict)
        else BrokenRecord(CUT_OFF if is_last else "the event is not a JSON object", data)
    )
