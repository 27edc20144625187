"""Reads a reply: its text, and whether it is the document at all."""

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from citewatch.schemas.pages import Format, Page, Unreadable
from citewatch.schemas.replies import Reply
from citewatch.schemas.settings.read import ReadSettings
from citewatch.schemas.verdicts import Outcome, http_outcome
from citewatch.tasks.read.html_text import visible_text
from citewatch.tasks.read.pdf_text import pdf_text


def read_page(reply: Reply, settings: ReadSettings) -> Page:
    if reply.failure:
        return Page(unreadable=Unreadable(reply.failure, "fetch_failed", reply.detail))
    if reply.status is not None and reply.status >= 300:
        return Page(unreadable=Unreadable(http_outcome(reply.status), "http_status", f"HTTP {reply.status}"))
    if reply.body.startswith(b"%PDF-"):
        text = pdf_text(reply.body)
        return Page(unreadable=text, format=Format.PDF) if isinstance(text, Unreadable) else Page(text, None, Format.PDF)
    if (reply.header("content-type") or "").startswith("image/"):
        return Page(unreadable=Unreadable(Outcome.UNSUPPORTED_TYPE, "unsupported_type", "an image"))
    visible = visible_text(LexborHTMLParser(html_to_unicode(reply.header("content-type"), reply.body)[1]))
    if len(visible.text) < settings.min_page_chars:
        seen = f"{len(visible.text)} characters of text"
        return Page(visible, Unreadable(Outcome.TOO_LITTLE_TEXT, "too_little_text", seen), Format.HTML)
    return Page(visible, None, Format.HTML)
