"""Finds a piece of a quote on a page.

The loose form drops punctuation, and some punctuation carries meaning. A hit counts only if it keeps that meaning.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, islice, pairwise

from citewatch.schemas.pages import Span
from citewatch.tasks.checks.quote.forms import loose_form, loose_forms, squeezed
from citewatch.tasks.checks.quote.marks import differing_mark
from citewatch.tasks.checks.quote.negations import negation_cut_off
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.quotes import Piece

MOST_HITS_TRIED = 64  # keeps the time linear on a page that repeats itself

_HYPHENS = ("-", "‐", "‑")
_APOSTROPHES = ("'", "’", "ʼ", "´", "`")
_HAN_NUMERAL = "[〇零一二两三四五六七八九十百千万萬亿億]"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|dix|vingt|trente|quarante|cinquante|soixante"
_UNITS = "one|two|three|four|five|six|seven|eight|nine|deux|trois|quatre|cinq|sept|huit|neuf|dix"

# Two words that a match must not part, and what joins them on the page.
_BOUND_PAIRS = (
    (re.compile(r"\S*\d \d\S*"), (*_HYPHENS, "–", "‒", "−")),  # 10-20
    (re.compile(r"-?\d{1,3} \d{3}(?:[.,]\d+)?"), (" ", "\xa0", "\u202f", "\u2009")),  # 1 200
    (re.compile(r"[<>≤≥±] \d\S*"), ("",)),
    (re.compile(rf"{_HAN_NUMERAL} {_HAN_NUMERAL}|\S*\d [百千万萬亿億兆]"), ("",)),
    (re.compile(rf"(?:{_TENS}) (?:{_UNITS})"), _HYPHENS),
    (re.compile(r"\S+n t|n \S+"), _APOSTROPHES),  # can't, n'est
    (re.compile(r"(?:non|un|anti|nicht|não|не) \S+|\S+ (?:free|less|frei)"), _HYPHENS),
)
# The end of a range, what follows a spaced minus, or a negative power as in 1e-5 and km−1.
_LINKED_NUMBER = re.compile(r"(?:\d ?[-‐‑‒–−] ?|− |\d[eE]-|[^\W\d]−)(\d+)")
_LOWER_POWERS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "−0123456789")
_SIGNED_GRADE = re.compile(r"\b(A{1,3}|B{1,3}|C{1,3}|AB|O)[-−](?=[\s.,;:)])")  # a rating, a mark or a blood group
_DASHED_NUMBER = re.compile(r"[-‐‑‒–—―−－]\s*(\d+)")
_DIGIT = re.compile(r"\d")
_NUMBER_GOES_ON = re.compile(r"\d[-.,:/*^']?\d")

_MOST_SPACINGS_TRIED = 8
_SOFT_BREAK = re.compile("[\n\xad\u200b\u200c]")


def places(piece: Piece, index: PageIndex, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """The hits of a piece that keep its meaning, in order."""
    hits = index.find_all(piece.loose, start, end, open_end=piece.cut) if piece.loose else ()
    return (hit for hit in islice(hits, MOST_HITS_TRIED) if keeps_meaning(piece, index, hit))


def keeps_meaning(piece: Piece, index: PageIndex, hit: Span) -> bool:
    """False for a hit that splits a number, a range or a compound, or that differs from the page in a sign."""
    start, end = hit
    if _parts_a_pair(index, start - 1):
        return False
    if not piece.cut_by_provider and (_parts_a_pair(index, end) or _NUMBER_GOES_ON.match(index.loose, end - 1)):
        return False
    if _DIGIT.search(piece.loose) and not _dashes_agree(piece, index, hit):
        return False
    return _grades_agree(piece, index, hit) and not change_of_meaning(piece, index, hit)


def change_of_meaning(piece: Piece, index: PageIndex, hit: Span) -> str | None:
    """Says how a piece misleads although the page has its words."""
    span = index.span_of(hit)
    if negation := negation_cut_off(piece, index, span):
        return f"the quote leaves out the negation of its sentence: {negation}"
    mark = differing_mark(piece, index.text, span)
    return mark and f"the quote and the page differ in {mark}"


def _parts_a_pair(index: PageIndex, space: int) -> bool:
    loose = index.loose
    if loose[space] != " " or space in (0, len(loose) - 1):
        return False
    pair = loose[loose.rfind(" ", 0, space) + 1 : loose.find(" ", space + 1)]
    joiners = [joiner for pattern, joiners in _BOUND_PAIRS if pattern.fullmatch(pair) for joiner in joiners]
    if not joiners:
        return False
    written = index.text_of((space - 1, space + 2)).casefold()
    return any(pair.replace(" ", joiner) in written for joiner in joiners)


def _dashes_agree(piece: Piece, index: PageIndex, hit: Span) -> bool:
    """Whether neither side has "10-20" or "− 5" where the other has the bare numbers."""
    start, end = index.span_of(hit)
    passage, quoted = _lowered(index.text[max(start - len("− "), 0) : end]), _lowered(piece.text)
    dropped = set(_LINKED_NUMBER.findall(passage)) - set(_DASHED_NUMBER.findall(quoted))
    added = set(_LINKED_NUMBER.findall(quoted)) - set(_DASHED_NUMBER.findall(passage))
    if piece.cut_by_provider:
        last_word = piece.loose.rpartition(" ")[2]
        return not (added - {last_word}) and not (dropped & set(piece.loose.split()[:-1]))
    return not added and not (dropped & set(re.findall(r"\d+", quoted.translate(_LOWER_POWERS))))


def _lowered(text: str) -> str:
    return text.translate(_LOWER_POWERS) if "⁻" in text else text


def _grades_agree(piece: Piece, index: PageIndex, hit: Span) -> bool:
    """Whether neither side has "AA-" where the other has "AA"."""
    sides = (f"{index.text_of(hit)} ", f"{piece.text} ")
    grades = {grade for side in sides if "-" in side or "−" in side for grade in _SIGNED_GRADE.findall(side)}
    return piece.cut_by_provider or all(
        re.search(rf"(?i)\b{grade}\s?[-‐‑‒–—−]", side) for grade in grades for side in sides
    )


def spaced_as_on_page(piece: Piece, index: PageIndex) -> Piece:
    """The piece with the page's spaces, if the two differ only where readers of the page may disagree.

    A style sheet can set two elements apart that touch in the markup, a provider can run two blocks together, a line
    can end in a hyphen, and a PDF holds no spaces at all, only positions.
    """
    letters = squeezed(piece.loose)
    at = index.squeezed.find(letters) if letters else -1
    if at < 0 or any(index.find_all(piece.loose, open_end=piece.cut)):
        return piece
    for _ in range(_MOST_SPACINGS_TRIED):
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
    """Whether each space that only one side has is at such a place. Offsets here count letters, not spaces."""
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
