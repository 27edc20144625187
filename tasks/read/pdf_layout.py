"""Joins the lines of a PDF into blocks, and marks what interrupts the prose: running heads, notes, line numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from citewatch.schemas.pages import VisibleText
from citewatch.tasks.read.marked_text import INSERT_END, INSERT_START, LINE_BREAK, PAGE_START, SEAM, settle

if TYPE_CHECKING:
    from citewatch.tasks.read.pdf_lines import Line

# In font sizes.
_MOST_LEADING = 2.6  # double spacing
_MOST_LEADING_AT_PAGE_EDGE = 1.6
_SIZE_TOLERANCE = 0.07

_EDGE_LINES = 2
_LEAST_NUMBERED_LINES = 10
_PAGE_NUMBER = re.compile(r"\W*(?:(?:page|seite|página|pagina|p\.) )?(?:#|[ivx]+)(?: ?(?:/|of|von|de|sur) ?#)?\W*")
_LINE_NUMBER = re.compile(r"\d{1,4}(?= |$)")


def laid_out(pages: Sequence[Sequence["Line"]]) -> VisibleText:
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page):
        sizes[round(line.size, 1)] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0.0)
    edge_texts = Counter(text for page in pages for text in {_masked(line) for line in _edge_lines(page)})
    running = {text for text, count in edge_texts.items() if count > 1 or _PAGE_NUMBER.fullmatch(text)}
    return settle("".join(PAGE_START + _marked_page(page, body_size, running) for page in pages))


def _marked_page(lines: Sequence["Line"], body_size: float, running: set[str]) -> str:
    lines = _with_line_numbers_marked(lines)
    edges = _edge_lines(lines)
    heads = {line for line in edges if _masked(line) in running}
    blocks: list[list[Line]] = []
    for n, line in enumerate(lines):
        leading = _MOST_LEADING_AT_PAGE_EDGE if n in (1, len(lines) - 1) else _MOST_LEADING
        if n and line not in heads and lines[n - 1] not in heads and _follows(lines[n - 1], line, leading):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    marked = []
    for block in blocks:
        # The hyphen may be the word's own, so the word may be read with or without an edge there.
        text = " ".join(line.text for line in block).replace("\xad ", SEAM)
        is_insert = block[0] in heads or block[0].size < body_size * (1 - _SIZE_TOLERANCE)
        marked.append(f"{INSERT_START}{text}{INSERT_END}{LINE_BREAK}" if is_insert else text + LINE_BREAK)
    return "".join(marked)


def _follows(line: "Line", below: "Line", most_leading: float) -> bool:
    return (
        line.angle_degrees == below.angle_degrees
        and abs(line.size - below.size) <= _SIZE_TOLERANCE * line.size
        and 0 < line.baseline - below.baseline <= most_leading * line.size
        and below.left < line.right
        and line.left < below.right + 4 * line.size  # a short last line may end before an indented one begins
    )


def _edge_lines(lines: Sequence["Line"]) -> list["Line"]:
    by_height = sorted(lines, key=lambda line: line.baseline)
    return by_height[:_EDGE_LINES] + by_height[-_EDGE_LINES:]


def _masked(line: "Line") -> str:
    """A running head is the same on every page, but for its numbers."""
    return re.sub(r"\d+", "#", line.text.casefold())


def _with_line_numbers_marked(lines: Sequence["Line"]) -> Sequence["Line"]:
    numbers = [int(found[0]) for line in lines if (found := _LINE_NUMBER.match(line.text))]
    counting_up = sum(after == before + 1 for before, after in pairwise(numbers))
    if counting_up < max(_LEAST_NUMBERED_LINES, len(lines) * 0.7):
        return lines
    return [replace(line, text=re.sub(r"^\d+", rf"{INSERT_START}\g<0>{INSERT_END}", line.text)) for line in lines]
