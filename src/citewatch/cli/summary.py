"""`summary`."""

from typing import Any

import click

import citewatch
from citewatch.cli import options
from citewatch.cli.terminal import print_json, say_outline


@click.command()
@click.option("--last", metavar="DAYS", help="The period's length, such as 30d or 4w. [default: 7d]")
@click.option("--from", "first_day", metavar="YYYY-MM-DD", help="The first day, in place of --last.")
@click.option("--to", "last_day", metavar="YYYY-MM-DD", help="The last day. [default: today, in UTC]")
@click.option("--by", metavar="LABEL", help="Give the figures for each value of this label too, such as model.")
@options.as_json
@options.as_markdown
@options.store
@options.config
def summary(as_json: bool, as_markdown: bool, **given: Any) -> None:
    """Print a period's figures, their change, the worst sites and labels, and the alerts.

    Citations count on the day on which they were made. The change is from as many days just before.

    \b
    Examples:
      citewatch summary --last 7d --by model
      citewatch summary --from 2026-08-01 --to 2026-08-31 --markdown
    """
    from citewatch.schemas.period_wording import period_outline

    options.refuse_together(json=as_json, markdown=as_markdown)
    result = citewatch.summary(**given)
    if as_json:
        print_json(result)
    else:
        say_outline(lambda escape: period_outline(result, escape), markdown=as_markdown)
