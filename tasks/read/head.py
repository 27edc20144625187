"""What an HTML page says about itself: title, language, and links to its other versions."""

from dataclasses import dataclass
from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

_MAX_TITLE_CHARS = 300
_TWIN_RELATIONS = ("canonical", "amphtml", "next")
_TWIN_LINKS = f"link:is({', '.join(f'[rel*={relation} i]' for relation in _TWIN_RELATIONS)})"


@dataclass(frozen=True, slots=True)
class Head:
    title: str = ""
    headlines: tuple[str, ...] = ()  # the first few <h1>
    language: str | None = None  # as declared
    canonical: str | None = None
    twin_links: tuple[str, ...] = ()


def read_head(tree: LexborHTMLParser, url: str) -> Head:
    """Reads the title, language and links. It looks in the body too, where one stray tag can move them."""
    nodes: dict[str | None, list[LexborNode]] = {"title": [], "h1": [], "base": [], "link": []}
    for node in tree.css(f"title, h1, base, {_TWIN_LINKS}"):
        nodes[node.tag].append(node)
    titles = [_line(node) for node in nodes["title"][:1] if node.parent is None or node.parent.tag != "svg"]
    headlines = tuple(filter(None, map(_line, nodes["h1"][:4])))
    base = next((_absolute(url, node) for node in nodes["base"]), None) or url
    links: dict[str, str] = {}
    # An <a rel="next"> mostly leads to the next post, so only <link> names a twin.
    for node in nodes["link"]:
        for relation in (node.attrs.get("rel") or "").lower().split():
            if relation in _TWIN_RELATIONS and (link := _absolute(base, node)):
                links.setdefault(relation, link)
    twins = dict.fromkeys(links[relation] for relation in _TWIN_RELATIONS if relation in links)
    twins.pop(url.partition("#")[0], None)
    root = tree.root.attributes if tree.root else {}
    return Head(
        title=next(filter(None, (*titles, *headlines)), ""),
        headlines=headlines,
        language=root.get("lang") or root.get("xml:lang"),
        canonical=links.get("canonical"),
        twin_links=tuple(twins),
    )


def _line(node: LexborNode) -> str:
    return " ".join(node.text().split())[:_MAX_TITLE_CHARS]


def _absolute(base: str, node: LexborNode) -> str | None:
    href = (node.attrs.get("href") or "").strip()
    try:
        link = urldefrag(urljoin(base, href)).url
    except ValueError:
        return None
    return link if href and link.startswith(("http://", "https://")) else None
