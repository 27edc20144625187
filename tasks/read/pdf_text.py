"""The text layer of a PDF."""

import threading
from itertools import accumulate

from citewatch.schemas.pages import Unreadable, VisibleText
from citewatch.schemas.verdicts import Outcome

_PDFIUM_LOCK = threading.Lock()


def pdf_text(body: bytes) -> VisibleText | Unreadable:
    import pypdfium2

    try:
        with _PDFIUM_LOCK, pypdfium2.PdfDocument(body) as document:
            pages = [page.get_textpage().get_text_range().replace("\r", "") + "\n" for page in document]
    except pypdfium2.PdfiumError as error:
        return Unreadable(Outcome.PDF_WITHOUT_TEXT, "pdf_broken", str(error))
    if not "".join(pages).strip():
        return Unreadable(Outcome.PDF_WITHOUT_TEXT, "pdf_no_text", "a PDF without a text layer")
    return VisibleText("".join(pages), page_starts=tuple(accumulate(map(len, pages[:-1]), initial=0)))
