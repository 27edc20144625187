"""The text of a markdown document, as it is rendered."""

from selectolax.lexbor import LexborHTMLParser

from citewatch.schemas.pages import VisibleText
from citewatch.tasks.read.html_text import visible_text


def markdown_text(source: str) -> VisibleText:
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return visible_text(LexborHTMLParser(renderer.render(source)))
