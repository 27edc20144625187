"""`check` and `freeze`."""

import sys
from functools import partial
from typing import Any

import click

import citewatch
from citewatch.cli import options
from citewatch.cli.terminal import inert, print_json, say, say_outline

_FAILURES_SHOWN = 10


@click.command()
@options.logs
@click.option("--url", metavar="URL", help="Check this one page, with no log.")
@click.option("--quote", metavar="TEXT", help="The quote to look for at --url.")
@options.out
@options.claims_out
@click.option("--threshold", type=float, metavar="SHARE", help="Exit 1 only if the not-on-page rate is over this.")
@click.option(
    "--max-dead-links", type=float, metavar="SHARE", help="Exit 1 over this share of dead links. [default: 0.20]"
)
@click.option(
    "--baseline", type=click.Path(), metavar="FILE", help="Exit 1 only if provably worse than this earlier --out."
)
@options.as_json
@options.as_markdown
@options.private_pages
@options.no_browser
@options.max_wait
@options.day
@options.log_reading
@options.config
def check(logs: tuple[str, ...], as_json: bool, as_markdown: bool, **given: Any) -> int:
    """Fetch and judge citations now, with no store.

    LOG is a file, a folder, a glob or - for standard input. Exits 4 if under half of the quotes could be judged.

    \b
    Examples:
      citewatch check citations.jsonl --out judgements.jsonl
      citewatch check citations.jsonl --baseline judgements.jsonl --markdown
      citewatch check --url https://example.com/story --quote "the words that were shown"
    """
    from citewatch.cli.check_text import check_outline, conclusion, dead_links, new_failures
    from citewatch.cli.evidence_text import evidence_lines
    from citewatch.cli.summary_text import summary_lines
    from citewatch.cli.support_text import least_supported_lines

    options.refuse_together(json=as_json, markdown=as_markdown, out="-" in (given["out"], given["claims_out"]))
    result = citewatch.check(logs, **given)
    if as_json:
        print_json(result, omit="judgements")
        return result.exit_status
    if as_markdown:
        say_outline(partial(check_outline, result), markdown=True)
        return result.exit_status
    file = sys.stderr if "-" in (given["out"], given["claims_out"]) else sys.stdout
    claims = list(least_supported_lines([claim for each in result.judgements for claim in each.claims]))
    if not logs:
        say(*evidence_lines(result.judgements[0]), *claims, file=file)
        return result.exit_status
    failures = [judgement for judgement in result.judgements if judgement.verdict == citewatch.Verdict.NOT_ON_PAGE]
    failures = [] if result.baseline else failures  # only the new ones are listed
    for failure in failures[:_FAILURES_SHOWN]:
        say(*evidence_lines(failure), "", file=file)
    if len(failures) > _FAILURES_SHOWN:
        say(f"… and {len(failures) - _FAILURES_SHOWN:,} more that are not on their page. --out lists all.\n", file=file)
    say(*claims, *summary_lines(result, f"sample {result.sample_sha256}"), file=file)
    say("", file=file)
    listing = new_failures if result.baseline else dead_links
    say_outline(lambda escape: [*listing(result, escape), conclusion(result, escape)], markdown=False, file=file)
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
    ignored = f", {frozen.ignored:,} on ignored sites" if frozen.ignored else ""
    say(
        f"{frozen.citations:,} kept, {frozen.duplicates:,} duplicates, {frozen.rejected:,} rejected{ignored}",
        file=sys.stderr,
    )
    say(frozen.sample_sha256, file=sys.stderr if given["out"] == "-" else sys.stdout)
