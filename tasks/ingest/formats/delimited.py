"""CSV and TSV, with commas, semicolons, tabs or bars.

DuckDB's `read_csv` is not used: with it, one stray quotation mark corrupts or loses other rows.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.ingest.cleaning import is_web_address
from citewatch.tasks.ingest.formats.header import ROWS_TO_SEARCH, Cells, find_header, named_rows
from citewatch.tasks.ingest.formats.log import LONG_LINE, Log, NumberedRecord
from citewatch.tasks.ingest.limits import CUT_OFF, MAX_RECORD_CHARS, TOO_LONG, BrokenRecord

_DELIMITERS = ",;\t|"
_TABLE_FILE = re.compile(r"\.[ct]sv(\.\w+)?$", re.IGNORECASE)
_MAX_HEADER_CHARS = 10_000
_MAX_READINGS_OF_A_LINE = 10


def has_header(head: list[str], settings: LogSettings) -> bool:
    """Whether there is a row of known names with a table under it. Prose has commas too."""
    score, delimiter, index = _best_header(head, settings)
    if not score or head[index].startswith(("|", "#")):
        return False
    header, *below = _split(head[index : index + 2], delimiter)
    if len(header) == 1:
        return index == 0 and all(is_web_address(line.strip('"')) for line in head[1:3])
    return score > 3 or (index == 0 and (score > 1 or all(len(cells) == len(header) for cells in below)))


def looks_like_table(head: list[str], name: str) -> bool:
    """Whether this is a table with none of the usual column names, which must not be read as prose."""
    if _TABLE_FILE.search(name):
        return True
    for delimiter in ",;\t":
        rows = _split(head[:10], delimiter)
        has_url_cell = any(is_web_address(cell) and " " not in cell.strip() for cells in rows for cell in cells[:50])
        if len(rows) > 1 and len({len(cells) for cells in rows}) == 1 and len(rows[0]) > 1 and has_url_cell:
            return True
    return False


def records(log: Log) -> Iterator[NumberedRecord]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    lines = ((number, line) for number, line in log.lines() if not line.startswith("```") or len(line) > 12)
    head = list(islice(lines, ROWS_TO_SEARCH))
    if not head:
        return
    _, delimiter, index = _best_header([line for _, line in head], log.settings)
    [header] = _split([head[index][1]], delimiter)
    first_row = index if any(map(is_web_address, header)) else index + 1
    yield from named_rows(header, _rows(chain(head[first_row:], lines), delimiter, log))


def _best_header(lines: list[str], settings: LogSettings) -> tuple[int, str, int]:
    """The score, delimiter and index of the line that looks most like a header."""
    options = []
    for delimiter in "\t" if settings.format == "tsv" else _DELIMITERS:
        rows = _split(lines[:ROWS_TO_SEARCH], delimiter)
        score, index = find_header(rows, settings)
        options.append((score, len(rows[index]) if rows else 0, delimiter, index))
    score, _, delimiter, index = max(options, key=lambda option: option[:2])
    return score, delimiter, index


def _split(lines: list[str], delimiter: str) -> list[list[str]]:
    """Splits each line into cells, with no cell running on to the next line."""
    return [
        next(csv.reader([line[:_MAX_HEADER_CHARS].rstrip("\n")], delimiter=delimiter, skipinitialspace=True), [])
        for line in lines
    ]


def _rows(lines: Iterator[tuple[int, str]], delimiter: str, log: Log) -> Iterator[tuple[int, Cells | BrokenRecord]]:
    """The cells of each row. After a quotation mark that is never closed, reading resumes on the next line."""
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    lines_read_again = 0
    padded_cell = re.compile(rf'("(?:[^"]|"")*+")(?: ++(?={re.escape(delimiter)}|$))?')

    def feed() -> Iterable[str]:
        while entry := again.popleft() if again else next(lines, None):
            taken.append(entry)
            yield entry[1]

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                number, last = taken[0][0], taken[-1][1]
                taken.clear()
                if last is LONG_LINE:
                    yield number, BrokenRecord(TOO_LONG, last)
                elif log.may_grow and last[-1] != "\n":
                    yield number, BrokenRecord(CUT_OFF, last)
                else:
                    yield number, cells
            return
        except csv.Error as error:
            (number, line), text = taken[0], "".join(line for _, line in taken)
            if log.may_grow and "end of data" in str(error):
                yield number, BrokenRecord(CUT_OFF, line)
                return
            lines_read_again += len(taken)
            if lines_read_again > _MAX_READINGS_OF_A_LINE * taken[-1][0]:
                raise BadInputError(f"{log.name}, line {number}: too many quotation marks are not closed.") from None
            if (mended := padded_cell.sub(r"\1", text)) != text:
                again.extendleft(reversed(list(enumerate(io.StringIO(mended), number))))
            else:
                # Writers that quote nothing leave marks that belong to the text.
                is_unquoted = line.count('"') % 2 == 0 and f'"{delimiter}' not in line.replace(f'""{delimiter}', "")
                cells = line.rstrip("\n").split(delimiter)
                yield number, cells if is_unquoted else BrokenRecord("a quotation mark is not closed", line)
                again.extendleft(reversed(taken[1:]))
            taken.clear()
