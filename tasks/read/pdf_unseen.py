"""Finds the characters of a PDF's page that are struck out, or drawn so that no reader sees them."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import Any

from pypdfium2 import raw as pdfium

Box = tuple[float, float, float, float]  # left, bottom, right, top

_THIN_POINTS = 2.5
_MOST_STROKES = 500  # more are a drawing
_STRUCK_BAND = (0.35, 0.65)  # of a line's height, from its foot
_WHITE = (255, 255, 255)


def unseen_chars(page: Any, text_page: Any, fragments: Sequence[range]) -> set[int]:
    """The indexes of such characters in these stretches of lines."""
    drawn = [pdfium.FPDFPage_GetObject(page, n) for n in range(pdfium.FPDFPage_CountObjects(page))]
    shapes = [(kind, each) for each in drawn if (kind := pdfium.FPDFPageObj_GetType(each)) != pdfium.FPDF_PAGEOBJ_TEXT]
    paths = [_bounds(each) for kind, each in shapes if kind == pdfium.FPDF_PAGEOBJ_PATH]
    strokes = [box for box in paths if box[3] - box[1] <= _THIN_POINTS < box[2] - box[0]]
    # On a picture or a filled shape, white letters show, and invisible ones are a machine's reading of a scan.
    is_bare = len(strokes) == len(shapes)
    strokes = [*(strokes if len(strokes) <= _MOST_STROKES else ()), *_annotated_strokes(page)]
    unseen: set[int] = set()
    for fragment in fragments:
        if is_bare and any(_is_invisible(text_page, at) for at in (fragment[0], fragment[-1])):
            unseen.update(at for at in fragment if _is_invisible(text_page, at))
        if strokes:
            unseen.update(_struck(text_page, fragment, strokes))
    return unseen


def _bounds(drawn: Any) -> Box:
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    pdfium.FPDFPageObj_GetBounds(drawn, left, bottom, right, top)
    return left.value, bottom.value, right.value, top.value


def _char_box(text_page: Any, at: int) -> Any:
    box = pdfium.FS_RECTF()
    pdfium.FPDFText_GetLooseCharBox(text_page, at, box)
    return box


def _annotated_strokes(page: Any) -> list[Box]:
    strokes = []
    for n in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation, quad = pdfium.FPDFPage_GetAnnot(page, n), pdfium.FS_QUADPOINTSF()
        if pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_STRIKEOUT:
            for k in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
                pdfium.FPDFAnnot_GetAttachmentPoints(annotation, k, quad)
                middle = (quad.y1 + quad.y2 + quad.y3 + quad.y4) / 4
                strokes.append((min(quad.x1, quad.x3), middle, max(quad.x2, quad.x4), middle))
        pdfium.FPDFPage_CloseAnnot(annotation)
    return strokes


def _is_invisible(text_page: Any, at: int) -> bool:
    drawn = pdfium.FPDFText_GetTextObject(text_page, at)
    mode = pdfium.FPDFTextObj_GetTextRenderMode(drawn) if drawn else None
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    if mode == pdfium.FPDF_TEXTRENDERMODE_FILL and pdfium.FPDFText_GetFillColor(text_page, at, red, green, blue, alpha):
        return (red.value, green.value, blue.value) == _WHITE or not alpha.value
    return bool(mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)


def _struck(text_page: Any, fragment: range, strokes: Sequence[Box]) -> Iterator[int]:
    """The characters under a stroke through their middle. A rule or a grid line goes on beyond the text."""
    first, last = _char_box(text_page, fragment[0]), _char_box(text_page, fragment[-1])
    height = first.top - first.bottom
    low, high = (first.bottom + share * height for share in _STRUCK_BAND)
    for left, bottom, right, top in strokes:
        if low < (bottom + top) / 2 < high and first.left - height < left and right < last.right + height:
            boxes = ((at, _char_box(text_page, at)) for at in fragment)
            yield from (at for at, box in boxes if left < (box.left + box.right) / 2 < right)
