"""`rejudge` and `compare`."""

from typing import Any

import click

import citewatch
from citewatch.cli import options
from citewatch.cli.terminal import print_json, say

_CHECK = click.Choice(["first", "latest", "archive"])


@click.command()
@options.store
@options.as_json
@options.config
def rejudge(as_json: bool, **given: Any) -> int:
    """Judge the archived pages again with today's reader and rules.

    It fetches no page, keeps the earlier judgements, restates the past rates and sends no alert. Claims go to the
    judge that the setting `support.judge` names.

    \b
    Example:
      citewatch rejudge --store citewatch-store && citewatch compare --store citewatch-store
    """
    from citewatch.cli.comparison_text import rejudge_lines

    result = citewatch.rejudge(**given)
    if as_json:
        print_json(result)
    else:
        say(*rejudge_lines(result))
    return result.exit_status


@click.command()
@options.store
@click.option("--judges", nargs=2, metavar="OLD NEW", help="Pair two judge versions, or two judges of claims.")
@click.option("--checks", nargs=2, type=_CHECK, metavar="A B", help="Pair two checks: first, latest or archive.")
@click.option("--periods", nargs=2, metavar="A B", help="Two periods, each like 2026-07 or 2026-07-01..2026-07-15.")
@click.option("--samples", nargs=2, type=int, metavar="A B", help="Two samples, by number.")
@click.option("--models", nargs=2, metavar="A B", help="Two models, or two values of --label.")
@click.option("--label", default="model", metavar="NAME", help="The label that --models means. [default: model]")
@click.option("--on", type=_CHECK, help="The check that all but --checks look at. [default: first]")
@click.option("--kind", type=click.Choice(["quote", "snippet"]), help="[default: quote, if there are any]")
@click.option("--from", "first_day", metavar="YYYY-MM-DD", help="Only citations from this day on.")
@click.option("--to", "last_day", metavar="YYYY-MM-DD", help="Only citations up to this day.")
@options.as_json
@options.config
def compare(as_json: bool, **given: Any) -> None:
    """Show what changed between two judges, checks, periods, samples or models.

    Without a choice, it shows what the last rejudge changed; or else what the re-checks or the archives found, beside
    the first fetch; or else the two newest samples.

    \b
    Examples:
      citewatch compare --store citewatch-store
      citewatch compare --judges lexical nli
      citewatch compare --checks archive first
      citewatch compare --periods 2026-07 2026-08
      citewatch compare --models small-1 large-2 --from 2026-08-01
    """
    from citewatch.cli.comparison_text import comparison_lines

    comparison = citewatch.compare(**given)
    if as_json:
        print_json(comparison)
    else:
        say(*comparison_lines(comparison))
