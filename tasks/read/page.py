"""Reads a reply: its text, and whether it is the document at all."""

import re
from dataclasses import replace

from citewatch.schemas.pages import Format, Page, Unreadable, VisibleText
from citewatch.schemas.replies import Reply
from citewatch.schemas.settings.read import ReadSettings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.read.charsets import decode, plain_utf8
from citewatch.tasks.read.formats import media_type, sniff_format
from citewatch.tasks.read.head import Head, read_head
from citewatch.tasks.read.html_text import visible_text
from citewatch.tasks.read.language import page_language
from citewatch.tasks.read.markdown_text import markdown_text
from citewatch.tasks.read.nesting import limit_nesting
from citewatch.tasks.read.parsing import parse_html
from citewatch.tasks.read.pdf_text import pdf_text
from citewatch.tasks.read.statuses import refusal
from citewatch.tasks.read.walls.document import Document
from citewatch.tasks.read.walls.rules import FLOOR, find_wall

_EMPTY_RAW_TEXT_TAG = re.compile(r"<(script|style|title|textarea|iframe)(\s[^<>]*)?/>")
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\f")


def read_page(reply: Reply, settings: ReadSettings) -> Page:
    """Decides from the reply alone, and changes no shared state."""
    if reply.failure:
        return Page(unreadable=Unreadable(reply.failure, "fetch_failed", reply.detail))
    page = _read_body(reply, settings)
    refused = refusal(reply, page)
    return replace(page, unreadable=refused) if refused else page


def _read_body(reply: Reply, settings: ReadSettings) -> Page:
    if not reply.body or reply.body.isspace():
        return Page(unreadable=Unreadable(Outcome.TOO_LITTLE_TEXT, "empty_body", "the reply has no body"))
    page_format = sniff_format(reply)
    if page_format is None:
        seen = f"{len(reply.body):,} bytes that are no text document, sent as {media_type(reply)[:80] or 'no type'}"
        return Page(unreadable=Unreadable(Outcome.UNSUPPORTED_TYPE, "unsupported_type", seen))
    if page_format is Format.PDF:
        return _read_pdf(reply, settings)

    as_sent = plain_utf8(reply.body)
    source = as_sent or decode(reply.body, reply.header("content-type"))
    if page_format is Format.HTML:
        source = limit_nesting(_close_empty_tags(source) if media_type(reply).endswith("xml") else source)
        tree = parse_html(reply.body if source is as_sent else source)
        head = read_head(tree, reply.final_url)
        document = Document(reply, settings, visible_text(tree), head, source, tree)
    else:
        visible = markdown_text(source) if page_format is Format.MARKDOWN else _plain_text(source)
        document = Document(reply, settings, visible, _first_line_as_head(visible))
    visible, head = document.visible, document.head
    language = page_language(head.language or reply.header("content-language"), visible.text)
    return Page(visible, find_wall(document), page_format, head.title, language, head.twin_links)


def _read_pdf(reply: Reply, settings: ReadSettings) -> Page:
    visible = pdf_text(reply.body)
    if isinstance(visible, Unreadable):
        return Page(unreadable=visible, format=Format.PDF)
    language = page_language(reply.header("content-language"), visible.text)
    return Page(visible, FLOOR.apply(Document(reply, settings, visible, Head())), Format.PDF, language=language)


def _close_empty_tags(xhtml: str) -> str:
    """To the HTML parser, XHTML's `<script/>` opens a script that takes in the rest of the page."""
    return _EMPTY_RAW_TEXT_TAG.sub(r"<\1\2></\1>", xhtml)


def _plain_text(source: str) -> VisibleText:
    paragraphs = (" ".join(paragraph.split()) for paragraph in _PARAGRAPH_BREAK.split(source))
    return VisibleText("\n".join(filter(None, paragraphs)))


def _first_line_as_head(visible: VisibleText) -> Head:
    line = visible.text[:200].partition("\n")[0]
    return Head(title=line if len(line) < 200 else "")
