"""`run`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

import citewatch
from citewatch.cli import options
from citewatch.cli.terminal import coloured, inert, print_json, say

if TYPE_CHECKING:
    from citewatch.schemas.results import RunResult


@click.command()
@options.logs
@options.store
@options.day
@options.out
@options.as_json
@options.threshold
@options.max_dead_links
@options.notify
@options.private_pages
@options.no_browser
@options.max_wait
@options.log_reading
@options.config
def run(logs: tuple[str, ...], as_json: bool, **given: Any) -> int:
    """Run the nightly flow: freeze, fetch, judge, validate, publish and alert.

    LOG is a file, a folder, a glob or - for standard input. Without one, the configured sources are pulled.

    \b
    Examples:
      citewatch run citations.jsonl --store citewatch-store
      citewatch run --threshold 0.05 --notify json://127.0.0.1:8080/hook --json
    """
    result = citewatch.run(logs, **given)
    if as_json:
        print_json(result)
    else:
        say(*result_lines(result), file=sys.stderr if given["out"] == "-" else sys.stdout)
    return result.exit_status


def result_lines(result: "RunResult") -> Iterator[str]:
    from citewatch.cli.summary_text import limit_lines, standing_lines, summary_lines
    from citewatch.schemas.wording import percent, rate_in_words

    if result.stopped_by:
        yield coloured("The quality gate stopped publication:", "red", bold=True)
        yield from (f"  {inert(check.message)}" for check in result.stopped_by)
    if result.damaged_files:
        yield coloured(f"Lost or damaged files in the store: {len(result.damaged_files):,}.", "red", bold=True)
        yield "Their rows are left out. Restore them, or run: citewatch verify --repair"
    if result.unfetched_urls:
        yield coloured(f"Our own network is down: {result.unfetched_urls:,} pages were not fetched.", "red", bold=True)
        yield "Their sample stays open and unpublished. The next run fetches them."
    if night := result.night:
        if not result.is_new:
            yield f"Nothing is new. This is the night of {result.day} again.\n"
        source = f"sample {result.sample_sha256}"
        if len(night.samples) > 1:
            source = f"in {len(night.samples)} samples of {night.day}. The newest has {result.citations:,}: {source}"
        yield from summary_lines(night, source)
        may_be_calm = result.is_new and result.exit_status == 0
        yield from ("", *standing_lines(night.standings, result.threshold, may_be_calm=may_be_calm))
        yield from limit_lines(night, result.max_dead_links)
    elif not result.citations:
        yield "No citations have arrived yet."
    for each in result.restated:
        figures = f"{rate_in_words(each.after)}, where it was {percent(each.before.share)}"
        yield f"Restated after second tries: sample {each.sample}, of {each.day}, has {figures}."
    warnings = [check.message for check in result.gate if not (check.hard or check.passed)]
    warnings += [f"The source {down.source} is down: {down.cause}" for down in result.sources_down]
    warnings += [f"Not all scores reached Langfuse: {result.scores_failed}"] if result.scores_failed else []
    warnings += [f"The re-checks failed: {result.rechecks_failed}"] if result.rechecks_failed else []
    yield from (coloured(f"Warning: {inert(warning)}", "yellow") for warning in warnings)
    yield from (f"Alert: {inert(alert.title)}" for alert in result.alerts)
    if result.dashboard:
        yield f"Dashboard: {result.dashboard}"
