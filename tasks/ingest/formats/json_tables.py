"""Finds the rows of a table that one JSON object holds.

They may be in an envelope such as `{"data": [...], "page": 1}`, or stored by column, as pandas and SQL consoles do.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from citewatch.tasks.ingest import names
from citewatch.tasks.ingest.formats.log import NumberedRecord
from citewatch.tasks.ingest.providers import search_apis
from citewatch.tasks.ingest.values import Object, first, listed, mapping, mappings, plain_name, text

_MAKE_A_ROW = (names.CITATION_LISTS - {"links"}) | names.ANSWERS | {*names.QUOTE}


def row_lists(value: Object) -> list[str]:
    """The keys of the lists of rows, if this is an envelope."""
    keys = [key for key in _possible_keys(tuple(value)) if isinstance(value[key], list)]
    is_link = "url" in value and not any(mappings(value[key]) for key in keys)
    return [] if not keys or is_link or search_apis.part_of(value) else keys


@lru_cache(maxsize=256)
def _possible_keys(keys: tuple[str, ...]) -> list[str]:
    if any(plain_name(key) in _MAKE_A_ROW for key in keys):
        return []
    return [key for key in keys if plain_name(key) in names.ROW_LISTS]


def as_rows(records: Iterator[NumberedRecord]) -> Iterator[NumberedRecord]:
    """The records, with a first one that is a whole table taken apart."""
    for line, value in records:
        rows = [(line, row) for row in _rows_in(mapping(value))]
        return chain(rows or [(line, value)], records)
    return records


def _rows_in(table: Object) -> list[Object]:
    header = [text(mapping(column).get("name") or column) for column in listed(table.get("columns"))]
    rows = listed(first(table, "data", "rows"))
    if header and all(isinstance(cells, list) and len(cells) == len(header) for cells in rows):
        return [dict(zip(header, cells, strict=True)) for cells in rows]

    columns = [mapping(column) or {str(n): cell for n, cell in enumerate(listed(column))} for column in table.values()]
    has_urls = any(plain_name(key) in names.URL for key in table)
    if len(columns) < 2 or not has_urls or any(column.keys() != columns[0].keys() for column in columns):
        return []
    return [{key: column[index] for key, column in zip(table, columns, strict=True)} for index in columns[0]]
