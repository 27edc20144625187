"""Matches the whole quotes of a batch against their pages, in one DuckDB query."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from citewatch.warehouse.statements import statement

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_of_this_thread = threading.local()


def match_whole_quotes(pages: Sequence[str], quotes: Sequence[tuple[int, str]]) -> list[bool]:
    """Pages and quotes are in the loose form. Each quote comes with the index of its page."""
    if not quotes:
        return []
    parameters = {
        "pages": list(pages),
        "quote_page": [page + 1 for page, _ in quotes],
        "quotes": [quote for _, quote in quotes],
    }
    found = {quote for (quote,) in _connection().execute(statement("match_quotes"), parameters).fetchall()}
    return [quote in found for quote in range(len(quotes))]


def _connection() -> "DuckDBPyConnection":
    if not hasattr(_of_this_thread, "connection"):
        import duckdb

        _of_this_thread.connection = duckdb.connect(
            config={"threads": 1, "autoinstall_known_extensions": False, "autoload_known_extensions": False}
        )
    connection: DuckDBPyConnection = _of_this_thread.connection
    return connection
