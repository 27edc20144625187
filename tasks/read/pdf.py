"""The text layer of a PDF. If it is absent, partial or garbled the PDF is unreadable, as a miss would prove nothing."""

import re
import threading
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pypdfium2
from pypdfium2 import raw as pdfium

from citewatch.schemas.pages import Unreadable, VisibleText
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.read.pdf_layout import laid_out
from citewatch.tasks.read.pdf_lines import PdfLine, lines_of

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

_LOST_LETTER = re.compile(r"\ufffd(?:(?<=\w.)(?=\w)|(?=[a-z]{2}))")  # often a ligature, as in "e?cient"
_ONLY_AT_WORD_END = "ةىךםןףץ"
_LATIN_1_RUN = re.compile("[\xa1-\xff]{4,}")  # another script, read with the wrong code page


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
                document.init_forms()
                pages = [_read(_with_fields_drawn(document, number)) for number in range(len(document))]
            finally:
                document.close()
    except pypdfium2.PdfiumError as error:
        if getattr(error, "err_code", None) == pdfium.FPDF_ERR_PASSWORD:
            return Unreadable(Outcome.PDF_WITHOUT_TEXT, "pdf_locked", "a PDF that needs a password")
        return Unreadable(Outcome.PDF_WITHOUT_TEXT, "pdf_broken", "a PDF that is too damaged to open")
    visible = laid_out([page.lines for page in pages])
    rule = next((rule for rule in _RULES if rule.applies(pages, visible.text)), None)
    return Unreadable(Outcome.PDF_WITHOUT_TEXT, rule.id, rule.seen) if rule else visible


def _with_fields_drawn(document: Any, number: int) -> Any:
    """A page whose text includes its filled fields and what was typed onto it."""
    page = document[number]
    kinds = set()
    for n in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, n)
        kinds.add(pdfium.FPDFAnnot_GetSubtype(annotation))
        pdfium.FPDFPage_CloseAnnot(annotation)
    if kinds.isdisjoint((pdfium.FPDF_ANNOT_WIDGET, pdfium.FPDF_ANNOT_FREETEXT)):
        return page
    pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)
    page.close()  # what was flattened shows once the page is loaded again
    return document[number]


def _read(page: Any) -> _PdfPage:
    """Reads a page and closes it. The garbage collector might do so outside the lock."""
    try:
        text_page = page.get_textpage()
        lines = lines_of(page, text_page)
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
