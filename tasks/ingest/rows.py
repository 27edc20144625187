"""Turn a log's records into rows and rejects. Nothing else is taken from a log."""

import reprlib
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from hashlib import sha256

import orjson

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.identities import digest
from citewatch.schemas.log_rows import Claim, LogRow, Reject
from citewatch.schemas.settings.logs import LogSettings
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.ingest.advice import LogSummary
from citewatch.tasks.ingest.citations import citations_of
from citewatch.tasks.ingest.cleaning import clean_label, clean_text, clean_url
from citewatch.tasks.ingest.fields import Citation, Context, Fields
from citewatch.tasks.ingest.formats.header import SheetRow
from citewatch.tasks.ingest.limits import (
    MAX_CLAIM_CHARS,
    MAX_QUOTE_CHARS,
    MAX_URL_CHARS,
    NO_URL,
    BrokenRecord,
    UnreadableRowError,
)
from citewatch.tasks.ingest.providers import shapes_of
from citewatch.tasks.ingest.streams import Streams
from citewatch.tasks.ingest.times import AmbiguousDateError, TimeReader
from citewatch.tasks.ingest.values import listed, text, unpacked
from citewatch.tasks.ingest.walk import Walk
from citewatch.tasks.sites import entry_for, host_of

Records = Iterable[tuple[int, object]]  # each with the line on which it starts


class RowReader:
    """Reads one log. `reread` gives its records again, for when later dates must tell the order of day and month."""

    def __init__(self, source: str, settings: LogSettings, reread: Callable[[], Records] = tuple) -> None:
        self.source = clean_text(source)
        self._settings = settings
        if settings.provider:
            shapes_of(settings.provider)  # refuses an unknown name
        self._ignored = dict.fromkeys(map(_host_pattern, settings.ignore_sites), True)
        self._reread = reread
        self._fields = Fields(settings)
        self._streams = Streams()
        self._times = TimeReader(settings, self._survey_orders)
        self._is_survey = False
        self.summary = LogSummary(self._fields.never_seen, keeps_claims=settings.claims)

    def read(self, records: Records) -> Iterator[LogRow | Reject]:
        streams, summary = self._streams, self.summary
        for line, record in records:
            if not summary.kinds or summary.missing_fields:
                summary.seen.note(record)
            self._times.reads_serials |= isinstance(record, SheetRow)
            try:
                citations = self._citations_in(record, line)
            except UnreadableRowError as error:
                yield self._reject(line, str(error), _digest(record))
                continue
            if streams.finished:
                citations = self._with_whole_answers(citations)
            yield from self._rows(citations, record)
        yield from self._rows(self._with_whole_answers([], at_end=True), None)

    def _citations_in(self, record: object, line: int) -> list[Citation]:
        fields = self._fields
        if isinstance(record, BrokenRecord):
            raise UnreadableRowError(record.cause)
        # Most logs are plain tables, and need no search.
        if isinstance(record, dict) and not fields.has_paths:
            layout = fields.layout(record)
            if layout.quotes and (
                found := fields.citations(record, layout, fields.context(record, layout, None), line)
            ):
                return found
        walk = Walk(self._settings, fields, self._streams, line, self.summary.shapes)
        walk.record(record, Context())
        self.summary.has_responses |= walk.known > walk.texts
        self.summary.has_answers |= walk.texts > 0
        self.summary.has_plain_rows |= bool(walk.citations)
        self.summary.has_unread_answers |= walk.has_unread_answers
        return walk.citations

    def _with_whole_answers(self, citations: list[Citation], *, at_end: bool = False) -> list[Citation]:
        """A record's own citations and those of the answers that it completes, without repeats between the two."""
        of_answers: list[Citation] = []
        for responses in self._streams.take_answers(at_end=at_end):
            of_answers += citations_of(responses, self._settings)
            if not self._settings.quotes_in_answers:
                self.summary.has_unread_answers |= any(each.text and not each.is_bare_answer for each in responses)
        quoted = {(text(each.url), text(each.quote)) for each in citations if each.quote}
        quoted |= {(url, "") for url, _ in quoted}
        self.summary.providers.update(each.context.labels.get("provider", "") for each in of_answers)
        urls = {text(each.url) for each in of_answers}
        own = [each for each in citations if each.quote or text(each.url) not in urls]
        return own + [each for each in of_answers if (text(each.url), text(each.quote)) not in quoted]

    def _rows(self, citations: list[Citation], record: object) -> list[LogRow | Reject]:
        rows: list[LogRow | Reject] = []
        record_digest = ""
        for number, citation in enumerate(citations):
            try:
                row = self._row(citation)
                if self._settings.claims:
                    # Without a ref, only the citations of one answer's text, or of one record, share a sentence.
                    answer = row.ref or citation.context.answer or (record_digest := record_digest or _digest(record))
                    row.claims = _claims_of(citation, f"{row.cited_at and row.cited_at.date()} {answer}")
                rows.append(row)
            except UnreadableRowError as error:
                record_digest = record_digest or _digest(record)
                row_digest = _digest([record_digest, number, citation.context.ref])
                rows.append(self._reject(citation.line, str(error), row_digest))
        if self._settings.document_field:
            _add_alternative_documents([row for row in rows if isinstance(row, LogRow)])
        return rows

    def _row(self, citation: Citation) -> LogRow:
        context = citation.context
        url, quote = _url_of(citation.url), _quote_of(citation.quote)
        cited_at = self._time_of(context.times, citation.line)
        kind = citation.kind if quote else Kind.LINK
        self.summary.kinds.add(kind)
        self.summary.has_times |= cited_at is not None
        row = LogRow(url, quote, kind, cited_at, self.source, citation.line, context.ref, context.labels)
        if self._settings.provider:
            row.labels = row.labels | {"provider": self._settings.provider}
        if citation.alternatives or citation.tied_by_guess or citation.site:
            row.alternatives = tuple(
                clean_url(each) for each in citation.alternatives if 0 < len(each) <= MAX_URL_CHARS
            )
            row.tied_by_guess, row.site = citation.tied_by_guess, citation.site
        if context.document:
            row.document = "\n\n".join(_texts_in(context.document)) or None
        if self._ignored:
            # A quote that may be on an ignored page cannot be judged by its other pages alone.
            hosts = (row.site or "", *map(host_of, (url, *row.alternatives)))
            row.is_ignored = any(entry_for(host, self._ignored) for host in hosts)
        return row

    def _time_of(self, logged: tuple[object, ...], line: int) -> datetime | None:
        """The first of the logged values that is a time. A field called `time` may hold a duration instead."""
        failure = None
        for value in logged:
            try:
                if moment := self._times.read(value):
                    return moment
            except UnreadableRowError as error:
                failure = error
            except AmbiguousDateError as error:
                if self._is_survey:
                    return None
                raise BadInputError(
                    f"{self.source}, line {line}: {error} may have the day or the month first. "
                    "Say which with --date-order dmy or --date-order mdy (the setting date_order)."
                ) from None
        if failure:
            raise failure
        return None

    def _survey_orders(self) -> set[str]:
        survey = RowReader(self.source, self._settings)
        survey._is_survey, survey._times = True, TimeReader(self._settings)
        for _ in survey.read(self._reread()):
            pass
        return survey._times.orders_seen

    def _reject(self, line: int, cause: str, row_digest: str) -> Reject:
        reject = Reject(self.source, line, cause, row_digest)
        self.summary.first_reject = self.summary.first_reject or reject
        return reject


def _host_pattern(site: str) -> str:
    """An entry of `ignore_sites`, in the spelling of hosts."""
    name = site.strip().removeprefix("*.")
    host = host_of(name if "://" in name else f"http://{name}")
    if not host or "/" in name.rpartition("://")[2].rstrip("/"):
        raise BadInputError(f"The setting ignore_sites takes whole sites or hosts, such as example.com, not {site!r}.")
    return f"*.{host}" if site.strip().startswith("*.") else host


def _digest(record: object) -> str:
    try:
        content = orjson.dumps(record.raw if isinstance(record, BrokenRecord) else record, default=str)
    except TypeError:  # too deep, or not fit for UTF-8
        content = reprlib.repr(record).encode()
    return sha256(content).hexdigest()


def _add_alternative_documents(rows: list[LogRow]) -> None:
    """Gives each quote the texts of its alternatives, which are in the other rows of its answer."""
    texts = {(row.line, row.ref, row.url): row.document for row in rows if row.document}
    for row in rows:
        found = tuple(texts.get((row.line, row.ref, url)) for url in row.alternatives)
        row.alternative_documents = found if any(found) else ()


def _claims_of(citation: Citation, answer: str) -> tuple[Claim, ...]:
    logged = _texts_in(citation.context.claim) + _texts_in(list(citation.claims))
    sentences = dict.fromkeys(sentence[:MAX_CLAIM_CHARS] for sentence in logged)
    return tuple(Claim(digest(clean_text(answer), sentence), sentence) for sentence in sentences)


def _texts_in(logged: object) -> list[str]:
    """One text, or those of a list, which a table's cell may hold as JSON."""
    items = listed(unpacked(logged)) if isinstance(logged, list) or text(logged).startswith("[") else []
    is_list = logged == "[]" or (items and all(isinstance(item, str) for item in items))
    return [cleaned for item in (items if is_list else [logged]) if (cleaned := clean_text(text(item)))]


def _url_of(logged: object) -> str:
    if not isinstance(logged, str):
        if isinstance(logged, UnreadableRowError):
            raise logged
        raise UnreadableRowError(NO_URL if logged is None else "its URL is not text, or its lists do not pair up")
    if len(logged) > MAX_URL_CHARS:
        raise UnreadableRowError(f"its URL is longer than {MAX_URL_CHARS:,} characters")
    if not (url := clean_url(logged)):
        raise UnreadableRowError(NO_URL)
    return url


def _quote_of(logged: object) -> str | None:
    if isinstance(logged, str):
        if len(logged) > MAX_QUOTE_CHARS:
            raise UnreadableRowError(f"its quote is longer than {MAX_QUOTE_CHARS:,} characters")
        return clean_text(logged) or None
    if isinstance(logged, dict | list | bytes):
        raise UnreadableRowError("its quote is not text")
    return clean_label(logged) or None
