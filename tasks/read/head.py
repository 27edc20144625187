"""What an HTML page says about itself: title, language, and links to its other versions and its other parts."""

import re
from collections import defaultdict
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citewatch.schemas.pages import Rest
from citewatch.tasks.read.links import absolute, find_frame, next_page

_MAX_TITLE_CHARS = 300
_MAX_DESCRIPTION_CHARS = 2000
_DESCRIPTIONS = ("description", "og:description", "twitter:description")
_TWIN_RELATIONS = ("canonical", "amphtml", "next")
_TWIN_LINKS = f"link:is({', '.join(f'[rel*={relation} i]' for relation in _TWIN_RELATIONS)})"
_ELEMENTS = f"title, h1, base, iframe, {_TWIN_LINKS}, meta:is([name$=description i], [property$=description i])"
_NAME = re.compile(r"(?!page\b)[\w%-]{2,}[^\W_](?<![_-]\d)(?<![_-]\d\d)", re.ASCII)


@dataclass(frozen=True, slots=True)
class Head:
    title: str = ""
    headlines: tuple[str, ...] = ()  # the first few <h1>
    language: str | None = None  # as declared
    canonical: str | None = None
    twin_links: tuple[str, ...] = ()
    base: str = ""  # the address that its links are relative to
    inline_frame: Rest | None = None  # the <iframe> that could hold a document
    next_page: str | None = None
    description: str = ""  # a line for each that the page gives


def read_head(tree: LexborHTMLParser, url: str) -> Head:
    """Reads the title, language and links. It looks in the body too, where one stray tag can move them."""
    nodes: defaultdict[str | None, list[LexborNode]] = defaultdict(list)
    for node in tree.css(f"{_ELEMENTS}, {_pager_links(url)}"):
        nodes[node.tag].append(node)
    titles = [line_of(node) for node in nodes["title"][:1] if node.parent is None or node.parent.tag != "svg"]
    headlines = tuple(filter(None, map(line_of, nodes["h1"][:4])))
    base = next((absolute(url, node.attrs.get("href")) for node in nodes["base"]), None) or url
    links: dict[str, str] = {}
    # An <a rel="next"> mostly leads to the next post, so only <link> names a twin.
    for node in nodes["link"]:
        for relation in (node.attrs.get("rel") or "").lower().split():
            if relation in _TWIN_RELATIONS and (link := absolute(base, node.attrs.get("href"))):
                links.setdefault(relation, link)
    twins = dict.fromkeys(links[relation] for relation in _TWIN_RELATIONS if relation in links)
    twins.pop(url.partition("#")[0], None)
    metas = {_meta_name(node): node.attrs.get("content") or "" for node in nodes["meta"]}
    descriptions = (" ".join(metas.get(name, "").split())[:_MAX_DESCRIPTION_CHARS] for name in _DESCRIPTIONS)
    root = tree.root.attributes if tree.root else {}
    return Head(
        title=next(filter(None, (*titles, *headlines)), ""),
        headlines=headlines,
        language=root.get("lang") or root.get("xml:lang"),
        canonical=links.get("canonical"),
        twin_links=tuple(twins),
        base=base,
        inline_frame=find_frame(nodes["iframe"], base),
        description="\n".join(filter(None, dict.fromkeys(descriptions))),
        next_page=next_page((*nodes["link"], *nodes["a"]), url, base),
    )


def _pager_links(url: str) -> str:
    """A selector of the few links that could lead to another page of this address: most repeat its last name."""
    segments = url.partition("#")[0].partition("?")[0].split("/")[3:]
    name = next((found[0] for part in reversed(segments) if (found := _NAME.match(part))), "?")
    return f"a:is([rel~=next i], [href^='?'], [href*='{name}'])"


def line_of(node: LexborNode) -> str:
    """The text of a title or heading, in one line."""
    return " ".join(node.text().split())[:_MAX_TITLE_CHARS]


def _meta_name(node: LexborNode) -> str:
    return (node.attrs.get("name") or node.attrs.get("property") or "").lower()
