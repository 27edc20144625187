"""Writes out the e-mail addresses that a page disguises from harvesters but shows to readers."""

import re

from selectolax.lexbor import LexborHTMLParser

from citewatch.tasks.read.styles import Styles

_HEX = re.compile(r"(?:[0-9a-fA-F]{2}){2,}")
_BACKWARDS = re.compile(r"^(?=.*;direction:rtl).*;unicode-bidi:bidi-override")
_SPELT_SIGN = re.compile(r"(?<=\w) ?[\[({] ?(at|dot) ?[\])}] ?(?=\w)", re.IGNORECASE)


def show_addresses(tree: LexborHTMLParser, styles: Styles) -> None:
    """Undoes Cloudflare's code, letters stored backwards, and "[at]" and "[dot]". It changes only text nodes."""
    texts: dict[int, str] = {}
    for node in tree.css("[data-cfemail]"):
        if _HEX.fullmatch(code := node.attrs.get("data-cfemail") or "") and node.first_child is not None:
            key, *coded = bytes.fromhex(code)
            texts[node.first_child.mem_id] = bytes(byte ^ key for byte in coded).decode(errors="replace")
    backwards = [each.node for each in styles.anywhere(_BACKWARDS)]
    for node in (*backwards, *tree.css("bdo[dir=rtl]")):
        if node.first_child is not None and "@" in node.first_child.text():
            texts[node.first_child.mem_id] = node.first_child.text()[::-1]
    if tree.body is None or not (texts or _SPELT_SIGN.search(tree.body.text())):
        return
    for node in [node for node in tree.body.traverse(include_text=True) if node.is_text_node]:
        shown = texts.get(node.mem_id) or _SPELT_SIGN.sub(lambda sign: "@" if len(sign[1]) == 2 else ".", node.text())
        if shown != node.text():
            node.replace_with(shown)
