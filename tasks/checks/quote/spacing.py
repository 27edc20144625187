"""Word edges on which honest readers of a page disagree.

A style sheet can set two elements apart that touch in the markup, a provider can run two blocks together, a line can
end in a hyphen, and a PDF holds no spaces at all, only positions.
"""

import re
from dataclasses import replace
from itertools import accumulate, pairwise

from citewatch.schemas.pages import Span
from citewatch.tasks.checks.quote.forms import loose_form, loose_forms, squeezed
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.quotes import Piece

_MOST_HITS_TRIED = 8
_SOFT_BREAK = re.compile("[\n\xad\u200b\u200c]")


def spaced_as_on_page(piece: Piece, index: PageIndex) -> Piece:
    """The piece with the page's word edges, if the two differ only where they may."""
    letters = squeezed(piece.loose)
    at = index.squeezed.find(letters) if letters else -1
    if at < 0 or any(index.find_all(piece.loose, open_end=piece.cut)):
        return piece
    for _ in range(_MOST_HITS_TRIED):
        hit = _skip_letters(index.loose, at + 1) - 1, _skip_letters(index.loose, at + len(letters))
        if _edges_may_differ(piece, index, hit):
            start, end = index.loose.rfind(" ", 0, hit[0]) + 1, hit[1] if piece.cut else index.loose.find(" ", hit[1])
            return replace(piece, loose=index.loose[start:end])
        if (at := index.squeezed.find(letters, at + 1)) < 0:
            break
    return piece


def _skip_letters(loose: str, count: int) -> int:
    """The offset after so many characters other than spaces."""
    offset = 0
    while count:
        offset, count = offset + count, loose.count(" ", offset, offset + count)
    return offset


def _edges_may_differ(piece: Piece, index: PageIndex, hit: Span) -> bool:
    """All offsets here count the letters of the passage."""
    start, end = index.span_of(hit)
    passage = loose_form(index.text[start:end])
    letters = squeezed(passage)
    first = letters.find(squeezed(piece.loose))
    if first < 0:
        return False
    last = first + len(squeezed(piece.loose))
    differing = _edges(passage.split(), 0) ^ _edges(piece.loose.split(), first)

    def edges_at(offsets: list[int]) -> set[int]:
        parts = [index.text[low:high] for low, high in pairwise([start, *sorted(offsets), end])]
        return _edges(list(map(squeezed, loose_forms(parts))), 0)

    seams = index.seams_in((start, end))
    breaks = [found.start() for found in _SOFT_BREAK.finditer(index.text, start, end)]
    soft = edges_at([*seams, *breaks])
    # Inside the quote a seam only moves a space. At its ends it could take "safe" out of "<b>un</b>safe".
    between_words = edges_at([seam for seam in seams if _begins_a_word(index.text, seam)])

    def may_differ(edge: int) -> bool:
        if edge < first or edge > last or (edge == last and piece.cut):
            return True
        if edge in (first, last):
            return edge in between_words
        before, after = letters[edge - 1], letters[edge]
        if not before.isalpha() and not after.isalpha():
            return False
        return edge in soft or index.is_pdf or before.isdigit() or after.isdigit()

    return all(map(may_differ, differing))


def _edges(words: list[str], first: int) -> set[int]:
    return set(accumulate(map(len, words), initial=first))


def _begins_a_word(text: str, seam: int) -> bool:
    before, after = text[seam - 1], text[seam]
    return (after.isupper() and not before.isupper()) or before.isdigit() != after.isdigit()
