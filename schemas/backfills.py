"""What web archives say of citations, and what `backfill` returns."""

from dataclasses import dataclass
from datetime import date

from citewatch.schemas.summaries import Rate
from citewatch.schemas.verdicts import Kind


@dataclass(frozen=True, kw_only=True)
class ArchivedCounts:
    """Counts of citations, each judged on its nearest capture. None of this enters a live rate."""

    citations: int
    not_asked: int  # no archive has answered for them yet
    no_capture: int
    verdicts: dict[str, int]  # of those with a capture
    kind: Kind  # of the rate: quotes, or snippets when there are no quotes
    not_on_page_rate: Rate
    median_gap_days: float | None


@dataclass(frozen=True, kw_only=True)
class ArchiveOnlySample:
    sample: int
    sample_sha256: str
    first_day: date
    last_day: date
    archived: ArchivedCounts
    not_on_page_now: Rate  # on the live pages, if those were asked for


@dataclass(frozen=True, slots=True)
class Damage:
    """A part of a WARC file that could not be read."""

    file: str
    offset: int
    url: str | None
    cause: str

    def __str__(self) -> str:
        record = f"the record of {self.url}" if self.url else "a record"
        return f"{self.file}, byte {self.offset:,}: {record} is damaged: {self.cause}"


@dataclass(kw_only=True)
class Search:
    """How many citations one run looked up in an archive, and with what result. Only new answers are counted."""

    origin: str
    answered_before: int = 0  # and so not asked
    asked: int = 0
    captures: int = 0
    no_capture: int = 0
    damaged: int = 0  # their only capture is a damaged record
    failed: int = 0  # the next run asks again
    failures: tuple[str, ...] = ()  # the first few causes
    damaged_records: int = 0
    damage: tuple[Damage, ...] = ()  # the first hundred


@dataclass(frozen=True, kw_only=True)
class OldLogs:
    """What the logs gave. The four counts add up to the rows read."""

    sample: int | None  # the archive-only sample; None when no citation was new
    citations: int
    duplicates: int
    rejected: int
    other_days: int


@dataclass(frozen=True, kw_only=True)
class BackfillResult:
    logs: OldLogs | None
    search: Search
    archive_only: list[ArchiveOnlySample]
    checked_live: ArchivedCounts  # the citations of live samples
    unreadable_live: ArchivedCounts  # those among them whose live page could not be read
    unfetched_urls: int  # live pages that were asked for, and left because our own network was down
    dashboard: str | None  # None while the store is empty

    @property
    def exit_status(self) -> int:
        return 4 if self.search.failed or self.unfetched_urls else 0
