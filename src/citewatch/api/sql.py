"""`sql`: the store's tables and views, queried in memory."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb

from citewatch.api.arguments import Config
from citewatch.schemas.errors import BadInputError
from citewatch.tasks.configuration import load_settings
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, Views, rows_of

Parameters = Sequence[object] | Mapping[str, object] | None


@contextmanager
def connect(*, config: Config = None, **settings: Any) -> Iterator[duckdb.DuckDBPyConnection]:
    """A DuckDB connection with every table and view, as the store is now. It works while a run is writing."""
    with _views(config, settings) as views:
        yield views.connection


def sql(query: str, parameters: Parameters = None, *, config: Config = None, **settings: Any) -> list[Row]:
    """The query's rows, as dictionaries."""
    with answering(query, parameters, config=config, **settings) as result:
        return list(rows_of(result))


@contextmanager
def answering(
    query: str, parameters: Parameters = None, *, config: Config = None, **settings: Any
) -> Iterator[duckdb.DuckDBPyConnection]:
    """The query's result, to fetch a part at a time."""
    if not query.strip():
        raise BadInputError("The query is empty.")
    try:
        with _views(config, settings) as views:
            yield views.ask(query, parameters)
    except duckdb.Error as error:
        raise BadInputError(str(error)) from None


def _views(config: Config, settings: dict[str, Any]) -> Views:
    views = Store.existing(load_settings(config, **settings).store).views(unlimited=True)
    views.execute("steps/engine/set_judgements_aside")
    views.execute("steps/engine/judgements_for_users")
    return views
