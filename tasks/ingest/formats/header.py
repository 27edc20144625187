"""Find a table's header among the titles and notes above it, and name each row's cells by it."""

from collections.abc import Iterable, Iterator, Sequence

from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.ingest import names
from citewatch.tasks.ingest.cleaning import is_web_address
from citewatch.tasks.ingest.formats.log import NumberedRecord
from citewatch.tasks.ingest.limits import BrokenRecord
from citewatch.tasks.ingest.values import plain_name, steps_of

ROWS_TO_SEARCH = 50
_MAX_NAME_CHARS = 80
_STRONG = frozenset({*names.URL, *names.QUOTE, *names.SNIPPET})
_HOLD_CITATIONS = _STRONG | {*names.PERHAPS_URL, *names.CITATION_LISTS, *names.ANSWERS}
_OTHERS = frozenset({*names.TIME, *names.REF, *names.MODEL, *names.PROVIDER, *names.INPUTS, "id"})

Cells = Sequence[object]


class SheetRow(dict[str, object]):
    """A row of a CSV file or a workbook, by column name."""


def header_score(cells: Cells, settings: LogSettings) -> int:
    """Higher the more the row looks like a citation log's header, and 0 if it cannot be one."""
    if any(is_web_address(cell) or len(str(cell)) > _MAX_NAME_CHARS for cell in cells):
        return 0
    paths = filter(None, (settings.url_field, settings.quote_field, settings.time_field, settings.answer_field))
    named = {name for path in paths for name in (plain_name(path), *steps_of(path)[:1])}
    found = {plain_name(cell) for cell in cells}
    if found.isdisjoint(_HOLD_CITATIONS | named):
        return 0
    return len(found & (_HOLD_CITATIONS | _OTHERS | named)) + 2 * len(found & (_STRONG | named))


def find_header(rows: Sequence[Cells], settings: LogSettings) -> tuple[int, int]:
    """The header's score and index. With no known name in any row, it is the first of the fullest."""
    if not rows:
        return 0, 0
    scores = [header_score(cells, settings) for cells in rows]
    filled = [sum(map(_is_filled, cells)) for cells in rows]
    # A note such as "Source: export" has a known name too, but fewer cells than the table.
    scores = [score if score > 2 or count == max(filled) else 0 for score, count in zip(scores, filled, strict=True)]
    return max(scores), scores.index(max(scores)) if any(scores) else filled.index(max(filled))


def named_rows(header: Cells, rows: Iterable[tuple[int, Cells | BrokenRecord]]) -> Iterator[NumberedRecord]:
    if any(map(is_web_address, header)):  # There is none, and the first row's content must not pass for names.
        header = [""] * len(header)
    keys: list[str] = []
    for position, cell in enumerate(header, 1):
        name = str(cell).strip()
        keys.append(name if name and name not in keys else f"column{position}")
    width = len(keys)
    for line, cells in rows:
        if isinstance(cells, BrokenRecord):
            yield line, cells
        elif not any(map(_is_filled, cells)) or cells == header:  # Files that were joined repeat their header.
            continue
        elif len(cells) == width or (_fits(cells, width) and any(map(is_web_address, cells))):
            yield line, SheetRow(zip(keys, cells, strict=False))
        else:
            yield line, BrokenRecord(f"it has {len(cells)} cells, and the header has {width}", repr(cells))


def _is_filled(cell: object) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def _fits(cells: Cells, width: int) -> bool:
    """Whether all cells past the header's width are empty."""
    return not any(map(_is_filled, cells[width:]))
