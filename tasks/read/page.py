"""Reads a reply: its text, and whether it is the document at all."""

import re
from collections.abc import Sequence
from dataclasses import replace
from http.client import responses

from w3lib.encoding import html_to_unicode

from citewatch.schemas.pages import Format, Page, Unreadable, VisibleText
from citewatch.schemas.replies import Reply
from citewatch.schemas.settings import ReadSettings, Settings
from citewatch.schemas.verdicts import Outcome, http_outcome
from citewatch.tasks.read.article import article_text
from citewatch.tasks.read.formats import media_type, sniff_format
from citewatch.tasks.read.head import Head, read_head
from citewatch.tasks.read.html_text import limit_nesting, markdown_text, page_text, parse_html
from citewatch.tasks.read.language import page_language
from citewatch.tasks.read.plain_text import plain_text
from citewatch.tasks.read.walls.facts import PageFacts
from citewatch.tasks.read.walls.markup import find_codes
from citewatch.tasks.read.walls.rules import FLOOR, find_wall
from citewatch.tasks.read.walls.shells import find_rest

_EMPTY_RAW_TEXT_TAG = re.compile(r"<(script|style|title|textarea|iframe)(\s[^<>]*)?/>")

# Headers that come with a challenge only, and their values; `server: cloudflare` and the like come with any page.
_CHALLENGE_HEADERS = {
    "cf-mitigated": ("challenge",),
    "x-amzn-waf-action": ("challenge", "captcha"),
    "x-vercel-mitigated": ("challenge", "deny"),
    "sg-captcha": ("challenge",),
}
_ACCEPTED, _PARTIAL, _REQUEST_DENIED = 202, 206, 999
_WITHOUT_CONTENT = (204, 205)
_RANGE_FROM_START = re.compile(r"bytes 0-(\d{1,18})/(\d{1,18})$")


def read_page(reply: Reply, settings: ReadSettings) -> Page:
    """The page's text, and why it is unreadable if it is. No quote has a say in that. Safe to call from threads."""
    if reply.failure:
        return Page(unreadable=Unreadable(reply.failure, "fetch_failed", reply.detail))
    page = _read_body(reply, settings)
    refused = _refusal(reply, page)
    return replace(page, unreadable=refused, rest=None) if refused else page


def reader_views(replies: Sequence[Reply], settings: Settings) -> list[str]:
    """Each reply's article without menus and other surroundings, or "". A PDF or a text file is all article."""
    views = []
    for reply in replies:
        source = _decoded(reply)
        is_html = sniff_format(reply, source) is Format.HTML
        views.append(article_text(source) if is_html else _read_body(reply, settings.read).visible.text)
    return views


def _decoded(reply: Reply) -> str:
    _, text = html_to_unicode(reply.header("content-type"), reply.body, url=reply.final_url)
    return text


def _read_body(reply: Reply, settings: ReadSettings) -> Page:
    if not reply.body or reply.body.isspace():
        return Page(unreadable=Unreadable(Outcome.TOO_LITTLE_TEXT, "empty_body", "the reply has no body"))
    source = _decoded(reply)
    page_format = sniff_format(reply, source)
    if page_format is None:
        seen = f"{len(reply.body):,} bytes that are no text document, sent as {media_type(reply)[:80] or 'no type'}"
        return Page(unreadable=Unreadable(Outcome.UNSUPPORTED_TYPE, "unsupported_type", seen))
    if page_format is Format.PDF:
        return _read_pdf(reply, settings)

    if page_format is Format.HTML:
        source = limit_nesting(_close_empty_tags(source) if media_type(reply).endswith("xml") else source)
        markup = source.encode()
        tree = parse_html(markup)
        head = read_head(tree, reply.final_url)
        facts = PageFacts(reply, settings, page_text(tree, source), head, source, tree, find_codes(markup))
    else:
        visible = markdown_text(source) if page_format is Format.MARKDOWN else plain_text(source)
        facts = PageFacts(reply, settings, visible, _first_line_as_head(visible))
    visible, head = facts.visible, facts.head
    language = page_language(head.language or reply.header("content-language"), visible.text)
    if reply.is_own_document:  # Nobody stands between us and it, and its links are not followed.
        return Page(visible, _if_blank(visible), page_format, head.title, language, description=head.description)
    wall = find_wall(facts)
    return Page(
        visible, wall, page_format, head.title, language, head.twin_links, find_rest(facts, wall), head.description
    )


def _read_pdf(reply: Reply, settings: ReadSettings) -> Page:
    from citewatch.tasks.read.pdf import pdf_text  # pdfium is slow to load, and most pages do not need it

    visible = pdf_text(reply.body)
    if isinstance(visible, Unreadable):
        return Page(unreadable=visible, format=Format.PDF)
    language = page_language(reply.header("content-language"), visible.text)
    too_short = (
        _if_blank(visible) if reply.is_own_document else FLOOR.apply(PageFacts(reply, settings, visible, Head()))
    )
    return Page(visible, too_short, Format.PDF, language=language)


def _if_blank(visible: VisibleText) -> Unreadable | None:
    return None if visible.text.strip() else Unreadable(Outcome.TOO_LITTLE_TEXT, "no_text", "the document has no text")


def _close_empty_tags(xhtml: str) -> str:
    """To the HTML parser, XHTML's `<script/>` opens a script that takes in the rest of the page."""
    return _EMPTY_RAW_TEXT_TAG.sub(r"<\1\2></\1>", xhtml)


def _first_line_as_head(visible: VisibleText) -> Head:
    line = visible.text[:200].partition("\n")[0]
    return Head(title=line if len(line) < 200 else "")


def _refusal(reply: Reply, page: Page) -> Unreadable | None:
    """Why the status line or the headers make the page unreadable, whatever its body holds."""
    status, challenge = reply.status or 200, _challenge_header(reply)
    if challenge and status < 400:
        return Unreadable(Outcome.BOT_WALL, "challenge_header", f"HTTP {status} with the header {challenge}")
    # A few servers send whole articles with 202, so there the body decides.
    unfinished = status == _ACCEPTED and page.unreadable and page.unreadable.outcome == Outcome.TOO_LITTLE_TEXT
    if unfinished or status in _WITHOUT_CONTENT or not 200 <= status < 300:
        outcome = http_outcome(status) if 100 <= status <= 999 else Outcome.NETWORK
        return Unreadable(outcome, "http_status", _describe(status, challenge, page))
    if status == _PARTIAL and not _is_whole(reply):
        return Unreadable(Outcome.CUT_OFF, "partial_content", "HTTP 206: only a part of the document came")
    return None


def _challenge_header(reply: Reply) -> str | None:
    found = (f"{name}: {value}" for name, value in reply.headers if value.lower() in _CHALLENGE_HEADERS.get(name, ()))
    return next(found, None)


def _is_whole(reply: Reply) -> bool:
    span = _RANGE_FROM_START.match(reply.header("content-range") or "")
    return span is not None and int(span[1]) + 1 == int(span[2])


def _describe(status: int, challenge: str | None, page: Page) -> str:
    seen = f"HTTP {status} {responses.get(status, '')}".rstrip()
    if challenge:
        return f"{seen}, a bot challenge ({challenge})"
    if status == _REQUEST_DENIED:
        return f"{seen}, which sites send to turn bots away"
    return f"{seen}, titled “{page.title[:100]}”" if page.title else seen
