"""`recheck`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

import citewatch
from citewatch.cli import options
from citewatch.cli.terminal import coloured, one_line, print_json, say

if TYPE_CHECKING:
    from citewatch.schemas.drift import DriftReport, RemovedQuote

_REMOVED_SHOWN = 5
_WHAT_CHANGED = {True: "; the article changed", False: "; only the article's surroundings changed", None: ""}


@click.command()
@options.store
@click.option("--all", "everything", is_flag=True, help="Fetch every citation, due or not, and old logs' too.")
@click.option("--budget", type=int, metavar="URLS", help="The most URLs to re-check on this day. [default: no limit]")
@options.day
@options.as_json
@options.private_pages
@options.no_browser
@options.config
def recheck(as_json: bool, **given: Any) -> int:
    """Fetch earlier citations again, and say whether their pages drift.

    A citation is due 1, 7, 30 and 90 days after its first fetch. No past rate changes.

    \b
    Examples:
      citewatch recheck --store citewatch-store
      citewatch recheck --all --json
    """
    from citewatch.tasks.analysis.drift import round_lines

    result = citewatch.recheck(**given)
    if as_json:
        print_json(result)
    else:
        say(*round_lines(result.rechecked), "", *report_lines(result.drift), "", f"Dashboard: {result.dashboard}")
    return result.exit_status


def report_lines(report: "DriftReport", removed_shown: int = _REMOVED_SHOWN) -> Iterator[str]:
    from citewatch.tasks.analysis.drift import drift_lines

    yield coloured("Did the pages change?", bold=True)
    yield from (f"  {line}" for line in drift_lines(report))
    if shown := report.removed[:removed_shown]:
        yield from ("", coloured("Removed lately", bold=True))
        for removed in shown:
            yield from _removed_lines(removed)
        yield "  The view `drift` has them all, with the history `removed`."


def _removed_lines(removed: "RemovedQuote") -> Iterator[str]:
    times = f"last seen {removed.last_seen_at:%Y-%m-%d %H:%M}, first missing {removed.first_missing_at:%Y-%m-%d %H:%M}"
    yield f"  {one_line(removed.url)}"
    yield f"    {times} UTC{_WHAT_CHANGED[removed.article_changed]}"
    yield f"    before: {one_line(removed.passage_before or removed.quote)}"
    yield f"    after:  {one_line(removed.passage_after or '(nothing like it)')}"
