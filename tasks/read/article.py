"""The article of a page, without its menus and surroundings."""

import re

from citewatch.tasks.read.html_text import visible_text
from citewatch.tasks.read.nesting import limit_nesting
from citewatch.tasks.read.parsing import parse_html

# lxml refuses these characters, and readability is slow on indentation.
_NEEDLESS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|\n[ \t\n]*")


def article_text(html: str) -> str:
    """The main article, one block a line; empty when there is none. It costs some thirty times a parse."""
    from readability import Document
    from readability.readability import Unparseable

    # readability's parser is not a browser's: it gets markup that the standard's parser has mended, less the scripts.
    tree = parse_html(limit_nesting(html))
    tree.strip_tags(["script", "style", "template", "svg", "source", "link", "meta"])
    if tree.body is None or not tree.body.text().strip():
        return ""
    for link in tree.css("a[href]"):  # it would clean each address, and only counts the links
        del link.attrs["href"]
    try:
        summary = Document(_NEEDLESS.sub(" ", tree.html or "")).summary(html_partial=True)
    except Unparseable:
        return ""
    return visible_text(parse_html(summary)).text
