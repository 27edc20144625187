"""The lines of one page of a PDF, with their places. Callers hold the lock on pdfium."""

import ctypes
import math
import re
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pypdfium2 import raw as pdfium

from citewatch.tasks.read.superscripts import marked_superscript

_HYPHEN_AT_LINE_END = "\x02"  # how pdfium reports one
_FRAGMENT = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?")
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff]")  # a glyph that names no letter
_ARABIC_WORD = re.compile("[\u0621-\u064a\u0671-\u06d3]{2,}")
_WORD_END = re.compile(r"\w(?!\w)|[*∗†‡]")

# In font sizes.
_SAME_LINE_DRIFT = 0.7
_LEAST_RAISE = 0.2
_LEAST_SPACE = 0.15


@dataclass(frozen=True, slots=True)
class Line:
    text: str  # note markers are marked as inserts, and a hyphen at its end is a soft one
    size: float
    baseline: float  # measured up the page as the line reads, however it is turned
    left: float
    right: float
    angle_degrees: int


def lines_of(text_page: Any) -> list[Line]:
    glyphs = _Glyphs(text_page)
    rows: list[list[range]] = []
    for found in _FRAGMENT.finditer(glyphs.text):
        fragment = range(*found.span())
        # pdfium ends a line wherever the baseline shifts, as it does at every superscript.
        if rows and glyphs.on_one_line(rows[-1][-1][-1], fragment[0]):
            rows[-1].append(fragment)
        else:
            rows.append([fragment])
    return [_line(glyphs, row) for row in rows]


class _Glyphs:
    """The characters of a page, each at the index that pdfium knows it by."""

    def __init__(self, text_page: Any) -> None:
        self._page = text_page.raw
        codes = (pdfium.FPDFText_GetUnicode(self._page, at) for at in range(text_page.count_chars()))
        self.text = _UNMAPPED.sub("\ufffd", "".join(chr(code if code <= 0x10FFFF else 0) for code in codes))
        self.text = _ARABIC_WORD.sub(self._with_ligatures_in_order, self.text)

    def font(self, at: int) -> tuple[float, float]:
        """The size as it is drawn, and the angle in radians."""
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._page, at, matrix)
        size = abs(pdfium.FPDFText_GetFontSize(self._page, at)) * math.hypot(matrix.c, matrix.d)
        return size or 1.0, math.atan2(matrix.b, matrix.a)

    def position(self, at: int, angle: float) -> tuple[float, float]:
        """Along and above a line at this angle."""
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

    def _with_ligatures_in_order(self, word: re.Match[str]) -> str:
        """pdfium turns right-to-left text round letter by letter, and so also the letters within one glyph."""
        glyphs = groupby(range(*word.span()), key=self.box)
        return "".join(self.text[at] for _, letters in glyphs for at in reversed(list(letters)))


def _line(glyphs: _Glyphs, fragments: list[range]) -> Line:
    longest = max(fragments, key=len)
    probes = [at for at in longest[:: 1 + len(longest) // 5] if not glyphs.text[at].isspace()]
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
    return Line(_mended(text), size, baseline, left, right + size, round(math.degrees(angle)))


def _mended(text: str) -> str:
    """pdfium gives characters beyond the basic plane in two halves, and a fraction in two fragments."""
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return re.sub(r"(?<=\d)\W?\s?⁄\s?(?=\d)", "⁄", whole).replace(_HYPHEN_AT_LINE_END, "\xad")
