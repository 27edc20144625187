"""Separates a page's own part, and its article, from menus, footers and banners."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citewatch.tasks.read.html_text import limit_nesting, parse_html, visible_text
from citewatch.tasks.read.language import weighted_chars

# lxml refuses these characters, and readability is slow on indentation.
_NEEDLESS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|\n[ \t\n]*")

_HIDDEN = (
    '[hidden], [style*="display:none" i], [style*="display: none" i], dialog:not([open]), .hidden, .hide, .d-none, '
    ".is-hidden, .modal, [class*=-modal], [class*=popup]"
)
_SURROUNDINGS = (
    "nav, aside, footer, select, button, label, textarea, [role=navigation], [role=contentinfo], [role=dialog], "
    '#footer, .footer, #sidebar, [id*=cookie i], [class*="cookie-" i], [id*=consent i], [id^=onetrust]'
)
_OWN_PASSWORD = "input[type=password i]:not(header *, [role=banner] *, .dropdown *, .dropdown-menu *, .topbar *)"
_CORE = "h1, main, article, [role=main]"


def article_text(html: str) -> str:
    """The article that readability finds, one block a line, or "". It takes some 30 times as long as a parse."""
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


@dataclass(frozen=True, slots=True)
class OwnPart:
    """The page's own part: what is shown, less menus, footers, form controls and banners."""

    text: str
    link_chars: int = 0
    asks_for_password: bool = False


def shown_text(html: str) -> str:
    """The text less what stays hidden until a script shows it."""
    return visible_text(_parse_without(html, _HIDDEN)).text


def own_part_of(html: str) -> OwnPart:
    tree = _parse_without(html, f"{_HIDDEN}, {_SURROUNDINGS}")
    link_chars = sum(weighted_chars(" ".join(link.text().split())) + 1 for link in tree.css("a[href]"))
    asks_for_password = tree.css_matches(_OWN_PASSWORD)
    return OwnPart(visible_text(tree).text, link_chars, asks_for_password)


def own_markup(html: str) -> str:
    """The markup of the page's own part."""
    return _parse_without(html, f"{_HIDDEN}, {_SURROUNDINGS}").html or ""


def _parse_without(html: str, selector: str) -> LexborHTMLParser:
    """Parses and drops the matching elements, except any around the main content, such as an unclosed <nav>."""
    tree = parse_html(html)
    tree.strip_tags(["script", "style", "svg"])
    spared = {node.mem_id for node in (tree.root, tree.body) if node}
    for core in tree.css(_CORE):
        ancestor: LexborNode | None = core
        while ancestor is not None and ancestor.mem_id not in spared:
            spared.add(ancestor.mem_id)
            ancestor = ancestor.parent
    for node in tree.css(selector):
        if node.mem_id not in spared:
            node.decompose(recursive=False)
    return tree
