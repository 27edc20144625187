"""What web archives say of citations, and what `backfill` returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from citewatch.schemas.secret_urls import mask_secrets
from citewatch.schemas.summaries import Rate
from citewatch.schemas.verdicts import Kind
from citewatch.schemas.wording import counted, rate_in_words

_MOST_CAUSES_KEPT = 5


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
    dead_links_failed: int = 0  # the archive did not say whether it ever had them; the next run asks again

    def note_failure(self, cause: str) -> None:
        self.failures = tuple(dict.fromkeys([*self.failures, mask_secrets(cause)]))[:_MOST_CAUSES_KEPT]


@dataclass(frozen=True, kw_only=True)
class DeadLinkHistories:
    """Counts of the distinct URLs that are dead, by whether they were ever pages."""

    rotted: int
    possibly_invented: int  # no archive that was asked ever had them
    unknown: int
    examples: list[str]  # ten of the possibly invented


@dataclass(frozen=True, kw_only=True)
class OldLogs:
    """What the logs gave. The counts add up to the rows read."""

    sample: int | None  # the archive-only sample; None when no citation was new
    citations: int
    duplicates: int
    rejected: int
    other_days: int
    ignored: int = 0


@dataclass(frozen=True, kw_only=True)
class BackfillResult:
    logs: OldLogs | None
    search: Search
    archive_only: list[ArchiveOnlySample]
    checked_live: ArchivedCounts  # the citations of live samples
    unreadable_live: ArchivedCounts  # those among them whose live page could not be read
    dead_links: DeadLinkHistories
    unfetched_urls: int  # live pages that were asked for, and left because our own network was down
    dashboard: str | None  # None while the store is empty

    @property
    def exit_status(self) -> int:
        return 4 if self.search.failed or self.search.dead_links_failed or self.unfetched_urls else 0


def backfill_lines(result: BackfillResult) -> Iterator[str]:
    """The result in words, for the terminal and for Prefect."""
    if result.logs:
        yield _logs(result.logs)
    yield from _search(result.search)
    yield from _problems(result.search)
    for each in result.archive_only:
        new = " (new)" if result.logs and each.sample == result.logs.sample else ""
        yield from ("", f"Archive-only sample {each.sample}{new}, {each.first_day} to {each.last_day}")
        yield from _counts(each.archived)
        if each.not_on_page_now != Rate():
            yield f"  Not on the live page: {rate_in_words(each.not_on_page_now)}"
    if result.checked_live.citations:
        yield from ("", "Citations that were checked live, as the archives have them. The live rate stays as it is.")
        yield from _counts(result.checked_live)
    if result.unreadable_live.citations:
        yield from ("", "Those among them whose live page could not be read")
        yield from _counts(result.unreadable_live)
    yield from _dead_links(result.dead_links)
    if result.unfetched_urls:
        yield from ("", f"Our own network is down: {counted(result.unfetched_urls, 'live page')} left to the next run.")
    if result.dashboard:
        yield from ("", f"Dashboard: {result.dashboard}")


def _logs(logs: OldLogs) -> str:
    others = [counted(logs.duplicates, "duplicate"), counted(logs.rejected, "rejected row")]
    if logs.ignored:
        others.append(f"{logs.ignored:,} on ignored sites")
    if logs.other_days:
        others.append(f"{counted(logs.other_days, 'row')} outside --from and --to")
    return f"The logs gave {counted(logs.citations, 'new citation')} ({', '.join(others)})."


def _search(search: Search) -> Iterator[str]:
    if not search.asked:
        yield (
            f"{search.origin} has already answered for every citation. --again asks it anew."
            if search.answered_before
            else "The store has no citation of these days to look up."
        )
        return
    parts = {
        "with a new capture": search.captures,
        "with no capture": search.no_capture,
        "with nothing new": search.asked - search.captures - search.no_capture - search.damaged - search.failed,
        "with only a damaged capture": search.damaged,
        "with no answer": search.failed,
    }
    found = ", ".join(f"{count:,} {words}" for words, count in parts.items() if count)
    yield f"Looked up {counted(search.asked, 'citation')} in {search.origin}: {found}."


def _problems(search: Search) -> Iterator[str]:
    if search.damage:
        yield f"Passed over {counted(search.damaged_records, 'damaged record')}:"
        yield from (f"  {damage}" for damage in search.damage)
    left = {"citation": search.failed, "dead link": search.dead_links_failed}
    if failed := " and ".join(counted(count, noun) for noun, count in left.items() if count):
        yield f"The archive failed for {failed}. The next run asks again."
        yield from (f"  {cause}" for cause in search.failures)


def _dead_links(links: DeadLinkHistories) -> Iterator[str]:
    parts = {
        "rotted: the page was once there": links.rotted,
        "could not be told": links.unknown,
        "possibly invented: no archive that was asked ever had the page": links.possibly_invented,
    }
    if total := sum(parts.values()):
        yield from ("", f"{counted(total, 'dead link')}, listed in the view dead_link_histories")
        yield from (f"  {count:,} {words}" for words, count in parts.items() if count)
        yield from (f"    {url}" for url in links.examples)


def _counts(counts: ArchivedCounts) -> Iterator[str]:
    parts = {verdict.replace("_", " "): count for verdict, count in counts.verdicts.items()}
    parts |= {"with no capture": counts.no_capture, "with no answer yet": counts.not_asked}
    yield f"  {counted(counts.citations, 'citation')}: " + ", ".join(
        f"{n:,} {words}" for words, n in parts.items() if n
    )
    of_kind = "" if counts.kind == Kind.QUOTE else " of provider snippets"
    yield f"  Not-on-page rate{of_kind} in the captures: {rate_in_words(counts.not_on_page_rate)}"
    if counts.median_gap_days is not None:
        yield f"  Median gap between citation and capture: {counts.median_gap_days:.1f} days"
