"""The text layer of a PDF. If it is absent, partial or garbled the PDF is unreadable, as a miss would prove nothing."""

import ctypes
import math
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw as pdfium

from citewatch.schemas.pages import Unreadable, VisibleText
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.read.marked_text import (
    INSERT_END,
    INSERT_START,
    LINE_BREAK,
    PAGE_START,
    SEAM,
    marked_superscript,
    to_visible_text,
)

_HYPHEN_AT_LINE_END = "\x02"  # how pdfium reports one
_FRAGMENT = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?")
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff]")  # a glyph that names no letter
_ARABIC_WORD = re.compile("[\u0621-\u064a\u0671-\u06d3]{2,}")
_WORD_END = re.compile(r"\w(?!\w)|[*∗†‡]")

# In font sizes.
_SAME_LINE_DRIFT = 0.7
_LEAST_RAISE = 0.2
_LEAST_SPACE = 0.15

_PDFIUM_LOCK = threading.Lock()  # pdfium is not thread-safe, even across documents

_LEAST_PAGE_CHARS = 100  # a scanned page may carry a stamp or a page number as text
_SCAN_SHARE_OF_PAGE = 0.5
_LEAST_OUTLINED_LETTERS = 500
_BAD_PAGES_SHARE = 0.25
_MOST_BAD_CHARS_SHARE = 0.05
_MOST_LOST_LETTERS_SHARE = 0.001
_MOST_BAD_WORDS_SHARE = 0.03
_LEAST_ALPHANUMERIC_SHARE = 0.5
_SAMPLED_CHARS = 5000

_LOST_LETTER = re.compile(r"\ufffd(?<=\w.)(?=\w)")  # often a ligature, as in "e?cient"
_ONLY_AT_WORD_END = "ةىךםןףץ"
_LATIN_1_RUN = re.compile("[\xa1-\xff]{4,}")  # another script, read with the wrong code page

# In font sizes.
_MOST_LEADING = 2.6  # double spacing
_MOST_LEADING_AT_PAGE_EDGE = 1.6
_SIZE_TOLERANCE = 0.07

_EDGE_LINES = 2
_LEAST_NUMBERED_LINES = 10
_PAGE_NUMBER = re.compile(r"\W*(?:(?:page|seite|página|pagina|p\.) )?(?:#|[ivx]+)(?: ?(?:/|of|von|de|sur) ?#)?\W*")
_LINE_NUMBER = re.compile(r"\d{1,4}(?= |$)")


@dataclass(frozen=True, slots=True)
class PdfLine:
    text: str  # note markers are marked as inserts, and a hyphen at its end is a soft one
    size: float
    baseline: float  # measured up the page as the line reads, however it is turned
    left: float
    right: float
    angle_degrees: int


def _lines_of(text_page: Any) -> list[PdfLine]:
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

    def _with_ligatures_in_order(self, word: re.Match[str]) -> str:
        """Puts the letters of each ligature back in order: pdfium reverses them with the rest of the word."""
        glyphs = groupby(range(*word.span()), key=self.box)
        return "".join(self.text[at] for _, letters in glyphs for at in reversed(list(letters)))


def _line(glyphs: _Glyphs, fragments: list[range]) -> PdfLine:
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
    return PdfLine(_mended(text), size, baseline, left, right + size, round(math.degrees(angle)))


def _mended(text: str) -> str:
    """Joins the surrogate pairs and the fractions that pdfium gives in two halves."""
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return re.sub(r"(?<=\d)\W?\s?⁄\s?(?=\d)", "⁄", whole).replace(_HYPHEN_AT_LINE_END, "\xad")


@dataclass(frozen=True, slots=True)
class _PdfPage:
    lines: list[PdfLine]
    is_picture: bool  # it shows something in place of text
    is_recognised: bool  # its text is an invisible guess at a scan


@dataclass(frozen=True, slots=True)
class _TextLayerRule:
    id: str
    seen: str
    applies: Callable[[list[_PdfPage], str], bool]


def _many(flags: list[bool]) -> bool:
    return sum(flags) >= _BAD_PAGES_SHARE * len(flags)


def _is_garbled(text: str) -> bool:
    words = text.split()
    chars = "".join(re.sub(r"[._\-·…]{4,}", "", text).split())  # without the leaders of forms and lists of contents
    unmapped = chars.count("\ufffd") + sum(map(len, _LATIN_1_RUN.findall(text)))
    sample = chars[:: 1 + len(chars) // _SAMPLED_CHARS]
    readable = sum(unicodedata.category(char)[0] in "LMN" for char in sample)
    # No word begins with a vowel sign or a final letter, unless its glyphs were stored in the order of drawing.
    misordered = sum(word[0] in _ONLY_AT_WORD_END or unicodedata.category(word[0]) in ("Mc", "Mn") for word in words)
    return (
        unmapped > _MOST_BAD_CHARS_SHARE * len(chars)
        or len(_LOST_LETTER.findall(text)) > 1 + _MOST_LOST_LETTERS_SHARE * len(chars)
        or readable < _LEAST_ALPHANUMERIC_SHARE * len(sample)
        or misordered > _MOST_BAD_WORDS_SHARE * len(words)
    )


_RULES = (
    _TextLayerRule("pdf_no_text", "a PDF without a text layer", lambda pages, text: not text),
    _TextLayerRule(
        "pdf_partial_text",
        "a PDF in which a quarter or more of the pages are pictures without text",
        lambda pages, text: _many(
            [page.is_picture for page in (pages[1:] if len(pages) > 2 else pages)]
        ),  # a cover may be one
    ),
    _TextLayerRule(
        "pdf_recognised_text",
        "a scanned PDF whose text is only a machine's reading of the pictures",
        lambda pages, text: _many([page.is_recognised for page in pages]),
    ),
    _TextLayerRule("pdf_garbled_text", "a PDF whose text layer is garbled", lambda pages, text: _is_garbled(text)),
)


def pdf_text(body: bytes) -> VisibleText | Unreadable:
    try:
        with _PDFIUM_LOCK:
            document = pypdfium2.PdfDocument(body)
            try:
                pages = [_read(page) for page in document]
            finally:
                document.close()
    except pypdfium2.PdfiumError as error:
        if getattr(error, "err_code", None) == pdfium.FPDF_ERR_PASSWORD:
            return Unreadable(Outcome.PDF_WITHOUT_TEXT, "pdf_locked", "a PDF that needs a password")
        return Unreadable(Outcome.PDF_WITHOUT_TEXT, "pdf_broken", "a PDF that is too damaged to open")
    visible = _laid_out([page.lines for page in pages])
    rule = next((rule for rule in _RULES if rule.applies(pages, visible.text)), None)
    return Unreadable(Outcome.PDF_WITHOUT_TEXT, rule.id, rule.seen) if rule else visible


def _read(page: Any) -> _PdfPage:
    """Reads a page and closes it. The garbage collector might do so outside the lock."""
    try:
        text_page = page.get_textpage()
        lines = _lines_of(text_page)
        count = text_page.count_chars()
        probes = filter(None, (pdfium.FPDFText_GetTextObject(text_page, at) for at in range(0, count, 1 + count // 20)))
        invisible = [pdfium.FPDFTextObj_GetTextRenderMode(it) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE for it in probes]
        is_picture = count < _LEAST_PAGE_CHARS and _shows_a_picture(page)
        return _PdfPage(lines, is_picture, is_recognised=sum(invisible) > len(invisible) / 2)
    finally:
        page.close()


def _shows_a_picture(page: Any) -> bool:
    """Whether the page is a scan, or has its letters drawn as outlines."""
    width, height = page.get_size()
    image_area, paths = 0.0, 0
    for drawn in page.get_objects():
        if drawn.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = drawn.get_bounds()
            image_area += (right - left) * (top - bottom)
        paths += drawn.type == pdfium.FPDF_PAGEOBJ_PATH
    return bool(image_area > _SCAN_SHARE_OF_PAGE * width * height or paths > _LEAST_OUTLINED_LETTERS)


def _laid_out(pages: Sequence[Sequence[PdfLine]]) -> VisibleText:
    """Joins lines into blocks, and marks what interrupts the prose: running heads, notes, line numbers."""
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page):
        sizes[round(line.size, 1)] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0.0)
    edge_texts = Counter(text for page in pages for text in {_masked(line) for line in _edge_lines(page)})
    running = {text for text, count in edge_texts.items() if count > 1 or _PAGE_NUMBER.fullmatch(text)}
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
        text = " ".join(line.text for line in block).replace("\xad ", SEAM)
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


def _masked(line: PdfLine) -> str:
    """The line with # for its numbers, so that a running head is the same on every page."""
    return re.sub(r"\d+", "#", line.text.casefold())


def _with_line_numbers_marked(lines: Sequence[PdfLine]) -> Sequence[PdfLine]:
    numbers = [int(found[0]) for line in lines if (found := _LINE_NUMBER.match(line.text))]
    counting_up = sum(after == before + 1 for before, after in pairwise(numbers))
    if counting_up < max(_LEAST_NUMBERED_LINES, len(lines) * 0.7):
        return lines
    return [replace(line, text=re.sub(r"^\d+", rf"{INSERT_START}\g<0>{INSERT_END}", line.text)) for line in lines]
