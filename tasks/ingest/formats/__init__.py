"""One module a file format. Each has `records(log)`; add a new one to `_MODULES` and to `format_of`."""

from collections.abc import Iterator
from importlib import import_module

from citewatch.tasks.ingest.advice import NoCitationsError
from citewatch.tasks.ingest.decoding import open_text
from citewatch.tasks.ingest.formats import delimited, json_document, json_lines, json_tables, sse
from citewatch.tasks.ingest.formats.log import Log, NumberedRecord

_MODULES = {
    "jsonl": "json_lines",
    "json": "json_document",
    "csv": "delimited",
    "tsv": "delimited",
    "parquet": "parquet",
    "xlsx": "workbook",
    "sse": "sse",
    "markdown": "markdown",
}
_MAGIC = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_NOT_LOGS = {
    b"SQLite format 3": "an SQLite database: query it as one of the [[sources]] in citewatch.toml",
    b"%PDF-": "a PDF, not a log",
    b"\x89PNG": "an image, not a log",
    b"\xff\xd8\xff": "an image, not a log",
    b"<!doctype html": "a web page, not a log",
    b"<html": "a web page, not a log",
    b"<?xml": "XML, which is not read: export the log as JSON Lines or CSV",
}
_HEAD_CHARS = 256_000


def read_records(log: Log) -> Iterator[NumberedRecord]:
    name = log.settings.format or format_of(log)
    records: Iterator[NumberedRecord] = import_module(f"{__name__}.{_MODULES[name]}").records(log)
    return json_tables.as_rows(records) if name in ("json", "jsonl") else records


def format_of(log: Log) -> str:
    with log.open() as stream:
        start = stream.read(512)
    if binary := _MAGIC.get(start[:4]):
        return binary
    for magic, what in _NOT_LOGS.items():
        if start.lstrip().lower().startswith(magic.lower()):
            raise NoCitationsError(f"{log.name}: this is {what}.")
    if start[257:262] == b"ustar":
        raise NoCitationsError(f"{log.name}: this is a tar archive: unpack it, and name the folder.")
    with open_text(log.open(), log.name) as text:
        head = [line for line in text.read(_HEAD_CHARS).split("\n") if not json_lines.is_filler(line)]

    if sse.is_event_stream(head):
        return "sse"
    if head and json_document.starts_here(head):
        return "jsonl" if json_lines.has_line_records(log, head) else "json"
    if delimited.has_header(head, log.settings):
        return "csv"
    if not head or json_lines.is_mostly_records(head):
        return "jsonl"
    return "csv" if delimited.looks_like_table(head, log.name) else "markdown"
