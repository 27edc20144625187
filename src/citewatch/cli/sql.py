"""`sql`."""

import sys
from typing import Any

import click

from citewatch.cli import options
from citewatch.cli.terminal import coloured, inert, say

_ROWS_SHOWN = 1000
_CELL_CHARS = 100


@click.command()
@click.argument("query")
@options.store
@click.option("--json", "as_json", is_flag=True, help="Print every row whole, one JSON object a line.")
@options.config
def sql(query: str, as_json: bool, **given: Any) -> None:
    """Query the store with DuckDB.

    The main views are citations, fetches, judgements and drift. `SHOW TABLES` lists all.

    \b
    Example:
      citewatch sql "SELECT verdict, outcome, count(*) FROM judgements GROUP BY ALL"
    """
    from citewatch.api.sql import answering
    from citewatch.tasks.publish.json_lines import to_json
    from citewatch.warehouse.views import rows_of

    with answering(query, **given) as result:
        if as_json:
            sys.stdout.buffer.writelines(map(to_json, rows_of(result)))
        elif result.description:
            _print_table([column[0] for column in result.description], result.fetchmany(_ROWS_SHOWN + 1))


def _print_table(names: list[str], rows: list[tuple[Any, ...]]) -> None:
    from rich.cells import cell_len

    table = [[_cell(value) for value in row] for row in (names, *rows[:_ROWS_SHOWN])]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    heading, *lines = (
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in table
    )
    say(coloured(heading, bold=True), *lines)
    if len(rows) > _ROWS_SHOWN:
        say(f"These are the first {_ROWS_SHOWN:,} rows. --json prints all.", file=sys.stderr)


def _cell(value: object) -> str:
    text = "NULL" if value is None else str(value)
    return inert((text if len(text) <= _CELL_CHARS else text[: _CELL_CHARS - 1] + "…").replace("\n", " "))
