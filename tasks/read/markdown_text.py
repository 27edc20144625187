"""The text of a markdown document, as it is rendered."""

import re

from citewatch.schemas.pages import VisibleText
from citewatch.tasks.read.html_text import visible_text
from citewatch.tasks.read.parsing import parse_html

# CommonMark has no footnotes, and would take a note of one word for the target of a link.
_NOTE_DEFINITION = re.compile(r"^\[\^([\w-]+)\]:", re.MULTILINE)
_NAMED_NOTE_MARKER = re.compile(r"\[\^[^\W\d][\w-]*\]")
# Served as text, <T> and <your name> are there for all to read. Only the tags that authors use are markup.
_TAG_START = re.compile(
    r"<(?!/?(?:a|abbr|b|blockquote|br|center|code|dd|del|details|div|dl|dt|em|figcaption|figure|h[1-6]|hr|i|iframe|img"
    r"|ins|kbd|li|mark|ol|p|picture|pre|s|script|section|small|source|span|strong|style|sub|summary|sup|table|tbody|td"
    r"|template|th|thead|tr|u|ul|video)[\s/>]|!--)",
    re.IGNORECASE,
)


def markdown_text(source: str) -> VisibleText:
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    rendered = renderer.render(_NOTE_DEFINITION.sub(r"\n\1:", source))
    rendered = _NAMED_NOTE_MARKER.sub(r"<sup>\g<0></sup>", _TAG_START.sub("&lt;", rendered))
    return visible_text(parse_html(rendered))
