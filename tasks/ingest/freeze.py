"""Freezes the citations that the store has not seen as a sample, in one commit.

Log rows are first spooled to temporary Parquet files, with the keys that tell a new row from one already read.
"""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from citewatch.schemas.identities import citation_id, digest, sample_sha256
from citewatch.schemas.log_rows import Cursor, Hint, LogGone, LogItem, LogRow, Recognised, Reject, SourceDown
from citewatch.schemas.progress import Progress, log
from citewatch.schemas.settings.logs import SOURCE_LABEL
from citewatch.schemas.tables import BODIES, CITATION_CLAIMS, CITATIONS, COUNT, OCCURRENCES, REJECTS, SAMPLES, TEXT
from citewatch.tasks.ingest.pending import LOGS_GONE, SNIPPETS_QUOTED
from citewatch.tasks.sites import host_of, site_of_host
from citewatch.warehouse.bodies import ArchivedBodies
from citewatch.warehouse.data_files import regrouped
from citewatch.warehouse.store import ConflictError, Store
from citewatch.warehouse.views import Views

_BATCH_ROWS = 10_000
_DOCUMENTS_A_BATCH = 32
_REJECTS_SHOWN = 10
_ROW_SCHEMA = pa.schema(
    [
        ("position", COUNT),
        ("content_key", TEXT),
        *map(OCCURRENCES.schema.field, ("row_key", "ref", "labels", "source", "line")),
        *map(CITATIONS.schema.field, ("day", "kind", "url", "quote", "cited_at", "time_logged", "host", "site")),
    ]
)
# What few rows have is spooled apart, so that the others cost no more.
_DETAIL_SCHEMA = pa.schema(
    [
        ("position", COUNT),
        *map(CITATIONS.schema.field, ("alternatives", "tied_by_guess", "document_sha256", "alternative_documents")),
        ("claims", pa.list_(pa.struct(map(CITATION_CLAIMS.schema.field, ("claim_id", "claim"))))),
    ]
)


@dataclass(frozen=True)
class Frozen:
    """What one reading of the logs gave. Rows read = citations + duplicates + rejected + ignored."""

    sample: int | None  # None when no citation was new
    sample_sha256: str
    citations: int
    duplicates: int
    rejected: int
    sources_down: tuple[SourceDown, ...]
    recognised: tuple[Recognised, ...] = ()
    ignored: int = 0


@dataclass
class _Spool:
    """The temporary files that hold the rows read, and what else the reading found."""

    rows_file: Path
    details_file: Path
    rejects_file: Path
    documents_folder: Path  # a file for each distinct logged document, named by its sha256
    rows: int = 0
    rejected: int = 0
    ignored: int = 0
    days: set[date] = field(default_factory=set)
    source_names: set[str] = field(default_factory=set)
    has_timeless_rows: bool = False
    has_claims: bool = False
    has_documents: bool = False
    recognised: list[Recognised] = field(default_factory=list)
    cursors: dict[str, str] = field(default_factory=dict)
    sources_down: list[SourceDown] = field(default_factory=list)
    logs_gone: list[tuple[str, str]] = field(default_factory=list)


def freeze(store: Store, items: Iterable[LogItem], day: date, *, archive_only: bool = False) -> Frozen:
    with tempfile.TemporaryDirectory(prefix="citewatch-") as folder:
        spool = _spool_rows(items, day, Path(folder))
        # A row with no time may have been given any day when it was first read.
        days = None if spool.has_timeless_rows else (min(spool.days, default=day), max(spool.days, default=day))
        while True:
            try:
                with store.views(days=days) as views:
                    return _commit_new_rows(store, views, spool, day, archive_only)
            except ConflictError:  # another flow froze a sample meanwhile, which may hold some of these rows
                continue


def _commit_new_rows(store: Store, views: Views, spool: _Spool, day: date, archive_only: bool) -> Frozen:
    views.attach("spool", spool.rows_file)
    views.attach("spooled_details", spool.details_file)
    views.attach("spooled_rejects", spool.rejects_file)
    sources = spool.source_names.union(spool.cursors, (down.source for down in spool.sources_down))
    views.execute("steps/freeze/keyed_rows")
    views.execute("steps/freeze/shared_rows", sources=list(sources))
    views.execute("steps/freeze/find_new_rows")
    count = views.row("steps/freeze/new_citation_count")["citations"]
    sample = views.snapshot.newest_sample + (1 if count else 0)
    frozen = Frozen(
        sample=sample if count else None,
        sample_sha256=sample_sha256(row["citation_id"] for row in views.stream("steps/freeze/new_citation_ids")),
        citations=count,
        duplicates=spool.rows - count,
        rejected=spool.rejected,
        ignored=spool.ignored,
        sources_down=tuple(spool.sources_down),
        recognised=tuple(spool.recognised),
    )
    now = datetime.now(UTC)
    sample_row = vars(frozen) | {"run_day": day, "frozen_at": now, "archive_only": archive_only}
    files = [
        store.write_rows(SAMPLES, [sample_row] if count else []),
        store.write(CITATIONS, views.batches("steps/freeze/new_citations", sample=sample)),
        store.write(OCCURRENCES, views.batches("steps/freeze/new_occurrences", sample=sample)),
        store.write(REJECTS, views.batches("steps/freeze/new_rejects", sample=sample)),
    ]
    if spool.has_claims:
        files.append(store.write(CITATION_CLAIMS, views.batches("steps/freeze/new_claims", sample=sample, now=now)))
    if spool.has_documents:
        files.append(store.write(BODIES, regrouped(_new_documents(store, views, spool))))
    cursors = spool.cursors | LOGS_GONE.adding(views.snapshot.cursors, spool.logs_gone)
    if frozen.duplicates:
        quoted = [(str(row["sample"]), row["citation_id"]) for row in views.rows("steps/freeze/snippets_quoted")]
        cursors |= SNIPPETS_QUOTED.adding(views.snapshot.cursors, quoted)
    store.commit("freeze", files, cursors=cursors, unless_changed=(SAMPLES, views.snapshot))
    return frozen


def _new_documents(store: Store, views: Views, spool: _Spool) -> Iterator[pa.Table]:
    """The texts of the new citations that the archive lacks. They are committed with them, as the log may not last."""
    hashes = ArchivedBodies(store).lacking([row["body_sha256"] for row in views.stream("steps/freeze/new_documents")])
    for start in range(0, len(hashes), _DOCUMENTS_A_BATCH):
        names = hashes[start : start + _DOCUMENTS_A_BATCH]
        yield pa.table([names, [(spool.documents_folder / name).read_bytes() for name in names]], schema=BODIES.schema)


def _spool_rows(items: Iterable[LogItem], day: date, folder: Path) -> _Spool:
    spool = _Spool(folder / "rows.parquet", folder / "details.parquet", folder / "rejects.parquet", folder)
    keys = _ContentKeys()
    hints: set[str] = set()
    remaining = iter(items)
    with (
        pq.ParquetWriter(spool.rows_file, _ROW_SCHEMA, use_dictionary=False) as row_writer,
        pq.ParquetWriter(spool.details_file, _DETAIL_SCHEMA) as detail_writer,
        pq.ParquetWriter(spool.rejects_file, REJECTS.schema) as reject_writer,
        Progress("Log rows read") as progress,
    ):
        while first := list(islice(remaining, 1)):
            rows, details, rejects = [], [], []
            for item in chain(first, islice(remaining, _BATCH_ROWS - 1)):  # no list: a row may hold a whole document
                match item:
                    case LogRow() if item.is_ignored:  # keyed all the same, so that later rows keep their keys
                        keys.next(item, item.document and digest(item.document))
                        spool.ignored += 1
                    case LogRow():
                        document = item.document and _spooled_document(item.document, spool)
                        rows.append(_spooled(item, spool, keys.next(item, document), day, document))
                        if document or item.claims or item.alternatives or item.tied_by_guess:
                            details.append(_spooled_details(item, spool, document))
                    case Reject():
                        rejects.append(_spooled_reject(item, spool))
                    case Recognised():
                        spool.recognised.append(item)
                    case Cursor():
                        spool.cursors[item.source] = item.position
                    case SourceDown():
                        spool.sources_down.append(item)
                        log.warning("The source %s could not be read: %s", item.source, item.cause)
                    case LogGone():
                        spool.logs_gone.append((item.source, item.file))
                    case Hint() if item.message not in hints:
                        hints.add(item.message)
                        log.warning("%s", item.message)
            _write_tuples(row_writer, rows)
            _write_tuples(detail_writer, details)
            if rejects:
                reject_writer.write_batch(pa.RecordBatch.from_pylist(rejects, REJECTS.schema))
            progress.advance(len(rows) + len(rejects))
    if spool.rejected > _REJECTS_SHOWN:
        log.warning("%d more rows were rejected.", spool.rejected - _REJECTS_SHOWN)
    if spool.ignored and not spool.rows:
        log.warning("All %d rows are on the sites of logs.ignore_sites.", spool.ignored)
    return spool


def _write_tuples(writer: pq.ParquetWriter, rows: Sequence[tuple[object, ...]]) -> None:
    if rows:
        writer.write_batch(pa.record_batch(list(zip(*rows, strict=True)), schema=writer.schema))


class _ContentKeys:
    """Gives each row a key made of its content, whatever its file is called.

    A row with neither a time nor a ref could as well be a new showing on another day. Its key also covers the
    rows before it, so that a log read again, renamed or grown is recognised, and another day's log is not.
    """

    def __init__(self) -> None:
        self._source = self._previous = ""

    def next(self, row: LogRow, document_sha256: str | None) -> str:
        if row.source != self._source:
            self._source, self._previous = row.source, ""
        context = self._previous if row.cited_at is None and row.ref is None else ""
        shown_at = row.cited_at.isoformat() if row.cited_at else ""
        others = [f"{name}={value}" for name, value in sorted(row.labels.items())] if row.labels else []
        if document_sha256:
            others.append(document_sha256)
        self._previous = digest(context, shown_at, row.ref or "", row.url, row.quote or "", *others)[:32]
        return self._previous


def _spooled(
    row: LogRow, spool: _Spool, content_key: str, run_day: date, document_sha256: str | None
) -> tuple[object, ...]:
    cited_at = row.cited_at or datetime.combine(run_day, time(), UTC)
    day, host = cited_at.date(), host_of(row.url)
    spool.rows += 1
    spool.days.add(day)
    if row.source_name:
        spool.source_names.add(row.source_name)
    spool.has_timeless_rows |= row.cited_at is None
    return (
        spool.rows,
        content_key,
        citation_id(row.url, row.quote, day, document_sha256),
        row.ref,
        # The source is no part of the content key: a renamed one is read again, and must add nothing.
        row.labels | {SOURCE_LABEL: row.source_name} if row.source_name else row.labels,
        row.source,
        row.line,
        day,
        row.kind,
        row.url,
        row.quote,
        cited_at,
        row.cited_at is not None,
        host,
        row.site or site_of_host(host),
    )


def _spooled_document(text: str, spool: _Spool) -> str:
    """Puts the text aside, and gives its sha256."""
    body = text.encode()
    path = spool.documents_folder / sha256(body).hexdigest()
    if not path.exists():
        path.write_bytes(body)
    spool.has_documents = True
    return path.name


def _spooled_details(row: LogRow, spool: _Spool, document_sha256: str | None) -> tuple[object, ...]:
    spool.has_claims |= bool(row.claims)
    return (
        spool.rows,
        row.alternatives or None,
        row.tied_by_guess or None,
        document_sha256,
        [text and _spooled_document(text, spool) for text in row.alternative_documents] or None,
        row.claims,
    )


def _spooled_reject(reject: Reject, spool: _Spool) -> dict[str, object]:
    spool.rejected += 1
    if spool.rejected <= _REJECTS_SHOWN:
        log.warning("Rejected %s", reject)
    reject_id = digest(reject.source, str(reject.line), reject.row_sha256)
    return {"reject_id": reject_id, "source": reject.source, "line": reject.line, "cause": reject.cause}
