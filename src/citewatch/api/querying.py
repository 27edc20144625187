"""`sql`: the store's tables and views, queried in memory."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb

from citewatch.api.arguments import Config
from citewatch.schemas.errors import BadInputError
from citewatch.tasks.configuration import load_settings
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, rows_of

Parameters = Sequence[object] | Mapping[str, object] | None


@contextmanager
def connect(*, config: Config = None, **settings: Any) -> Iterator[duckdb.DuckDBPyConnection]:
    """A DuckDB connection with every table and view, as the store is now. It works while a run is writing."""
    with Store.existing(load_settings(config, **settings).store).views() as views:
        views.lift_limits()
        yield views.connection


def sql(query: str, parameters: Parameters = None, *, config: Config = None, **settings: Any) -> list[Row]:
    """The query's rows, as dictionaries."""
    with connect(config=config, **settings) as connection, explaining_query_errors():
        return list(rows_of(connection.execute(query, parameters)))


@contextmanager
def explaining_query_errors() -> Iterator[None]:
    try:
        yield
    except duckdb.IOException:
        raise
    except duckdb.Error as error:
        raise BadInputError(str(error)) from None
