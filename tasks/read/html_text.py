"""The text that a browser shows of an HTML page with scripts off, or of rendered markdown."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from html import escape
from itertools import pairwise, repeat

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from citewatch.schemas.pages import VisibleText
from citewatch.tasks.read.addresses import show_addresses
from citewatch.tasks.read.html_inserts import inserts_of, text_before
from citewatch.tasks.read.marked_text import (
    CURRENCY_SIGNS,
    INSERT_END,
    INSERT_START,
    LINE_BREAK,
    NOTHING,
    SEAM,
    as_insert,
    marked_superscript,
    to_visible_text,
)
from citewatch.tasks.read.styles import Styles
from citewatch.tasks.read.unseen import never_shown, struck_out

_FEW_TAGS = 10_000  # so few cannot nest deeply enough to matter
_MAX_DEPTH = 256  # for each kind of element
_NESTING_BLOCKS = "div section article aside main nav header footer blockquote ul ol dl center fieldset details figure"
_NESTING_INLINES = "span font b i u em strong small big"
_STAND_IN = dict.fromkeys(_NESTING_BLOCKS.split(), "<br>") | dict.fromkeys(_NESTING_INLINES.split(), "")
_TAG = re.compile(
    rf"""<(/?)({"|".join(_STAND_IN)})(?=[\s>])(?:[^<>"']|"[^"<]*"|'[^'<]*')*+>""", re.IGNORECASE | re.ASCII
)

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


def parse_html(html: str | bytes) -> LexborHTMLParser:
    """Parses text or UTF-8 as a browser does, without the mutation events that would slow down inserting marks."""
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def limit_nesting(html: str) -> str:
    """Drops tags that nest too deeply and keeps their text. The parser takes time quadratic in the depth."""
    if len(html) <= _FEW_TAGS * len("<b>") or html.count("<") <= _FEW_TAGS:
        return html
    depths: Counter[str] = Counter()

    def within_limit(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        depth = depths[name] if tag[1] else depths[name] + 1
        depths[name] = max(depth - 1, 0) if tag[1] else depth
        return tag[0] if depth <= _MAX_DEPTH else _STAND_IN[name]

    return _TAG.sub(within_limit, html)


def _tag_ids(names: str) -> frozenset[int]:
    document = parse_html("")
    return frozenset(document.create_node(name).tag_id for name in names.split())


_NEVER_SHOWN = _tag_ids("script style template title iframe noembed noframes datalist rp video audio desc")
_BLOCKS = _tag_ids(
    "address article aside blockquote button caption center dd details dialog dir div dl dt fieldset figcaption figure"
    " footer form h1 h2 h3 h4 h5 h6 header hgroup legend li listing main menu nav ol optgroup p plaintext pre search"
    " section select summary table textarea ul xmp"
)
_LINE_STARTS = _tag_ids("br hr option td th")  # nothing but another of these, or a block's end, can follow their text
_INSERTS = _tag_ids("aside button figcaption figure nav noscript rt")
_STRUCK = _tag_ids("del s strike")
_SUPERSCRIPT, _SUBSCRIPT, _MATH = _tag_ids("sup"), _tag_ids("sub"), _tag_ids("math")
_TEMPLATE, _PICTURE = _tag_ids("template"), _tag_ids("img")
_OF_INTEREST = _NEVER_SHOWN | _BLOCKS | _LINE_STARTS | _INSERTS | _STRUCK | _SUPERSCRIPT | _SUBSCRIPT | _MATH | _PICTURE

_UNSEEN_START, _UNSEEN_END = "\ufdd4", "\ufdd5"
_UNSEEN_EDGE = re.compile(f"([{_UNSEEN_START}{_UNSEEN_END}])")
_PRICE = re.compile(rf"[A-Z]{{0,2}}[{CURRENCY_SIGNS}]\s?\d[\d.,]{{0,12}}|\d[\d.,]{{0,12}}\s?[{CURRENCY_SIGNS}]")

# NOTHING parts the text nodes: the parser lets no NUL into one.
_SEAM_IN_WORD = re.compile(r"\0(?<=\w\0)(?=\w)(?:(?<!\d\0)|(?!\d))")
_SEAM_IN_NUMBER = re.compile(r"\0(?<=\d\0)\d")
_RAISED_STYLE = re.compile(r";vertical-align:(?:super|top|text-top|\.?\d)|;top:-|;font-variant-position:super")
_RAISED_NAME = re.compile(r"sup|note|fn|ref|cit", re.IGNORECASE)
_MOST_SHADOW_DEPTH = 8
_MOST_EMOJI_CHARS = 12
# What stands before the second part of a formula, where its digits would otherwise run into those of the first.
_MATH_JOINERS = {"mfrac": "/", "msup": "^", "msub": "_", "msubsup": "_", "mroot": " ", "munderover": " ", "mtr": " "}


def page_text(tree: LexborHTMLParser, source: str) -> VisibleText:
    """The text of a whole page, with its styles applied. Like `visible_text` it changes the tree."""
    styles = Styles(tree)
    _mark_unseen([*struck_out(styles, source), *never_shown(tree, styles)])
    return replace(visible_text(tree, styles), second_readings=partial(_with_all_inserts, source))


def _with_all_inserts(source: str) -> list[VisibleText]:
    """The text with the inserts that only styles and structure show, e-mail addresses in clear, and old prices."""
    tree = parse_html(source)
    styles = Styles(tree)
    struck = {node.mem_id: node for node in (*struck_out(styles, source), *tree.css("del,s,strike"))}.values()
    old_prices = {node.mem_id: node for node in struck if _is_replaced_price(node)}
    hidden, inserts = list(never_shown(tree, styles)), inserts_of(tree, styles)
    show_addresses(tree, styles)
    _mark_unseen([*hidden, *(node for node in struck if node.mem_id not in old_prices)])
    for node in (*inserts, *old_prices.values()):
        _mark_insert(node)
    for node in old_prices.values():
        node.unwrap()
    return [visible_text(tree, styles)]


def _is_replaced_price(node: LexborNode) -> bool:
    after = node.next
    if after is not None and not after.text().strip():
        after = after.next
    return bool(_PRICE.fullmatch(node.text().strip()) and after and _PRICE.match(after.text().strip()))


def visible_text(tree: LexborHTMLParser, styles: Styles | None = None) -> VisibleText:
    """The text that the markup shows. It changes the tree: scripts and the like go, and marks are added."""
    body = tree.body
    if body is None:
        return VisibleText()
    _mark_elements(body, _MOST_SHADOW_DEPTH)
    marked = _without_indentation(body.text(separator=NOTHING))
    if styles and _SEAM_IN_NUMBER.search(marked) and (notes := _notes_after_numbers(body, styles)):
        for node in notes:
            _mark_insert(node)
        marked = _without_indentation(body.text(separator=NOTHING))
    return replace(to_visible_text(_SEAM_IN_WORD.sub(SEAM, _without_unseen(marked))), runs=marked)


def _mark_unseen(nodes: Iterable[LexborNode]) -> None:
    """Marks text to be dropped. The elements stay, for the rules about walls."""
    for node in nodes:
        node.insert_before(_UNSEEN_START)
        node.insert_after(_UNSEEN_END)


def _without_unseen(marked: str) -> str:
    if _UNSEEN_START not in marked:
        return marked
    kept, depth = [], 0
    for part in _UNSEEN_EDGE.split(marked):
        if part in (_UNSEEN_START, _UNSEEN_END):
            depth = depth + 1 if part == _UNSEEN_START else max(depth - 1, 0)
        elif not depth:
            kept.append(part)
    return "".join(kept)


def _notes_after_numbers(body: LexborNode, styles: Styles) -> list[LexborNode]:
    """The digits that follow a number and are set apart by other means than `<sup>`."""
    clinging = [
        node
        for node in body.css("a,span,small")
        if node.text()[:1].isdigit() and node.prev is not None and node.prev.text()[-1:].isdigit()
    ]
    styled = () if all(map(_is_named_a_note, clinging)) else styles.anywhere(_RAISED_STYLE)
    raised = {each.node.mem_id for each in styled}
    return [node for node in clinging if node.mem_id in raised or _is_named_a_note(node)]


def _is_named_a_note(node: LexborNode) -> bool:
    return node.css_matches("a,small") or bool(_RAISED_NAME.search(node.attrs.get("class") or ""))


def _without_indentation(marked: str) -> str:
    """Drops the whitespace between blocks, which is half of a usual page's characters."""
    line_break = LINE_BREAK.encode()
    blocks = map(bytes.strip, marked.encode().split(line_break), repeat(f" \t\n{NOTHING}".encode()))
    return line_break.join(filter(None, blocks)).decode()


def _mark_elements(root: LexborNode, shadow_depth: int) -> None:
    unseen = []
    for node in [node for node in root.traverse() if node.tag_id in _OF_INTEREST]:
        tag = node.tag_id
        if tag in _BLOCKS:
            node.insert_before(LINE_BREAK)
            node.insert_after(LINE_BREAK)
        elif tag in _LINE_STARTS:
            node.insert_before(LINE_BREAK)
        elif tag in _NEVER_SHOWN:
            if tag in _TEMPLATE and shadow_depth and "shadowrootmode" in node.attrs:
                _show_shadow_root(node, shadow_depth - 1)
            unseen.append(node)
        elif tag in _SUPERSCRIPT:
            _mark_superscript(node)
        elif tag in _MATH:
            unseen += node.css("annotation,annotation-xml")
            _mark_formula(node)
        elif tag in _PICTURE:
            _show_emoji(node)
        elif tag in _STRUCK:
            _mark_unseen([node])
        elif tag in _SUBSCRIPT and node.text()[:1].isdigit() and text_before(node)[-1:].isdigit():
            node.insert_before("_")
        if tag in _INSERTS:
            _mark_insert(node)
    for node in reversed(unseen):
        node.decompose()


def _show_shadow_root(template: LexborNode, shadow_depth: int) -> None:
    """Adds the text of a declarative shadow root, the one kind of template that shows without a script."""
    shadow = parse_html((template.html or "").partition(">")[2].removesuffix("</template>")).body
    if shadow is not None:
        _mark_elements(shadow, shadow_depth)
        template.insert_before(shadow.text())


def _mark_insert(node: LexborNode) -> None:
    if node.first_child is not None:
        node.insert_before(INSERT_START)
        node.insert_after(INSERT_END)


def _mark_superscript(node: LexborNode) -> None:
    raised = node.text()
    is_link = node.css_first("a") is not None or (node.parent is not None and node.parent.tag == "a")
    marked = marked_superscript(raised, text_before(node))
    if is_link or marked.startswith(INSERT_START):
        _mark_insert(node)
    elif marked != raised:
        node.inner_html = escape(marked)


def _mark_formula(math: LexborNode) -> None:
    """Keeps a formula's numbers apart, so that neither ½ nor 1² is 12."""
    for node in math.css(",".join(_MATH_JOINERS)):
        parts = [part for part in node.iter() if part.is_element_node]
        for n, (first, second) in enumerate(pairwise(parts)):
            if first.text().strip()[-1:].isdigit() and second.text().strip().lstrip("-−+")[:1].isdigit():
                space = second.prev
                if space is not None and space.is_text_node and not space.text().strip():
                    space.decompose()
                second.insert_before("^" if n and node.tag == "msubsup" else _MATH_JOINERS[node.tag or ""])
        if node.tag in ("mfrac", "mtr") and node.text()[:1].isdigit():
            node.insert_before(" ")
    for root in math.css("msqrt"):
        root.insert_before("√")
    # KaTeX follows a formula with a copy for the eye, whose digits only a style sheet sets apart.
    copy = math.parent.next if math.parent is not None else None
    if copy is not None and copy.is_element_node and copy.attrs.get("class") == "katex-html":
        _mark_unseen([copy])


def _show_emoji(picture: LexborNode) -> None:
    alt = picture.attrs.get("alt") or ""
    is_short = 0 < len(alt) <= _MOST_EMOJI_CHARS and " " not in alt
    if is_short and (unicodedata.category(alt[0]) == "So" or "\ufe0f" in alt or alt == "ℹ"):
        picture.insert_before(as_insert(alt))


def markdown_text(source: str) -> VisibleText:
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    rendered = renderer.render(_NOTE_DEFINITION.sub(r"\n\1:", source))
    rendered = _NAMED_NOTE_MARKER.sub(r"<sup>\g<0></sup>", _TAG_START.sub("&lt;", rendered))
    return page_text(parse_html(rendered), rendered)
