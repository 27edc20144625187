"""A period's figures in words."""

from collections.abc import Iterator

from citewatch.schemas.claim_wording import CLAIMS_QUESTION, claim_lines
from citewatch.schemas.comparisons import Difference
from citewatch.schemas.outlines import Escape, OutlinePart
from citewatch.schemas.periods import ComparedFigures, PeriodSummary, WorstPart
from citewatch.schemas.verdicts import Kind
from citewatch.schemas.wording import counted, percent, rate_in_words

FAILURES_OF = {Kind.QUOTE: "Quotes not on the page", Kind.SNIPPET: "Snippets not on the page", Kind.LINK: "Dead links"}


def period_outline(summary: PeriodSummary, escape: Escape) -> Iterator[OutlinePart]:
    days = summary.first_day if summary.first_day == summary.last_day else f"{summary.first_day} to {summary.last_day}"
    before = f"{summary.before.citations:,} in the period before"
    heading = f"{days}: {counted(summary.citations, 'citation')} ({before})"
    if summary.citations:
        yield OutlinePart(heading, list(_figures(summary, summary.kind)))
    else:
        newest = f" The newest are of {summary.newest_day}." if summary.newest_day else ""
        yield OutlinePart(heading, [f"No citations of these days are published, so there is no rate.{newest}"])
    if summary.claims:
        yield OutlinePart(CLAIMS_QUESTION, list(claim_lines(summary.claims, summary.unsupported_rate)))
    for value, figures in summary.by.items():
        name = escape(f"{summary.by_label}={value}")
        yield OutlinePart(f"{name}: {counted(figures.citations, 'citation')}", list(_figures(figures, summary.kind)))
    for heading, parts in (("Worst sites", summary.worst_sites), ("Worst labels", summary.worst_labels)):
        if parts:
            yield OutlinePart(heading, list(_worst(parts, escape)))
    alerts = [f"{each.day}: {escape(each.title)}{' (still open)' if each.is_open else ''}" for each in summary.alerts]
    yield OutlinePart("Alerts", alerts or ["None."])


def _figures(figures: ComparedFigures, kind: Kind) -> Iterator[str]:
    names = {
        "not_on_page_rate": FAILURES_OF[kind],
        "snippet_rate": FAILURES_OF[Kind.SNIPPET],
        "dead_link_rate": FAILURES_OF[Kind.LINK],
        "unreadable_share": f"Unreadable, so not judged, of the {kind}s",
    }
    for name, words in names.items():
        rate, before = getattr(figures, name), getattr(figures.before, name)
        if rate.of or before.of or name == "not_on_page_rate":
            yield f"{words}: {rate_in_words(rate)}{_change(figures.changes[name], before.share)}"


def _change(change: Difference | None, before: float | None) -> str:
    if change is None:
        return "" if before is None else f", from {percent(before)}"
    chance = ", within chance" if change.low <= 0 <= change.high else ""
    return f", {change.value * 100:+.2f} points from {percent(before)}{chance}"


def _worst(parts: list[WorstPart], escape: Escape) -> Iterator[str]:
    for kind, words in FAILURES_OF.items():
        if named := [
            f"{escape(each.name)} ({each.rate.count:,} of {each.rate.of:,})" for each in parts if each.kind == kind
        ]:
            yield f"{words}: {', '.join(named)}"
