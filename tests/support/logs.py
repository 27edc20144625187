"""Write logs for tests, and read them back."""

import json

from citewatch.schemas.log_rows import Hint, LogRow, Reject
from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.ingest.logs import read_logs

A, B, C = "https://a.example/tides", "https://b.example/moon?page=2", "https://c.example/wiki/Tide_(sea)"
QUOTE = "The tide rises twice a day along most of the coast"
OTHER_QUOTE = "Spring tides come with the new and the full moon"
CLAIM = "In the model's own words the sea goes up and down daily"


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def sse(events):
    return "".join(f"event: {event.get('type', 'chunk')}\ndata: {json.dumps(event)}\n\n" for event in events)


def read(folder, content, name="log", **settings):
    """All items of a log with this content."""
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_logs([str(path)], LogSettings(**settings)))


def rows(items):
    return [item for item in items if isinstance(item, LogRow)]


def rejects(items):
    return [(item.line, item.cause) for item in items if isinstance(item, Reject)]


def hints(items):
    return " ".join(item.message for item in items if isinstance(item, Hint))


def pairs(items):
    return [(row.url, row.quote) for row in rows(items)]
