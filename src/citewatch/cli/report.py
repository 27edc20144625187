"""`report` and `export`."""

import sys
from typing import Any

import click

import citewatch
from citewatch.cli import options
from citewatch.cli.terminal import inert, say
from citewatch.schemas.wording import counted


@click.command()
@options.store
@click.option("--out", type=click.Path(), metavar="DIR", help="The folder to write. [default: dashboard/ in the store]")
@click.option("--public", is_flag=True, help="Leave out quotes, full URLs and response ids.")
@click.option("--from", "first_day", metavar="YYYY-MM-DD", help="Publish all evidence of the nights from this one on.")
@click.option("--to", "last_day", metavar="YYYY-MM-DD", help="And up to this one.")
@click.option("--threshold", type=float, metavar="SHARE", help="The threshold to show. [default: 0.10]")
@options.config
def report(**given: Any) -> None:
    """Write the dashboard: static files that open at index.html.

    `run` publishes it too. It opens from disk or from any web server, and loads nothing from outside.

    \b
    Examples:
      citewatch report --store citewatch-store --out dashboard
      citewatch report --from 2026-08-01 --to 2026-08-07
      citewatch report --public --out public-record
    """
    say(f"Dashboard: {inert(citewatch.report(**given))}")


@click.command()
@options.store
@click.option("--out", type=click.Path(), metavar="FILE", help="The file to write, or - for standard output.")
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["json", "jsonl", "csv", "parquet"]),
    help="The file's format. [default: by its suffix]",
)
@click.option("--sample", type=int, metavar="NUMBER", help="Export only this sample. [default: all]")
@click.option(
    "--warc",
    is_flag=False,
    flag_value="",
    metavar="[FILE]",
    help="Write the archived pages as WARC instead. It holds full URLs, so it is not the public record.",
)
@options.config
def export(out: str | None, warc: str | None, **given: Any) -> None:
    """Write the public record: one row a citation, with no quotes and no full URLs.

    Every headline figure can be worked out again from it.

    \b
    Examples:
      citewatch export --store citewatch-store --out record.csv
      citewatch export --warc --out pages.warc.gz
    """
    if warc and out:
        raise click.UsageError("Name the file once: after --warc or after --out.")
    if not (file := warc or out):
        raise click.UsageError("Name the file to write, as in --out record.csv.")
    written = citewatch.export(file, warc=warc is not None, **given)
    what = counted(written, "citation" if warc is None else "page")
    say(f"Wrote {what} to {'standard output' if file == '-' else inert(file)}.", file=sys.stderr)
