"""Puts a PDF's lines in the order of reading, joins them into blocks, and marks what interrupts them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from citewatch.schemas.pages import VisibleText
from citewatch.tasks.read.marked_text import (
    INSERT_END,
    INSERT_START,
    LINE_BREAK,
    PAGE_START,
    SEAM,
    as_insert,
    to_visible_text,
)
from citewatch.tasks.read.pdf_lines import PdfLine

# In font sizes.
_MOST_LEADING = 2.6  # double spacing
_MOST_LEADING_AT_PAGE_EDGE = 1.6
_SIZE_TOLERANCE = 0.07
_LEAST_GAP_UNDER_HEAD = 2.0
_LEAST_STAMP_SIZE = 2.5
_ROW_DRIFT = 0.5

_SHORT_SHARE = 0.7  # of the page's longest line
_LEAST_COLUMN_CHARS = 25
_LEAST_COLUMN_LINES = 4
_MARGIN_LABEL = re.compile(r"[\[(¶§]? ?(?:\d{1,4}(?:\.\d{1,3})*|[A-H])[\]).]?")
_ROW_LEFT_OUT = "≠"  # a sign that no quote runs across, for a row across columns of prose
_SIGN_AT_LINE_END = re.compile(r"[-−\xad]\n(?=\d)")
_EDGE_LINES = 2
_LEAST_NUMBERED_LINES = 10
_PAGE_NUMBER = re.compile(r"\W*(?:(?:page|seite|página|pagina|p\.) )?(?:#|[ivx]+)(?: ?(?:/|of|von|de|sur) ?#)?\W*")
_PAGE_OF_PAGES = re.compile(r"\b(?:page|seite|página|pagina) # (?:/|of|von|de|di|sur) #")
_LINE_NUMBER = re.compile(r"\d{1,4}(?= |$)")


def laid_out(pages: Sequence[Sequence[PdfLine]]) -> VisibleText:
    """The text in the order of the file, unless that runs across columns. Second readings go by columns and by rows."""
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page):
        sizes[round(line.size, 1)] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0.0)
    pages = [_with_stamps_last(page, body_size) for page in pages]
    first = [_by_columns(page) if _has_columns_in_rows(page) else page for page in pages]
    # No closure: the inline checker gets a PDF's text from another process.
    return replace(_joined(first, body_size), second_readings=partial(_in_other_orders, pages, first, body_size))


def _in_other_orders(
    pages: Sequence[Sequence[PdfLine]], first: Sequence[Sequence[PdfLine]], body_size: float
) -> list[VisibleText]:
    orders = ([_by_columns(page) for page in pages], [_by_rows(page) for page in pages])
    return [_joined(order, body_size) for order in orders if order != first]


def _with_stamps_last(lines: Sequence[PdfLine], body_size: float) -> list[PdfLine]:
    """Takes watermarks out of the prose: lines at an angle to the rest, and huge ones between two of its lines."""
    angles: Counter[int] = Counter()
    for line in lines:
        angles[line.angle_degrees] += len(line.text)
    upright = max(angles, key=angles.__getitem__, default=0)
    stamps = {n for n, line in enumerate(lines) if abs(line.angle_degrees - upright) > 5}
    usual = [n for n, line in enumerate(lines) if n not in stamps and line.size < _LEAST_STAMP_SIZE * body_size]
    for before, after in pairwise(usual):
        if after > before + 1 and _follows(lines[before], lines[after], _MOST_LEADING):
            stamps.update(range(before + 1, after))
    prose = [line for n, line in enumerate(lines) if n not in stamps]
    return prose + [replace(lines[n], text=as_insert(lines[n].text), parts=()) for n in sorted(stamps)]


def _is_across_columns(parts: Sequence[PdfLine]) -> bool:
    """Whether these parts of one row are lines of running prose, and not a table's cells."""
    long = [part for part in parts if len(part.text) >= _LEAST_COLUMN_CHARS]
    return len(long) > 1 and any(part.text[0].islower() for part in long[1:])


def _has_columns_in_rows(lines: Sequence[PdfLine]) -> bool:
    starts = Counter(round(line.parts[-1].left) for line in lines if _is_across_columns(line.parts))
    return max(starts.values(), default=0) >= _LEAST_COLUMN_LINES


def _by_columns(lines: Sequence[PdfLine]) -> list[PdfLine]:
    """Each column from top to bottom. A column of numbers in the margin is an insert."""
    starts = Counter(round(part.left) for line in lines for part in line.parts or [line])
    columns: list[list[PdfLine]] = []
    for line in lines:
        for cell in _cells(line, starts):
            above = [column for column in columns[-8:] if _is_under(column[-1], cell)]
            if len(above) == 1:
                above[0].append(cell)
            else:
                columns.append([cell])
    return [
        replace(cell, text=as_insert(cell.text)) if is_margin else cell
        for column in columns
        for is_margin in [all(_MARGIN_LABEL.fullmatch(cell.text) for cell in column)]
        for cell in column
    ]


def _cells(line: PdfLine, starts: Counter[int]) -> list[PdfLine]:
    """The line, cut at the gaps that end where other lines begin too, or at which the type changes its size."""
    cells = list(line.parts[:1])
    for part in line.parts[1:]:
        last = cells[-1]
        if starts[round(part.left)] > 2 or abs(part.size - last.size) > _SIZE_TOLERANCE * last.size:
            cells.append(part)
        else:
            cells[-1] = replace(last, text=f"{last.text} {part.text}", right=part.right)
    return cells if len(cells) > 1 else [line]


def _is_under(line: PdfLine, below: PdfLine) -> bool:
    return (
        below.baseline < line.baseline
        and below.left < line.right - line.size / 2
        and line.left < below.right - below.size / 2
    )


def _by_rows(lines: Sequence[PdfLine]) -> list[PdfLine]:
    """Each row from left to right, as a table or a form is read."""
    rows: list[list[PdfLine]] = []
    for part in sorted((part for line in lines for part in line.parts or [line]), key=lambda part: -part.baseline):
        if rows and rows[-1][0].baseline - part.baseline < _ROW_DRIFT * min(part.size, rows[-1][0].size):
            rows[-1].append(part)
        else:
            rows.append([part])
    joined = []
    for row in (sorted(row, key=lambda part: part.left) for row in rows):
        text = _ROW_LEFT_OUT if _is_across_columns(row) else " ".join(part.text for part in row)
        joined.append(replace(row[0], text=text, right=row[-1].right))
    return joined


def _joined(pages: Sequence[Sequence[PdfLine]], body_size: float) -> VisibleText:
    """Joins lines into blocks, and marks running heads, notes and line numbers."""
    edge_texts = Counter(text for page in pages for text in {_masked(line) for line in _edge_lines(page)})
    running = {text for text, count in edge_texts.items() if count > 1 or _PAGE_NUMBER.fullmatch(text)}
    running |= {text for text in edge_texts if _PAGE_OF_PAGES.search(text)}
    running |= {_masked(line) for page in pages[1:] for line in _head_set_apart(page)}
    return to_visible_text("".join(PAGE_START + _marked_page(page, body_size, running) for page in pages))


def _marked_page(lines: Sequence[PdfLine], body_size: float, running: set[str]) -> str:
    lines = _with_line_numbers_marked(lines)
    edges = _edge_lines(lines)
    heads = {line for line in edges if _masked(line) in running}
    blocks: list[list[PdfLine]] = []
    for n, line in enumerate(lines):
        leading = _MOST_LEADING_AT_PAGE_EDGE if n in (1, len(lines) - 1) else _MOST_LEADING
        if n and line not in heads and lines[n - 1] not in heads and _follows(lines[n - 1], line, leading):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    marked = []
    for block in blocks:
        # The hyphen may be the word's own, so the word may be read with or without an edge there.
        text = _SIGN_AT_LINE_END.sub("-", "\n".join(line.text for line in block)).replace("\xad\n", SEAM)
        is_insert = block[0] in heads or block[0].size < body_size * (1 - _SIZE_TOLERANCE)
        marked.append(f"{INSERT_START}{text}{INSERT_END}{LINE_BREAK}" if is_insert else text + LINE_BREAK)
    return "".join(marked)


def _follows(line: PdfLine, below: PdfLine, most_leading: float) -> bool:
    return (
        line.angle_degrees == below.angle_degrees
        and abs(line.size - below.size) <= _SIZE_TOLERANCE * line.size
        and 0 < line.baseline - below.baseline <= most_leading * line.size
        and below.left < line.right
        and line.left < below.right + 4 * line.size  # a short last line may end before an indented one begins
    )


def _edge_lines(lines: Sequence[PdfLine]) -> list[PdfLine]:
    by_height = sorted(lines, key=lambda line: line.baseline)
    return by_height[:_EDGE_LINES] + by_height[-_EDGE_LINES:]


def _head_set_apart(lines: Sequence[PdfLine]) -> list[PdfLine]:
    """A page's top line or two, if they are no sentence and a gap follows. In a short file no head is repeated."""
    top = sorted(lines, key=lambda line: -line.baseline)[: _EDGE_LINES + 1]
    for count, (line, below) in enumerate(pairwise(top), 1):
        if not line.text[:1].isupper() or line.text.rstrip('"”’)').endswith(tuple(".,;:!?\xad")):
            break
        if line.baseline - below.baseline > _LEAST_GAP_UNDER_HEAD * line.size:
            is_short = all(
                len(line.text) < _SHORT_SHARE * max(len(line.text) for line in lines) for line in top[:count]
            )
            return top[:count] if is_short else []
    return []


def _masked(line: PdfLine) -> str:
    """The line with # for its numbers, so that a running head is the same on every page."""
    return re.sub(r"\d+", "#", line.text.casefold())


def _with_line_numbers_marked(lines: Sequence[PdfLine]) -> Sequence[PdfLine]:
    numbers = [int(found[0]) for line in lines if (found := _LINE_NUMBER.match(line.text))]
    counting_up = sum(after == before + 1 for before, after in pairwise(numbers))
    if counting_up < max(_LEAST_NUMBERED_LINES, len(lines) * 0.7):
        return lines
    return [replace(line, text=re.sub(r"^\d+", rf"{INSERT_START}\g<0>{INSERT_END}", line.text)) for line in lines]
