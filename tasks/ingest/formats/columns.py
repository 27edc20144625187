"""A table that JSON holds by its columns, as pandas and SQL consoles write it."""

from collections.abc import Iterator
from itertools import chain

from citewatch.tasks.ingest import names
from citewatch.tasks.ingest.formats.log import Record
from citewatch.tasks.ingest.paths import plain_name
from citewatch.tasks.ingest.values import Object, first, listed, mapping, text


def as_rows(records: Iterator[Record]) -> Iterator[Record]:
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
