"""An HTTP endpoint, page by page."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from email.message import Message
from functools import partial

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.log_rows import LogItem
from citewatch.schemas.settings.logs import LogSettings, SourceSettings
from citewatch.tasks.ingest.advice import EmptyLogError, NoCitationsError
from citewatch.tasks.ingest.files import unpacked_view
from citewatch.tasks.ingest.formats import format_of, read_records
from citewatch.tasks.ingest.formats.log import Log
from citewatch.tasks.ingest.limits import MAX_RECORD_CHARS
from citewatch.tasks.ingest.sources.credentials import secret
from citewatch.tasks.ingest.sources.days import ONE_DAY, pull_by_day
from citewatch.tasks.ingest.sources.http_client import EndpointClient
from citewatch.tasks.ingest.sources.paging import MEND, Pager, PageRequest, PagingFields, rows_in
from citewatch.tasks.ingest.values import Object, mapping, parse_json

_BOUND = re.compile(r"\{(start|end|day)\}")


def pull(source: SourceSettings, settings: LogSettings, cursor: str | None, day: date) -> Iterator[LogItem]:
    def records_of(day: date) -> Iterator[tuple[int, object]]:
        return enumerate(_rows_of(EndpointClient(source), source, settings, day), 1)

    is_bounded = bool(_BOUND.search(source.url or secret(source.url_env) or ""))
    return pull_by_day(source, settings, cursor, day, records_of=records_of, is_bounded=is_bounded)


def _rows_of(client: EndpointClient, source: SourceSettings, settings: LogSettings, day: date) -> Iterator[object]:
    bounds = {"start": f"{day}T00:00:00Z", "end": f"{day + ONE_DAY}T00:00:00Z", "day": str(day)}
    pager = Pager(source, _BOUND.sub(lambda match: bounds[match[1]], client.url))
    request: PageRequest | None = pager.first
    asked, seen = set(), set()
    while request:
        if request in asked:
            raise CitewatchError(f"its pages go round in a circle: {MEND}")
        asked.add(request)
        with client.get(request.url, request.range) as (headers, body):
            if body is None:
                pager.check_total()
                return
            log = Log(source.name, partial(unpacked_view, body), settings)
            envelope = _envelope(log, headers)
            fields = PagingFields(envelope, headers, source.rows_field)
            listed = rows_in(envelope, fields, source.rows_field)
            # The envelope around the same rows may differ, by a request's id or time.
            digest = _digest(log) if listed is None else hashlib.sha256(repr(listed).encode()).digest()
            rows = 0
            for row in _records(log, envelope) if listed is None else listed:
                if digest in seen:
                    raise CitewatchError(f"it sent the same page twice when asked for more: {MEND}")
                rows += 1
                yield row
            seen.add(digest)
        request = pager.after(request.url, headers, envelope, fields, None if envelope and listed is None else rows)


def _digest(log: Log) -> bytes:
    with log.open() as stream:
        digest = hashlib.sha256()
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
        return digest.digest()


def _envelope(log: Log, headers: Message) -> Object:
    """The reply's JSON object. It is empty in other formats."""
    with log.open() as stream:
        content = stream.read(MAX_RECORD_CHARS + 1)
    if len(content) > MAX_RECORD_CHARS and format_of(log) == "json" and content.lstrip().startswith(b"{"):
        raise CitewatchError(f"one page of JSON is larger than {MAX_RECORD_CHARS:,} bytes: ask for smaller pages")
    try:
        envelope = mapping(parse_json(content.decode("utf-8-sig")))
    except ValueError:
        envelope = {}
        is_all_read = len(content) <= MAX_RECORD_CHARS
        if headers.get_content_type() == "application/json" and is_all_read and content.rstrip()[-1:] not in b"]}":
            raise CitewatchError("its reply is cut off, or not JSON") from None
    return envelope


def _records(log: Log, envelope: Object) -> Iterator[object]:
    if envelope.get("error") or envelope.get("errors"):
        raise CitewatchError("its reply reports an error")
    if not envelope and not log.settings.format and _is_prose(log):
        raise CitewatchError("its reply is no log. It may be a login page.")
    with suppress(EmptyLogError):
        yield from (record for _, record in read_records(log))


def _is_prose(log: Log) -> bool:
    try:
        return format_of(log) == "markdown"
    except NoCitationsError:
        return True
