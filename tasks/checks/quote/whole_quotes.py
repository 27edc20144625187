"""Matches the whole quotes of a batch against their pages, in one DuckDB query."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from citewatch.warehouse.statements import statement

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Not thread-local: a connection that closes with its thread while Python exits aborts the process.
_idle_connections: list["DuckDBPyConnection"] = []


def match_whole_quotes(pages: Sequence[str], quotes: Sequence[tuple[int, str]]) -> list[bool]:
    """Pages and quotes are in the loose form. Each quote comes with the index of its page."""
    if not quotes:
        return []
    parameters = {
        "pages": list(pages),
        "quote_page": [page + 1 for page, _ in quotes],
        "quotes": [quote for _, quote in quotes],
    }
    with _connection() as connection:
        ((matches,),) = connection.execute(statement("steps/match_quotes"), parameters).fetchall()
    return list(matches)


@contextmanager
def _connection() -> Iterator["DuckDBPyConnection"]:
    try:
        connection = _idle_connections.pop()
    except IndexError:
        import duckdb

        connection = duckdb.connect(
            config={"threads": 1, "autoinstall_known_extensions": False, "autoload_known_extensions": False}
        )
    try:
        yield connection
    finally:
        _idle_connections.append(connection)
