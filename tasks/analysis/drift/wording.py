"""Re-checks and drift in plain lines, for the terminal and for Prefect. They hold no text from a log or a page."""

from collections.abc import Iterator

from citewatch.schemas.drift import DriftReport, Rechecked
from citewatch.schemas.wording import counted, rate_in_words


def round_lines(rechecked: Rechecked) -> Iterator[str]:
    if rechecked.urls:
        yield (
            f"Re-checked {counted(rechecked.citations, 'citation')} on {counted(rechecked.urls, 'page')} "
            f"({rechecked.not_modified:,} not modified)."
        )
    if rechecked.unfetched_urls:
        yield f"Our own network is down: {counted(rechecked.unfetched_urls, 'page')} could not be fetched, still due."
    elif rechecked.more_is_due:
        yield "More is due, but the day's budget is spent."
    elif not rechecked.urls:
        yield "Nothing is due. `citewatch recheck --all` fetches everything again."


def drift_lines(report: DriftReport) -> Iterator[str]:
    yield report.conclusion
    if histories := {history: count for history, count in report.histories.items() if count}:
        yield f"Histories: {_listed(histories)}"
    if not (report.paired.pairs or report.paired.other_judge) and histories.keys() & {"removed", "appeared"}:
        yield "The test needs a nightly fetch and a re-check. `citewatch compare` pairs captures with live pages."
    rot = report.link_rot
    if rot.rate.of:
        yield f"Link rot, counted apart: {rate_in_words(rot.rate)}" + (
            f": {_listed(rot.reasons)}" if rot.reasons else ""
        )
    if report.paired.other_judge:
        left_out = counted(report.paired.other_judge, "pair")
        yield f"Left out: {left_out} read by two versions of the judge. `citewatch rejudge` brings them in."


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
