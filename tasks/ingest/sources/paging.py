"""Finds the rows in an endpoint's reply, and the way to its next page, by the common conventions."""

import copy
import re
from email.message import Message
from typing import NamedTuple, TypeGuard
from urllib.parse import parse_qsl, quote, urlencode, urljoin, urlsplit

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.settings.logs import SourceSettings
from citewatch.tasks.ingest import names
from citewatch.tasks.ingest.cleaning import clean_url
from citewatch.tasks.ingest.sources.http_client import origin_of
from citewatch.tasks.ingest.values import Object, mapping, mappings, plain_name, steps_of, values_at

MEND = "set next_field and cursor_param, page_param or offset_param"

_NEXT_LINK = re.compile(r"""<([^<>]+)>[^<]*\brel=["']?[\w ]*\bnext\b""", re.IGNORECASE)
_CONTENT_RANGE = re.compile(r"(?!bytes)(?:([a-z]+)[ =])?(?:(\d+)-(\d+)|\*)/(\d+|\*)", re.IGNORECASE)
_LOOKS_LIKE_URL = re.compile(r"https?://|\?|[\w/.-]*\?[\w$%\[\].-]+=|/[a-z0-9/_.-]+$")

# These match names in lower case, without separators.
_PAGING_OBJECT = re.compile(r"meta(data)?|links|paging|pagination|page(info)?|(result)?info|responsemetadata|cursors?")
_WRAPPER = re.compile(r"data|embedded|results?|response|hits|d")
_NEXT_URL = r"(odata)?next(page|records)?(url|uri|link|href)"
_NEXT = r"next(page)?(cursor|token|key|marker)?|continuation(token)?"
_TOLD = f"{_NEXT_URL}|{_NEXT}"
_LAST_SEEN = r"endcursor|lastid"  # given on the last page too
_HAS_MORE = r"has(more|next)(pages?|results|items)?|more|(is)?truncated"
_PAGE = r"(current)?page(number|no)?"
_PAGES = r"(total|num|nb)?pages|lastpage|pagecount"
_OFFSET = r"offset|skip|start(at)?"
_PAGE_SIZE = r"limit|perpage|pagesize|maxresults"
_TOTAL = r"total(count|items|results|records|rows|entries|elements|size|hits)?"
_COUNT = r"(odata)?count"


class PageRequest(NamedTuple):
    url: str
    range: str | None = None  # for the Range header


class PagingFields:
    """What a reply says about its pages, in its JSON or in headers such as `X-Total-Count`."""

    def __init__(self, envelope: Object, headers: Message, rows_field: str | None) -> None:
        self._fields: list[tuple[str, object]] = []
        self._add(envelope, set(steps_of(rows_field or "")[:-1]))
        if cursor := mapping(envelope.get("meta")).get("cursor"):  # as Langfuse has it
            self._fields.append(("next_cursor", cursor))
        for name, value in headers.items():
            if found := re.fullmatch(r"x-(?:wp-|pagination-)?(.+)", name.lower()):
                self._fields.append((found[1], value))

    def _add(self, holder: Object, on_the_way: set[str]) -> None:
        self._fields += holder.items()
        for key, value in holder.items():
            name = plain_name(key)
            if name == "links" and isinstance(value, list):
                self._fields += (
                    ("next_url", link.get("href")) for link in mappings(value) if link.get("rel") == "next"
                )
            elif name in ("next", "nextpage"):
                self._fields += ((f"next_{inner}", item) for inner, item in mapping(value).items())
            elif _PAGING_OBJECT.fullmatch(name) or _WRAPPER.fullmatch(name) or name in on_the_way:
                self._add(mapping(value), on_the_way - {name})

    def named(self, pattern: str) -> list[tuple[str, object]]:
        return [(key, value) for key, value in self._fields if re.fullmatch(pattern, plain_name(key))]

    def without(self, pattern: str) -> "PagingFields":
        rest = copy.copy(self)
        rest._fields = [(key, value) for key, value in self._fields if not re.fullmatch(pattern, plain_name(key))]
        return rest

    def token(self, pattern: str) -> str | int | None:
        return next((value for _, value in self.named(pattern) if _is_token(value)), None)

    def flag(self, pattern: str) -> bool | None:
        spelt = (str(value).lower() for _, value in self.named(pattern))
        return next((value in ("true", "1") for value in spelt if value in ("true", "1", "false", "0")), None)

    def number(self, pattern: str) -> int | None:
        return max((int(str(value)) for _, value in self.named(pattern) if str(value).isdecimal()), default=None)


def rows_in(envelope: Object, fields: PagingFields, rows_field: str | None) -> list[object] | None:
    """The reply's list of rows, or None if the reply is no envelope around one."""
    if rows_field:
        rows = [row for _, _, row in values_at(envelope, rows_field) if row is not None]
        if not rows and plain_name(re.split(r"[.\[]", rows_field)[0]) not in map(plain_name, envelope):
            raise CitewatchError(f"its reply has no {rows_field}")
        return rows
    for key, value in envelope.items():
        is_usual = plain_name(key) in names.ROW_LISTS or (plain_name(key) == "citations" and "choices" not in envelope)
        if isinstance(value, list) and (is_usual or key == "value"):
            return value
    is_paged = fields.named("|".join((_TOLD, _HAS_MORE, _PAGE, _PAGES, _TOTAL, _COUNT)))
    if not is_paged and "_embedded" not in envelope:
        return None
    lists = _lists_of_objects(envelope)
    if len(lists) > 1 and (fields.number(_TOTAL) or 0) > min(map(len, lists)) and not fields.named(_TOLD):
        raise CitewatchError("its reply has a total, and several lists that may be its rows: set rows_field")
    return lists[0] if len(lists) == 1 else [] if not lists and fields.number(_TOTAL) == 0 else None


def _lists_of_objects(envelope: Object) -> list[list[object]]:
    holders = [envelope, *(mapping(value) for key, value in envelope.items() if _WRAPPER.fullmatch(plain_name(key)))]
    lists = [
        value
        for holder in holders
        for key, value in holder.items()
        if value == mappings(value) and plain_name(key) not in ("links", "errors", "choices")
    ]
    return [each for each in lists if each] or lists[:1]


class Pager:
    """Follows the pages of one query. It raises when a reply shows rows that it cannot get."""

    def __init__(self, source: SourceSettings, url: str) -> None:
        self._source = source
        self.first = PageRequest(_with_parameter(url, source.page_param, 1) if source.page_param else url)
        self._pages_read = 0
        self._rows_read = 0
        self._first_page = 1
        self._total: int | None = None

    def after(
        self, url: str, headers: Message, envelope: Object, fields: PagingFields, rows: int | None
    ) -> PageRequest | None:
        """The request for the page after this one, or None. `rows` is None for an object with no list of rows."""
        source = self._source
        content_range = _CONTENT_RANGE.fullmatch(headers.get("Content-Range", "").strip())
        if rows is None:  # The numbers in a lone row, such as a PDF's `pages`, are not about paging.
            is_row = not _lists_of_objects(envelope)
            fields = fields.without(f"{_TOTAL}|{_COUNT}" + (f"|{_PAGES}" if is_row else ""))
            rows = 1
        self._count(url, fields, content_range, rows)
        has_more = fields.flag(_HAS_MORE)
        named = [value for _, _, value in values_at(envelope, source.next_field)] if source.next_field else []
        if named:
            if _is_token(named[0]) and has_more is not False:
                return PageRequest(self._url_of(url, named[0], source.page_param or source.cursor_param))
            if not has_more:
                return None
        elif has_more is not False:
            following = self._as_told(url, headers, fields)
            is_overruled = (source.page_param or source.offset_param) and origin_of(following or url) != origin_of(url)
            if following and not is_overruled:
                return PageRequest(following)
            if request := self._by_counting(url, fields, content_range, rows):
                return request
        if has_more:
            raise CitewatchError(f"it has more pages, but does not say where: {MEND}")
        self.check_total()
        return None

    def check_total(self) -> None:
        if self._total is not None and self._rows_read < self._total:
            raise CitewatchError(f"it gave {self._rows_read:,} of its {self._total:,} rows: {MEND}")

    def _count(self, url: str, fields: PagingFields, content_range: re.Match[str] | None, rows: int) -> None:
        if not self._pages_read:
            self._first_page = 1 if (page := fields.number(_PAGE)) is None else page
            self._rows_read = _number_in_query(url, self._offset_param(fields))
        self._pages_read += 1
        self._rows_read += rows
        total = int(content_range[4]) if content_range and content_range[4] != "*" else fields.number(_TOTAL)
        if total is None and (count := fields.number(_COUNT) or 0) > rows:  # or else it counts only this page's rows
            total = count
        if total is not None and total >= rows:  # Rows that are added meanwhile are the next run's.
            self._total = min(total, self._total or total)

    def _as_told(self, url: str, headers: Message, fields: PagingFields) -> str | None:
        """The next URL, if the reply gives it, or a cursor or number for it."""
        source = self._source
        is_named = "cursor_param" in source.model_fields_set
        if link := _NEXT_LINK.search(", ".join(headers.get_all("Link", []))):
            return clean_url(urljoin(url, link[1]))
        if following := fields.token(_NEXT_URL):
            return clean_url(urljoin(url, str(following)))
        if not is_named and (page := fields.number("nextpage")):
            return _with_parameter(url, source.page_param or "page", page)
        if offset := fields.token("nextoffset"):
            return _with_parameter(url, self._offset_param(fields), offset)
        if following := fields.token(_NEXT):
            return self._url_of(url, following, source.cursor_param if is_named else source.page_param or "cursor")
        if fields.flag(_HAS_MORE) and (last := fields.token(_LAST_SEEN)):
            return _with_parameter(url, source.cursor_param if is_named else "after", last)
        return None

    def _by_counting(
        self, url: str, fields: PagingFields, content_range: re.Match[str] | None, rows: int
    ) -> PageRequest | None:
        """The next page by its number or its offset, if there may be one."""
        source = self._source
        page = self._first_page + self._pages_read
        by_page = PageRequest(_with_parameter(url, source.page_param or "page", page))
        by_offset = PageRequest(_with_parameter(url, self._offset_param(fields), self._rows_read))
        has_offset = source.offset_param or (fields.number(_OFFSET) is not None and not source.page_param)
        if (pages := fields.number(_PAGES)) is not None and not has_offset:
            return by_page if page - min(self._first_page, 1) < pages else None
        if not rows:
            return None
        is_short = self._total is not None and self._rows_read < self._total
        if (source.page_param or source.offset_param) and (is_short or self._total is None or rows == self._total):
            return by_page if source.page_param else by_offset
        if content_range:
            span = f"{self._rows_read}-{self._rows_read + rows - 1}"
            in_units = f"{content_range[1]}={span}" if content_range[1] else span
            return by_offset._replace(range=in_units) if is_short or self._total is None else None
        has_ended = fields.named(_TOLD)  # and they are empty
        may_go_on = fields.flag(_HAS_MORE) or (self._total is None and rows == fields.number(_PAGE_SIZE))
        if has_ended or not (is_short or may_go_on):
            return None
        if not has_offset and fields.number(_PAGE) is not None:
            return by_page
        return by_offset if has_offset or is_short else None

    def _offset_param(self, fields: PagingFields) -> str:
        as_in_reply = (key for key, value in fields.named(_OFFSET) if str(value).isdecimal())
        return self._source.offset_param or next(as_in_reply, "offset")

    def _url_of(self, url: str, following: object, parameter: str) -> str:
        if isinstance(following, str) and _LOOKS_LIKE_URL.match(following):
            return clean_url(urljoin(url, following))
        return _with_parameter(url, parameter, following)


def _is_token(value: object) -> TypeGuard[str | int]:
    return isinstance(value, str | int) and not isinstance(value, bool) and bool(value)


def _number_in_query(url: str, name: str) -> int:
    value = dict(parse_qsl(urlsplit(url).query)).get(name, "")
    return int(value) if value.isdecimal() else 0


def _with_parameter(url: str, name: str, value: object) -> str:
    parts = urlsplit(url)
    query = [pair for pair in parse_qsl(parts.query, keep_blank_values=True) if pair[0] != name]
    return parts._replace(query=urlencode([*query, (name, str(value))], quote_via=quote)).geturl()
