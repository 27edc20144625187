"""An HTTP endpoint, page by page."""

import hashlib
import re
from collections.abc import Iterator
from datetime import date
from email.message import Message
from functools import partial
from itertools import count
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.log_rows import LogItem
from citewatch.schemas.settings.logs import LogSettings, SourceSettings
from citewatch.tasks.ingest import names
from citewatch.tasks.ingest.advice import NoCitationsError
from citewatch.tasks.ingest.cleaning import clean_url
from citewatch.tasks.ingest.files import unpacked_view
from citewatch.tasks.ingest.formats import format_of, read_records
from citewatch.tasks.ingest.formats.log import Log
from citewatch.tasks.ingest.limits import MAX_RECORD_CHARS
from citewatch.tasks.ingest.sources.credentials import secret
from citewatch.tasks.ingest.sources.days import ONE_DAY, pull_by_day
from citewatch.tasks.ingest.sources.http_client import EndpointClient
from citewatch.tasks.ingest.values import Object, mapping, parse_json, plain_name, value_at, values_at

_BOUND = re.compile(r"\{(start|end|day)\}")
_NEXT_LINK = re.compile(r"""<([^<>]+)>[^,<]*\brel=["']?next\b""", re.IGNORECASE)
_NEXT_NAMES = ("next", "next_url", "next_link", "next_cursor", "next_page", "next_page_token", "next_token")
_PAGING_PLACES = ("", "meta.", "links.", "paging.", "pagination.", "response_metadata.")


def pull(source: SourceSettings, settings: LogSettings, cursor: str | None, day: date) -> Iterator[LogItem]:
    def records_of(day: date) -> Iterator[tuple[int, object]]:
        return enumerate(_rows_of(EndpointClient(source), source, settings, day), 1)

    is_bounded = bool(_BOUND.search(source.url or secret(source.url_env) or ""))
    return pull_by_day(source, settings, cursor, day, records_of=records_of, is_bounded=is_bounded)


def _rows_of(client: EndpointClient, source: SourceSettings, settings: LogSettings, day: date) -> Iterator[object]:
    bounds = {"start": f"{day}T00:00:00Z", "end": f"{day + ONE_DAY}T00:00:00Z", "day": str(day)}
    url: str | None = _BOUND.sub(lambda match: bounds[match[1]], client.url)
    if url and source.page_param:
        url = _with_parameter(url, source.page_param, 1)
    asked, bodies = set(), set()
    for page_number in count(1):
        if url is None:
            return
        if url in asked:
            raise CitewatchError("its pages go round in a circle: check next_field")
        asked.add(url)
        with client.get(url) as (headers, body):
            log = Log(source.name, partial(unpacked_view, body), settings)
            envelope, rows = _page(log, headers, source)
            is_empty = True
            digest = _digest(log)
            for row in rows:
                if digest in bodies:
                    raise CitewatchError("it sent the same page twice: check cursor_param and page_param")
                is_empty = False
                yield row
            bodies.add(digest)
        url = _next_url(url, headers, envelope, source, None if is_empty else page_number + 1)


def _digest(log: Log) -> bytes:
    with log.open() as stream:
        digest = hashlib.sha256()
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
        return digest.digest()


def _page(log: Log, headers: Message, source: SourceSettings) -> tuple[Object, Iterator[object]]:
    """The reply's JSON envelope, which is empty in other formats, and its rows."""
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
    if source.rows_field:
        rows = [row for _, _, row in values_at(envelope, source.rows_field) if row is not None]
        if not rows and plain_name(re.split(r"[.\[]", source.rows_field)[0]) not in map(plain_name, envelope):
            raise CitewatchError(f"its reply has no {source.rows_field}")
        return envelope, iter(rows)
    for key, rows in envelope.items():
        is_list = plain_name(key) in names.ROW_LISTS or (plain_name(key) == "citations" and "choices" not in envelope)
        if is_list and isinstance(rows, list):
            return envelope, iter(rows)
    if envelope.get("error") or envelope.get("errors"):
        raise CitewatchError("its reply reports an error")
    if not envelope and not log.settings.format and _is_prose(log):
        raise CitewatchError("its reply is no log. It may be a login page.")
    return envelope, (record for _, record in read_records(log))


def _is_prose(log: Log) -> bool:
    try:
        return format_of(log) == "markdown"
    except NoCitationsError:
        return True


def _next_url(
    url: str, headers: Message, envelope: Object, source: SourceSettings, next_page: int | None
) -> str | None:
    if source.next_field:
        following = value_at(envelope, source.next_field)
    elif link := _NEXT_LINK.search(", ".join(headers.get_all("Link", []))):
        return clean_url(urljoin(url, link[1]))
    else:
        following = _paging_value(envelope, _NEXT_NAMES) or value_at(envelope, "meta.cursor")
    has_more = _paging_value(envelope, ("has_more", "has_next"))
    total_pages = _paging_value(envelope, ("total_pages",))

    if has_more is False:
        return None
    if isinstance(following, str) and re.match(r"https?://|\?|/.*[?&]\w+=|/[a-z0-9/_.-]+$", following):
        return clean_url(urljoin(url, following))
    if isinstance(following, int) and not isinstance(following, bool) and not source.next_field:
        is_cursor = "cursor_param" in source.model_fields_set or _paging_value(envelope, ("next_page",)) is None
        return _with_parameter(url, source.cursor_param if is_cursor else source.page_param or "page", following)
    if following and not isinstance(following, bool):
        return _with_parameter(url, source.page_param or source.cursor_param, following)
    if source.page_param or isinstance(total_pages, int):
        is_past_end = next_page is None or (isinstance(total_pages, int) and next_page > total_pages)
        return None if is_past_end else _with_parameter(url, source.page_param or "page", next_page)
    if has_more:
        raise CitewatchError("it has more pages, but does not say where: set next_field or page_param")
    return None


def _paging_value(envelope: Object, usual_names: tuple[str, ...]) -> object:
    values = (value_at(envelope, place + name) for name in usual_names for place in _PAGING_PLACES)
    return next((value for value in values if isinstance(value, str | int) and value != ""), None)


def _with_parameter(url: str, name: str, value: object) -> str:
    parts = urlsplit(url)
    query = [pair for pair in parse_qsl(parts.query, keep_blank_values=True) if pair[0] != name]
    return parts._replace(query=urlencode([*query, (name, str(value))])).geturl()
