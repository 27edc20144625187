"""`check` and `freeze`."""

import sys
from typing import Any

import click

import citewatch
from citewatch.cli import options
from citewatch.cli.terminal import inert, say

_FAILURES_SHOWN = 10


@click.command()
@options.logs
@click.option("--url", metavar="URL", help="Check this one page, with no log.")
@click.option("--quote", metavar="TEXT", help="The quote to look for at --url.")
@options.out
@click.option("--threshold", type=float, metavar="SHARE", help="Exit 1 only if the rate is over this, as `run` does.")
@options.private_pages
@options.no_browser
@options.max_wait
@options.day
@options.log_reading
@options.config
def check(logs: tuple[str, ...], **given: Any) -> int:
    """Fetch and judge citations now, with no store.

    LOG is a file, a folder, a glob or - for standard input.

    \b
    Examples:
      citewatch check citations.jsonl --out judgements.jsonl
      citewatch check --url https://example.com/story --quote "the words that were shown"
    """
    from citewatch.cli.evidence_text import evidence_lines
    from citewatch.cli.summary_text import standing_lines, summary_lines

    result = citewatch.check(logs, **given)
    file = sys.stderr if given["out"] == "-" else sys.stdout
    if not logs:
        say(*evidence_lines(result.judgements[0]), file=file)
        return result.exit_status
    failures = [judgement for judgement in result.judgements if judgement.verdict == citewatch.Verdict.NOT_ON_PAGE]
    for failure in failures[:_FAILURES_SHOWN]:
        say(*evidence_lines(failure), "", file=file)
    if len(failures) > _FAILURES_SHOWN:
        say(f"… and {len(failures) - _FAILURES_SHOWN:,} more that are not on their page. --out lists all.\n", file=file)
    say(*summary_lines(result, f"sample {result.sample_sha256}"), file=file)
    if result.standing and result.threshold is not None:
        say("", *standing_lines(result.standings, result.threshold), file=file)
    return result.exit_status


@click.command()
@click.argument("logs", nargs=-1, required=True, metavar="LOG...", type=click.Path(allow_dash=True))
@click.option("--out", required=True, type=click.Path(), metavar="FILE", help="Write the sample as JSON Lines.")
@options.day
@options.log_reading
@options.config
def freeze(logs: tuple[str, ...], **given: Any) -> None:
    """Write a log's distinct citations, and print their sha256.

    Nothing is fetched. The hash does not depend on the order of the rows.

    \b
    Example:
      citewatch freeze logs/*.json --out sample.jsonl
    """
    frozen = citewatch.freeze(logs, **given)
    say(*(inert(f"{file.source}: {file.description}") for file in frozen.recognised), file=sys.stderr)
    say(f"{frozen.citations:,} kept, {frozen.duplicates:,} duplicates, {frozen.rejected:,} rejected", file=sys.stderr)
    say(frozen.sample_sha256, file=sys.stderr if given["out"] == "-" else sys.stdout)
