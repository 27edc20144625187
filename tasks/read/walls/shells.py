"""Signs that a reply only leads to its document, and where that document, or the rest of it, is."""

import re

from citewatch.schemas.pages import Rest, Unreadable, Via
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.read.links import absolute, find_frame, refreshed_to
from citewatch.tasks.read.walls.facts import ARTICLE, PageFacts
from citewatch.tasks.read.walls.markup import EMBEDDING_HINTS, FULL_TEXT_FIELD
from citewatch.tasks.sites import host_of

# Only a script that begins with the jump: in a function or under a condition, it may never be made.
_SCRIPT_REDIRECT = re.compile(
    r"<script[^<>]{0,200}>\s*(?:<!--\s*)?(?:(?:window\.)?setTimeout\(\s*(?:function\s*\(\)|\(\)\s*=>)\s*\{?\s*)?"
    r"(?:(?:window|document|top|self)\.)*location(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*"
    r"""["']([^"'\s]{1,2000})["']\s*(?![\s+])"""
)


def find_rest(page: PageFacts, wall: Unreadable | None) -> Rest | None:
    """Where the document is, if the page is a shell; where it goes on, if the page is readable."""
    if wall is None:
        return _next_page(page) or _full_text(page) or _frame(page)
    if wall.outcome == Outcome.WRAPPER:
        return (_redirect(page) if page.lacks_body() else None) or _full_text(page) or _frame(page)
    return Rest(Via.SCRIPT) if wall.outcome == Outcome.NEEDS_SCRIPT else None


def page_redirect(page: PageFacts) -> str | None:
    rest = _redirect(page) if page.may_lack_body() else None
    return f"it sends the reader on to {rest.url}" if rest and page.lacks_body() else None


def framed_document(page: PageFacts) -> str | None:
    rest = _frame(page)
    return f"a frame around {rest.url}" if rest and page.lacks_body() else None


def abstract_page(page: PageFacts) -> str | None:
    rest = _full_text(page)
    return f"the abstract of {rest.url}" if rest and page.main_under(2 * ARTICLE) else None


def _redirect(page: PageFacts) -> Rest | None:
    url = refreshed_to(_meta(page, "[http-equiv=refresh i]:not(noscript *)"), page.head.base)
    if url is None and (jump := _SCRIPT_REDIRECT.search(page.html)):
        url = absolute(page.head.base, jump[1].replace("\\/", "/"))
    return Rest(Via.REDIRECT, url) if url and url != page.reply.final_url.partition("#")[0] else None


def _frame(page: PageFacts) -> Rest | None:
    """An inline frame from another site is a widget, unless the page has nothing else."""
    embedded = page.select("frame, embed, object") if page.codes_among(EMBEDDING_HINTS) else []
    frame = find_frame(embedded, page.head.base) or page.head.inline_frame
    if frame is None or frame.via is Via.PDF or page.chars < page.settings.min_page_chars:
        return frame
    own_host = host_of(page.reply.final_url).removeprefix("www.")
    return frame if f".{host_of(frame.url or '')}".endswith(f".{own_host}") else None


def _full_text(page: PageFacts) -> Rest | None:
    named = _meta(page, f"[name={FULL_TEXT_FIELD}]") if FULL_TEXT_FIELD in page.codes else ""
    return Rest(Via.PDF, url) if (url := absolute(page.head.base, named)) else None


def _next_page(page: PageFacts) -> Rest | None:
    return Rest(Via.NEXT_PAGE, page.head.next_page) if page.head.next_page else None


def _meta(page: PageFacts, selector: str) -> str:
    return next((node.attrs.get("content") or "" for node in page.select(f"meta{selector}")), "")
