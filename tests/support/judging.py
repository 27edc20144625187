"""Judges one quote against a small page."""

from selectolax.lexbor import LexborHTMLParser

from citewatch.schemas.judgements import Finding
from citewatch.schemas.pages import Format, Page
from citewatch.tasks.checks.quote.judge import QuotedPage, judge_pages
from citewatch.tasks.read.html_text import page_text

URL = "https://example.test/story"


def html_page(html: str, language: str | None = None) -> Page:
    return Page(page_text(LexborHTMLParser(html), html), format=Format.HTML, language=language)


def judged(page: Page | str, quote: str | None, url: str = URL, kind: str = "quote") -> Finding:
    return judge_pages([QuotedPage(url, html_page(page) if isinstance(page, str) else page, [quote], [kind])])[0][0]
