"""The options that commands share. One that is not given is None, so that it overrides no setting."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

logs = click.argument("logs", nargs=-1, metavar="[LOG]...", type=click.Path(allow_dash=True))
config = click.option("--config", type=click.Path(), metavar="FILE", help="Settings file. [default: citewatch.toml]")
store = click.option("--store", type=click.Path(), metavar="DIR", help="The store. [default: citewatch-store]")
day = click.option("--day", metavar="YYYY-MM-DD", help="The day of the run. [default: today, in UTC]")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
claims_out = click.option(
    "--claims-out", type=click.Path(), metavar="FILE", help="With --claims, write their support as JSON Lines."
)
as_markdown = click.option("--markdown", "as_markdown", is_flag=True, help="Print markdown.")
verbose = click.option("-v", "--verbose", is_flag=True, help="Print every figure and step.")
out = click.option("--out", type=click.Path(), metavar="FILE", help="Write the judgements as JSON Lines.")
no_browser = click.option(
    "--no-browser",
    "browser",
    is_flag=True,
    callback=lambda _context, _option, is_given: {"enabled": False} if is_given else None,
    help="Render no page, even if Chromium is installed.",
)
max_wait = click.option(
    "--max-wait",
    "max_wait_s",
    type=float,
    metavar="SECONDS",
    help="Wait this long at most to try failed pages again; 0 skips that try. [default: 300]",
)
threshold = click.option(
    "--threshold", type=float, metavar="SHARE", help="Alert over this not-on-page rate. [default: 0.10]"
)
max_dead_links = click.option(
    "--max-dead-links", type=float, metavar="SHARE", help="Alert over this share of dead links. [default: 0.20]"
)
notify = click.option(
    "--notify",
    multiple=True,
    metavar="URL",
    callback=lambda _context, _option, urls: urls or None,
    help="Send alerts to this apprise URL. May be repeated.",
)
webhook = click.option(
    "--webhook",
    multiple=True,
    metavar="URL",
    callback=lambda _context, _option, urls: urls or None,
    help="Post each alert to this URL as JSON. May be repeated.",
)

_PRIVATE_PAGES = (
    click.option(
        "--documents",
        multiple=True,
        metavar="DIR",
        callback=lambda _context, _option, folders: folders or None,
        help="Read cited paths and file or s3 URLs under this folder or fsspec URL. May be repeated.",
    ),
    click.option(
        "--allow-host",
        "private_hosts",
        multiple=True,
        metavar="HOST",
        callback=lambda _context, _option, hosts: hosts or None,
        help="Fetch from this host even if its address is not public. May be repeated.",
    ),
    click.option(
        "--allow-private", is_flag=True, default=None, help="Fetch from all non-public addresses, such as 127.0.0.1."
    ),
)
_LOG_READING = (
    click.option("--format", metavar="NAME", help="The logs' format. [default: by their content]"),
    click.option("--provider", metavar="NAME", help="Whose responses the logs hold. [default: by their shape]"),
    click.option("--quote-field", metavar="PATH", help="The column or nested path of the quote."),
    click.option("--url-field", metavar="PATH", help="The column or nested path of the URL."),
    click.option("--time-field", metavar="PATH", help="The column or nested path of the time."),
    click.option("--document-field", metavar="PATH|auto", help="The column or nested path of the cited text."),
    click.option("--timezone", metavar="ZONE", help="The zone of times that name none. [default: UTC]"),
    click.option("--date-order", metavar="dmy|mdy|ymd", help="How to read a date such as 01/02/2026."),
    click.option("--quotes-in-answers", is_flag=True, default=None, help="Read the quotations in answers too."),
    click.option("--claims", is_flag=True, default=None, help="Keep the sentences that carry citations."),
)


def private_pages(command: Command) -> Command:
    for option in reversed(_PRIVATE_PAGES):
        command = option(command)
    return command


def refuse_together(**flags: bool) -> None:
    """For flags that each take standard output."""
    if len(given := [f"--{name}" for name, is_given in flags.items() if is_given]) > 1:
        raise click.UsageError(f"{' and '.join(given)} would both print to standard output. Give one.")


def log_reading(command: Command) -> Command:
    for option in reversed(_LOG_READING):
        command = option(command)
    return command
