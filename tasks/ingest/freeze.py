"""Freezes the citations that the store has not seen as a sample, in one commit."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from citewatch.schemas.identities import sample_sha256
from citewatch.schemas.log_rows import LogItem, SourceDown
from citewatch.schemas.tables import CITATIONS, OCCURRENCES, REJECTS, SAMPLES
from citewatch.tasks.ingest.spool import Spool, spool_rows
from citewatch.warehouse.store import ConflictError, Store
from citewatch.warehouse.views import Views


@dataclass(frozen=True)
class Frozen:
    """What one reading of the logs gave. Rows read = citations + duplicates + rejected."""

    sample: int | None  # None when no citation was new
    sample_sha256: str
    citations: int
    duplicates: int
    rejected: int
    sources_down: tuple[SourceDown, ...]


def freeze(store: Store, items: Iterable[LogItem], day: date, *, archive_only: bool = False) -> Frozen:
    with tempfile.TemporaryDirectory(prefix="citewatch-") as folder:
        spool = spool_rows(items, day, Path(folder))
        # A row with no time may have been given any day when it was first read.
        days = None if spool.has_timeless_rows else (min(spool.days, default=day), max(spool.days, default=day))
        while True:
            try:
                with store.views(days=days) as views:
                    return _commit_new_rows(store, views, spool, day, archive_only)
            except ConflictError:  # another flow froze a sample meanwhile, which may hold some of these rows
                continue


def _commit_new_rows(store: Store, views: Views, spool: Spool, day: date, archive_only: bool) -> Frozen:
    views.attach("spool", spool.rows_file)
    views.attach("spooled_rejects", spool.rejects_file)
    views.execute("steps/freeze/find_new_rows")
    count = views.row("steps/freeze/new_citation_count")["citations"]
    sample = views.row("steps/samples/newest")["sample"] + (1 if count else 0)
    frozen = Frozen(
        sample=sample if count else None,
        sample_sha256=sample_sha256(row["citation_id"] for row in views.stream("steps/freeze/new_citation_ids")),
        citations=count,
        duplicates=spool.rows - count,
        rejected=spool.rejected,
        sources_down=tuple(spool.sources_down),
    )
    sample_row = vars(frozen) | {"run_day": day, "frozen_at": datetime.now(UTC), "archive_only": archive_only}
    files = [
        store.write_rows(SAMPLES, [sample_row] if count else []),
        store.write(CITATIONS, views.batches("steps/freeze/new_citations", sample=sample)),
        store.write(OCCURRENCES, views.batches("steps/freeze/new_occurrences", sample=sample)),
        store.write(REJECTS, views.batches("steps/freeze/new_rejects", sample=sample)),
    ]
    store.commit("freeze", files, cursors=spool.cursors, unless_changed=(SAMPLES, views.snapshot))
    return frozen
