"""The lines of a PDF's page, from its glyphs and their positions."""

import ctypes
import math
import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from pypdfium2 import raw as pdfium

from citewatch.tasks.read.marked_text import (
    NOTHING,
    marked_superscript,
)
from citewatch.tasks.read.pdf_unseen import unseen_chars

_HYPHEN_AT_LINE_END = "\x02"  # how pdfium reports one
_FRAGMENT = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?")
_UNMAPPED = re.compile(
    "[\x00\x01\x03-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf000\uf003-\uf8ff]"
)  # a glyph that names no letter
_ARABIC_WORD = re.compile("[\u0621-\u064a\u0671-\u06d3]{2,}")
_WORD_END = re.compile(r"\w(?!\w)|[*∗†‡]")
_BLANK = re.compile("_{3,}")  # of a form
_SPACES = re.compile(" +")
# What some fonts call their ligatures.
_LIGATURES = {"\uf001": "fi", "\uf002": "fl", "Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti"}
_LIGATURE = re.compile(f"[{''.join(_LIGATURES)}](?:(?=[a-z])|(?<=[a-z].))")
_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")

# In font sizes.
_SAME_LINE_DRIFT = 0.7
_LEAST_RAISE = 0.2
_LEAST_SPACE = 0.15
_LEAST_GAP = 0.8


@dataclass(frozen=True, slots=True)
class PdfLine:
    text: str  # note markers are marked as inserts, and a hyphen at its end is a soft one
    size: float
    baseline: float  # measured up the page as the line reads, however it is turned
    left: float
    right: float
    angle_degrees: int
    parts: tuple["PdfLine", ...] = ()  # if it has wide gaps, as between columns or cells


def lines_of(page: Any, text_page: Any) -> list[PdfLine]:
    glyphs = _Glyphs(text_page)
    if unseen := unseen_chars(page, text_page, [range(*found.span()) for found in _FRAGMENT.finditer(glyphs.text)]):
        glyphs.text = "".join(" " if at in unseen else char for at, char in enumerate(glyphs.text))
    rows: list[list[range]] = []
    for found in _FRAGMENT.finditer(glyphs.text):
        fragment = range(*found.span())
        # pdfium ends a line wherever the baseline shifts, as it does at every superscript.
        if rows and glyphs.on_one_line(rows[-1][-1][-1], fragment[0]):
            rows[-1].append(fragment)
        else:
            rows.append([fragment])
    return [replace(_line(glyphs, row), parts=_parts(glyphs, row)) for row in rows]


class _Glyphs:
    """The characters of a page, each at the index that pdfium knows it by."""

    def __init__(self, text_page: Any) -> None:
        self._page = text_page.raw
        codes = (pdfium.FPDFText_GetUnicode(self._page, at) for at in range(text_page.count_chars()))
        self.text = _UNMAPPED.sub("\ufffd", "".join(chr(code if code <= 0x10FFFF else 0) for code in codes))
        self.text = _ARABIC_WORD.sub(self._with_ligatures_in_order, self.text)
        self.text = _BLANK.sub(lambda blank: " " * len(blank[0]), self._with_accents_on_letters())

    def font(self, at: int) -> tuple[float, float]:
        """The size as it is drawn, and the angle in radians."""
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._page, at, matrix)
        size = abs(pdfium.FPDFText_GetFontSize(self._page, at)) * math.hypot(matrix.c, matrix.d)
        return size or 1.0, math.atan2(matrix.b, matrix.a)

    def position(self, at: int, angle: float) -> tuple[float, float]:
        """A character's coordinates along and across a line at this angle."""
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self._page, at, x, y)
        cos, sin = math.cos(angle), math.sin(angle)
        return x.value * cos + y.value * sin, y.value * cos - x.value * sin

    def box(self, at: int) -> tuple[float, float, float]:
        box = pdfium.FS_RECTF()
        pdfium.FPDFText_GetLooseCharBox(self._page, at, box)
        return box.left, box.right, box.bottom

    def on_one_line(self, before: int, after: int) -> bool:
        (size, angle), (next_size, next_angle) = self.font(before), self.font(after)
        drift = abs(self.position(before, angle)[1] - self.position(after, angle)[1])
        return abs(angle - next_angle) < 0.1 and drift < _SAME_LINE_DRIFT * max(size, next_size)

    def _with_accents_on_letters(self) -> str:
        """Joins each accent that is a glyph of its own to the letter over or under which it is drawn."""
        chars = list(self.text)
        for accent in _ACCENT.finditer(self.text):
            at = accent.start()
            middle = sum(self.box(at)[:2]) / 2
            for near in (at + 1, at - 1, at + 2, at - 2, at + 3, at - 3):
                if 0 <= near < len(chars) and chars[near].isalpha() and self.box(near)[0] < middle < self.box(near)[1]:
                    letter = unicodedata.normalize("NFC", chars[near].replace("ı", "i") + _ACCENTS[accent[0]])
                    if len(letter) == 1 and self.on_one_line(at, near):
                        chars[near], chars[at] = letter, NOTHING
                        break
        return "".join(chars)

    def _with_ligatures_in_order(self, word: re.Match[str]) -> str:
        """Puts the letters of each ligature back in order: pdfium reverses them with the rest of the word."""
        glyphs = groupby(range(*word.span()), key=self.box)
        return "".join(self.text[at] for _, letters in glyphs for at in reversed(list(letters)))


def _parts(glyphs: _Glyphs, fragments: list[range]) -> tuple[PdfLine, ...]:
    """The stretches of a line between its wide gaps, or none if it has no such gap."""
    size, angle = glyphs.font(fragments[0][0])
    if abs(angle) > 0.1:
        return ()

    def is_gap(before: int, after: int) -> bool:
        (left, right, _), (next_left, next_right, _) = glyphs.box(before), glyphs.box(after)
        return max(next_left - right, left - next_right) > _LEAST_GAP * size

    parts: list[list[range]] = []
    for fragment in fragments:
        if not parts or is_gap(parts[-1][-1][-1], fragment[0]):
            parts.append([])
        start = fragment.start
        for space in _SPACES.finditer(glyphs.text, fragment.start, fragment.stop):
            if is_gap(space.start() - 1, space.end()) and glyphs.text[start : space.start()].strip():
                parts[-1].append(range(start, space.start()))
                parts.append([])
                start = space.end()
        parts[-1].append(range(start, fragment.stop))
    return tuple(_line(glyphs, part) for part in parts) if len(parts) > 1 else ()


def _line(glyphs: _Glyphs, fragments: list[range]) -> PdfLine:
    longest = max(fragments, key=len)
    probes = [at for at in longest[:: 1 + len(longest) // 5] if not glyphs.text[at].isspace()] or [longest[-1]]
    size, angle = sorted(map(glyphs.font, probes))[len(probes) // 2]
    baseline = sorted(glyphs.position(at, angle)[1] for at in probes)[(len(probes) - 1) // 2]

    def is_raised(at: int) -> bool:
        return glyphs.position(at, angle)[1] - baseline > _LEAST_RAISE * size and not glyphs.text[at].isspace()

    text = ""
    for n, fragment in enumerate(fragments):
        if n and abs(glyphs.box(fragment[0])[0] - glyphs.box(fragments[n - 1][-1])[1]) > _LEAST_SPACE * size:
            text += " "
        done = fragment.start
        for word_end in _WORD_END.finditer(glyphs.text, fragment.start, fragment.stop):
            start = end = word_end.end()
            while start > done and is_raised(start - 1):
                start -= 1
            if start < end and not glyphs.text.startswith("⁄", end):
                text += glyphs.text[done:start]
                text += marked_superscript(glyphs.text[start:end], text[-8:])
                done = end
        text += glyphs.text[done : fragment.stop]
    left, right = sorted(glyphs.position(at, angle)[0] for at in (fragments[0][0], fragments[-1][-1]))
    return PdfLine(_mended(text), size, baseline, left, right + size, round(math.degrees(angle)))


def _mended(text: str) -> str:
    """Joins the surrogate pairs and the fractions that pdfium gives in two halves, and spells out ligatures."""
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    whole = _LIGATURE.sub(lambda ligature: _LIGATURES[ligature[0]], whole.replace(NOTHING, ""))
    return re.sub(r"(?<=\d)\W?\s?⁄\s?(?=\d)", "⁄", whole).replace(_HYPHEN_AT_LINE_END, "\xad")
