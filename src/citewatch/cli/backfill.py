"""`backfill`."""

from itertools import takewhile
from typing import Any

import click

import citewatch
from citewatch.cli import options
from citewatch.cli.terminal import inert, print_json, say


class _ManyWarcs(click.Command):
    """click has no option with any number of values, so `--warc A B` is spelled out as `--warc A --warc B`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        before_end = list(takewhile(lambda arg: arg != "--", args))
        spelled: list[str] = []
        for arg in before_end:
            follows_a_warc = spelled[-2:-1] == ["--warc"] or (spelled and spelled[-1].startswith("--warc="))
            spelled += ["--warc", arg] if follows_a_warc and not arg.startswith("-") else [arg]
        return super().parse_args(ctx, spelled + args[len(before_end) :])


@click.command(cls=_ManyWarcs)
@options.logs
@options.store
@click.option("--warc", multiple=True, type=click.Path(), metavar="FILE...", help="WARC or WACZ files, folders, globs.")
@click.option("--archive", metavar="URL", help="A Memento archive's base URL, or `wayback`. It is told the cited URLs.")
@click.option("--from", "first_day", metavar="YYYY-MM-DD", help="Only citations from this day on.")
@click.option("--to", "last_day", metavar="YYYY-MM-DD", help="Only citations up to this day.")
@click.option("--max-gap-days", type=float, metavar="DAYS", help="How far off a capture may be. [default: 30]")
@click.option("--again", is_flag=True, help="Ask the archive about citations that it has answered for, too.")
@click.option("--live", is_flag=True, help="Fetch today's pages for archive-only citations too, as re-checks.")
@options.day
@options.as_json
@options.private_pages
@options.log_reading
@options.config
def backfill(logs: tuple[str, ...], as_json: bool, **given: Any) -> int:
    """Judge citations against captures from the time they were made.

    It covers the stored citations, and those of any LOG. A LOG's new citations form an archive-only sample with a
    rate of its own. Nothing that an archive says enters the live rate.

    \b
    Examples:
      citewatch backfill --store citewatch-store --warc crawl-1.warc.gz crawl-2.wacz
      citewatch backfill last-year.jsonl --archive http://127.0.0.1:8080/web --from 2025-06-01
    """
    from citewatch.schemas.backfills import backfill_lines

    result = citewatch.backfill(logs, **given)
    if as_json:
        print_json(result)
    else:
        say(*map(inert, backfill_lines(result)))
    return result.exit_status
