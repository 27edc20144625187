"""`mute`."""

from types import SimpleNamespace
from typing import Any

import click

import citewatch
from citewatch.cli import options
from citewatch.cli.terminal import one_line, print_json, say


@click.command()
@click.argument("key", required=False)
@click.option("--for", "length", metavar="TIME", help="How long to mute it, such as 12h, 7d or 2w.")
@click.option("--end", is_flag=True, help="End its mute now.")
@options.as_json
@options.store
@options.config
def mute(as_json: bool, **given: Any) -> None:
    """Silence an alert's messages for a time, or list the mutes.

    Figures and exit statuses stay as they are. If the alert is open when the time is up, the next run sends it.
    `run` and the dashboard show each alert's KEY.

    \b
    Examples:
      citewatch mute site:quote:example.com --for 7d
      citewatch mute
      citewatch mute site:quote:example.com --end
    """
    mutes = citewatch.mute(**given)
    if as_json:
        print_json(SimpleNamespace(mutes=mutes))
        return
    if given["end"]:
        say(f"{one_line(given['key'])} is no longer muted. If it is open, the next run sends it.")
    lines = [f"{one_line(each.key)} is muted until {each.until:%Y-%m-%d %H:%M} UTC." for each in mutes]
    if lines or not given["end"]:
        say(*lines or ["No alert is muted."])
