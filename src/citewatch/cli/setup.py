"""`init`, `doctor` and `schedule`."""

import sys
from pathlib import Path
from typing import Any

import click

import citewatch
from citewatch.cli import options
from citewatch.cli.terminal import coloured, inert, say


@click.command()
@click.argument("log", required=False, type=click.Path())
@click.option("--out", default="citewatch.toml", show_default=True, type=click.Path(), metavar="FILE", help="The file.")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@click.option("--contact", metavar="ADDRESS", help="An e-mail address or URL at which site owners can reach you.")
@options.store
@options.private_pages
@options.log_reading
def init(log: str | None, **given: Any) -> None:
    """Write a starting citewatch.toml, after a look at a sample log.

    \b
    Examples:
      citewatch init logs/2026-08-01.jsonl
      citewatch init export.csv --url-field src --timezone Europe/Berlin
    """
    if given["contact"] is None and sys.stdin.isatty() and (given["force"] or not Path(given["out"]).exists()):
        question = "An e-mail address or URL at which the owners of cited sites can reach you (Enter for none)"
        given["contact"] = click.prompt(question, default="", show_default=False, value_proc=_contact_or_none)
    written = citewatch.init(log, **given)
    if written.seen:
        say(inert(f"{log} holds {written.seen}."))
    if not given["contact"]:
        say("Sites are told no contact address. Give one with --contact, or as `user_agent` in the file.")
    first = "" if log else "set the path of your logs in it, then "
    say(inert(f"Wrote {written.path}. Next: {first}`citewatch doctor`, then `citewatch run`."))


def _contact_or_none(answer: str) -> str:
    from citewatch.setup.first_settings import checked_contact

    try:
        return checked_contact(answer) if answer.strip() else ""
    except citewatch.BadInputError as error:
        raise click.UsageError(str(error)) from None  # click then asks again


@click.command()
@click.option("--send-test-alert", is_flag=True, help="Send an alert to every target.")
@options.store
@options.notify
@options.webhook
@options.config
def doctor(**given: Any) -> int:
    """Check the sources, the store and the alert targets.

    It commits nothing and moves no cursor. Exits 4 if a check fails.

    \b
    Example:
      citewatch doctor --send-test-alert
    """
    checkups = citewatch.doctor(**given)
    for checkup in checkups:
        mark = coloured("ok    ", "green") if checkup.passed else coloured("FAILED", "red", bold=True)
        say(f"{mark}  {inert(checkup.subject)}: {inert(checkup.message)}")
    return 0 if all(checkup.passed for checkup in checkups) else citewatch.CitewatchError.exit_status


@click.command()
@click.option("--cron", default="0 3 * * *", show_default=True, help="When to run.")
@click.option("--timezone", default="UTC", show_default=True, metavar="ZONE", help="The zone of that schedule.")
@options.store
@options.threshold
@options.max_dead_links
@options.notify
@options.webhook
@options.private_pages
@options.no_browser
@options.config
def schedule(**given: Any) -> None:
    """Run the nightly flow on a schedule, until stopped.

    Each run pulls the configured sources, whose cursors catch up on missed nights.

    \b
    Example:
      citewatch schedule --cron "30 2 * * *" --timezone Europe/Berlin
    """
    citewatch.schedule(**given)
