"""A backfill's result in words, the same on the terminal and in Prefect."""

from collections.abc import Iterator

from citewatch.schemas.backfills import ArchivedCounts, BackfillResult, OldLogs, Search
from citewatch.schemas.summaries import Rate
from citewatch.schemas.verdicts import Kind
from citewatch.schemas.wording import counted, rate_in_words


def backfill_lines(result: BackfillResult) -> Iterator[str]:
    if result.logs:
        yield _logs(result.logs)
    yield from _search(result.search)
    yield from _trouble(result.search)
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
    if result.unfetched_urls:
        yield from ("", f"Our own network is down: {counted(result.unfetched_urls, 'live page')} left to the next run.")
    if result.dashboard:
        yield from ("", f"Dashboard: {result.dashboard}")


def _logs(logs: OldLogs) -> str:
    others = [counted(logs.duplicates, "duplicate"), counted(logs.rejected, "rejected row")]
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


def _trouble(search: Search) -> Iterator[str]:
    if search.damage:
        yield f"Passed over {counted(search.damaged_records, 'damaged record')}:"
        yield from (f"  {damage}" for damage in search.damage)
    if search.failed:
        yield f"The archive failed for {counted(search.failed, 'citation')}. The next run asks again."
        yield from (f"  {cause}" for cause in search.failures)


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
