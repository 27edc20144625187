"""The text that a browser shows of an HTML page."""

from selectolax.lexbor import LexborHTMLParser

from citewatch.schemas.pages import VisibleText

_BLOCKS = "p,div,li,br,td,th,tr,h1,h2,h3,h4,h5,h6,section,article,header,footer,nav,aside,blockquote,pre,dd,dt,figcaption"


def visible_text(tree: LexborHTMLParser) -> VisibleText:
    if tree.body is None:
        return VisibleText()
    tree.body.strip_tags(["script", "style", "template", "iframe", "rt", "rp"])
    for block in tree.body.css(_BLOCKS):
        block.insert_before("\u2029")
        block.insert_after("\u2029")
    lines = (" ".join(line.split()) for line in tree.body.text().split("\u2029"))
    return VisibleText("\n".join(filter(None, lines)))
