"""What a page's markup says about its parts. Only a page in doubt needs this, and it costs a parse of its own."""

from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citewatch.tasks.read.html_text import visible_text
from citewatch.tasks.read.language import weighted_chars
from citewatch.tasks.read.parsing import parse_html

_HIDDEN = (
    '[hidden], [style*="display:none" i], [style*="display: none" i], dialog:not([open]), .hidden, .hide, .d-none, '
    ".is-hidden, .modal, [class*=-modal], [class*=popup]"
)
_SURROUNDINGS = (
    "nav, aside, footer, select, button, label, textarea, [role=navigation], [role=contentinfo], [role=dialog], "
    '#footer, .footer, #sidebar, [id*=cookie i], [class*="cookie-" i], [id*=consent i], [id^=onetrust]'
)
_CORE = "h1, main, article, [role=main]"


@dataclass(frozen=True, slots=True)
class Layout:
    """The page's own part: what is shown, less menus, footers, form controls and banners."""

    own_text: str
    own_html: str = ""
    link_chars: int = 0
    asks_for_password: bool = False


def shown_text(html: str) -> str:
    """The text less what stays hidden until a script shows it."""
    return visible_text(_parse_without(html, _HIDDEN)).text


def read_layout(html: str) -> Layout:
    tree = _parse_without(html, f"{_HIDDEN}, {_SURROUNDINGS}")
    link_chars = sum(weighted_chars(" ".join(link.text().split())) + 1 for link in tree.css("a[href]"))
    asks_for_password = tree.css_matches("input[type=password i]:not(header *)")
    own_html = tree.html or ""
    return Layout(visible_text(tree).text, own_html, link_chars, asks_for_password)


def _parse_without(html: str, selector: str) -> LexborHTMLParser:
    """Spares whatever holds the page's core: a tag left open, or a class on a wrapper, can take in everything."""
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
