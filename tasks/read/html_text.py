"""The text that a browser shows of an HTML page with scripts off, or of rendered markdown."""

import re
from collections import Counter
from functools import lru_cache
from itertools import repeat

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from citewatch.schemas.pages import VisibleText
from citewatch.tasks.read.marked_text import (
    INSERT_END,
    INSERT_START,
    LINE_BREAK,
    NOTE_MARKER,
    NOTHING,
    SEAM,
    marked_superscript,
    to_visible_text,
)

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
_INSERTS = _tag_ids("aside button del figcaption figure nav noscript rt")
_SUPERSCRIPT, _MATH, _TEMPLATE = _tag_ids("sup"), _tag_ids("math"), _tag_ids("template")
_OF_INTEREST = _NEVER_SHOWN | _BLOCKS | _LINE_STARTS | _INSERTS | _SUPERSCRIPT | _MATH

# A reader may unfold hidden text, so it is on the page; but a quote may pass over it.
_MAYBE_INSERTS = (
    "[hidden],[aria-hidden=true],[style*=none],[role=doc-noteref],[role=tooltip],span[class],i[class],a[href^='#']"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_INSERT_CLASS = re.compile(
    r"sr-only|screen-?reader|visually-?hidden|(?<![\w-])hid(?:den|e)(?![\w-])|tooltip-?(?:text|content)"
    r"|(?:foot|side|margin)-?note|noteref|material-(?:icons|symbols)",
    re.IGNORECASE,
)

# NOTHING parts the text nodes: the parser lets no NUL into one.
_SEAM_IN_WORD = re.compile(r"\0(?<=\w\0)(?=\w)(?:(?<!\d\0)|(?!\d))")
_MOST_SHADOW_DEPTH = 8


def visible_text(tree: LexborHTMLParser) -> VisibleText:
    """The text that a browser shows. It changes the tree: scripts and the like go, and marks are added."""
    body = tree.body
    if body is None:
        return VisibleText()
    _mark_elements(body, _MOST_SHADOW_DEPTH)
    for node in body.css(_MAYBE_INSERTS):
        if _is_insert(node):
            _mark_insert(node)
    return to_visible_text(_SEAM_IN_WORD.sub(SEAM, _without_indentation(body.text(separator=NOTHING))))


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
    marked = marked_superscript(raised, _text_before(node))
    if is_link or marked.startswith(INSERT_START):
        _mark_insert(node)
    elif marked != raised:
        node.inner_html = marked


def _is_insert(node: LexborNode) -> bool:
    attributes = node.attributes
    if len(attributes) == 1 and "class" in attributes:
        return _is_insert_class(attributes["class"] or "")
    if "hidden" in attributes or attributes.get("aria-hidden") == "true":
        return True
    if attributes.get("role") in ("doc-noteref", "tooltip"):
        return True
    if _HIDING_STYLE.search(attributes.get("style") or "") or _is_insert_class(attributes.get("class") or ""):
        return True
    # A bare number that links within the page is a note only if it clings to a word: not so in "see section 3".
    return "href" in attributes and bool(NOTE_MARKER.fullmatch(node.text())) and _text_before(node)[-1:].strip() != ""


@lru_cache(maxsize=4096)
def _is_insert_class(classes: str) -> bool:
    return _INSERT_CLASS.search(classes) is not None


def _text_before(node: LexborNode) -> str:
    while node.prev is None and node.parent is not None:
        node = node.parent
    return node.prev.text()[-8:] if node.prev is not None else ""


def markdown_text(source: str) -> VisibleText:
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    rendered = renderer.render(_NOTE_DEFINITION.sub(r"\n\1:", source))
    rendered = _NAMED_NOTE_MARKER.sub(r"<sup>\g<0></sup>", _TAG_START.sub("&lt;", rendered))
    return visible_text(parse_html(rendered))
