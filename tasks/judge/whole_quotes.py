"""Matches the whole quotes of a batch against their pages, in one DuckDB query."""

import threading
from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from citewatch.warehouse.statements import statement

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_of_this_thread = threading.local()


class Forms(NamedTuple):
    strict: str
    loose: str


class WholeMatch(IntEnum):
    NONE = 0
    LOOSE = 1
    STRICT = 2


def match_whole_quotes(pages: Sequence[Forms], quotes: Sequence[tuple[int, Forms]]) -> list[WholeMatch]:
    """Each quote comes with the index of its page."""
    matches = [WholeMatch.NONE] * len(quotes)
    if not quotes:
        return matches
    parameters = {
        "page_strict": [page.strict for page in pages],
        "page_loose": [page.loose for page in pages],
        "quote_page": [page + 1 for page, _ in quotes],
        "quote_strict": [quote.strict for _, quote in quotes],
        "quote_loose": [quote.loose for _, quote in quotes],
    }
    for quote, is_strict in _connection().execute(statement("match_quotes"), parameters).fetchall():
        matches[quote] = WholeMatch.STRICT if is_strict else WholeMatch.LOOSE
    return matches


def _connection() -> "DuckDBPyConnection":
    if not hasattr(_of_this_thread, "connection"):
        import duckdb

        _of_this_thread.connection = duckdb.connect(
            config={"threads": 1, "autoinstall_known_extensions": False, "autoload_known_extensions": False}
        )
    connection: DuckDBPyConnection = _of_this_thread.connection
    return connection
