"""The article of a page, without its menus and surroundings."""

from selectolax.lexbor import LexborHTMLParser

from citewatch.tasks.read.html_text import visible_text


def article_text(html: str) -> str:
    """The main article, one block a line; empty when there is none. It costs some thirty times a parse."""
    from readability import Document
    from readability.readability import Unparseable

    try:
        summary = Document(html).summary(html_partial=True)
    except Unparseable:
        return ""
    return visible_text(LexborHTMLParser(summary)).text
