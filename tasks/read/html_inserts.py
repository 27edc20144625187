"""Finds the elements that interrupt a page's prose, by their names, their styles and their place in the page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citewatch.tasks.read.marked_text import CLOCK, NOTE_MARKER, counting_up
from citewatch.tasks.read.styles import Styles
from citewatch.tasks.read.unseen import HIDDEN

_DECLARED = (
    "[hidden],[aria-hidden=true],div[data-nosnippet],dialog,[popover],table[align=left],table[align=right],"
    "[role=note],[role=tooltip],[role=complementary],[role=navigation],[role=figure],"
    "[role=doc-noteref],[role=doc-pullquote],[role=doc-pagebreak],[role=doc-footnote],p svg"
)
_INSERT_NAME = re.compile(
    r"sr-only|screen-?reader|visually-?hidden|(?<![\w-])(?:hidden|hide|d-none)(?![\w-])|tooltip-?(?:text|content)"
    r"|(?:foot|side|margin|end)[-_]?note|marginal|noteref|material-(?:icons|symbols)|edit-?section|header-?link"
    r"|line-?n(?:o|um)|(?:page|para|verse)[-_]?n(?:o|um)|time-?code"
    r"|hidden-?visually|off-?screen|assistive|(?:glossary|term)[-_]*(?:pop|tip|def)|rand-?n(?:ummer|r|otiz)|fu(?:ss|ß)note",
    re.IGNORECASE,
)
# On a link or a span, these may name words of the sentence itself.
_BOX_NAME = re.compile(
    r"pull-?(?:quote|out|left|right)|advert|sponsor|newsletter|related|read-?(?:also|more|next)|(?:call|break)-?out"
    r"|(?:info|fact)-?box|sidebar|caption|gutter(?![\w-])|time-?stamp|(?:align|float)-?(?:left|right)"
    r"|bildunterschrift|l[ée]gende|didascalia|kasten|encadr[ée]|(?<![a-z])(?:ads?|promo|share|teaser|toc|cta)(?![a-z])",
    re.IGNORECASE,
)
_INLINE_TAGS = frozenset({"a", "span", "b", "strong", "i", "em", "u", "mark", "time", "cite", "small", "code", "abbr"})
_OUT_OF_THE_LINE = re.compile(
    r";(?:float:(?:left|right|inline)|position:(?:absolute|fixed)|(?:-\w+-)?user-select:none)|" + HIDDEN.pattern
)
_SPEAKER = "[class*=speaker i]"

_MOST_BOX_CHARS = 1000
_MOST_BOXES_IN_A_ROW = 3
_BOX_TAGS = ("div", "section", "form", "center")
_LEAST_PULLED_CHARS = 20
_LEAST_LINKED_CHARS = 12
_LEAD_IN = re.compile(r"[^\w]*(?:[^.!?:：]{1,30}[:：>»→►|–—]\W*)?")  # "Read also: "
_BRACKETED_LINKS = re.compile(r"\[[\s,;|–-]*(?:[\x01\x02][\s,;|–-]*)+\]|[(（]\s*(?:\x02[\s,;–-]*)+[)）]")
_LINK, _LINK_IN_PAGE = "\1", "\2"
_MOST_REFERENCE_CHARS = 60
_COUNTER = re.compile(rf"[\[(¶§]?\s?(?:(\d{{1,5}})|({CLOCK}))[\]).:]?")


def inserts_of(tree: LexborHTMLParser, styles: Styles) -> list[LexborNode]:
    """The elements that a quote may leave out. It costs several times as much as the page's text."""
    if tree.body is None:
        return []
    body = tree.body
    styled = styles.anywhere(_OUT_OF_THE_LINE)
    found = [
        *body.css(_DECLARED),
        *(node for node in body.css("[class]") if _is_insert_name(*_kind(node))),
        *(each.node for each in styled if not _is_a_drop_capital(each.node)),
        *(node for find in _BY_STRUCTURE for node in find(body)),
    ]
    return list({node.mem_id: node for node in found if node.tag not in ("html", "head", "body")}.values())


def text_before(node: LexborNode) -> str:
    while node.prev is None and node.parent is not None:
        node = node.parent
    return node.prev.text()[-8:] if node.prev is not None else ""


@lru_cache(maxsize=4096)
def _is_insert_name(tag: str | None, classes: str) -> bool:
    return bool(_INSERT_NAME.search(classes) or (tag not in _INLINE_TAGS and _BOX_NAME.search(classes)))


def _words(node: LexborNode) -> str:
    return " ".join(node.text().split())


def _kind(node: LexborNode) -> tuple[str | None, str]:
    return node.tag, node.attrs.get("class") or ""


def _is_a_drop_capital(node: LexborNode) -> bool:
    return node.tag == "span" and len(letters := _words(node).strip("\"'“‘«")) == 1 and letters.isalpha()


def _boxes(body: LexborNode) -> Iterator[LexborNode]:
    """Short blocks of a kind of their own between an article's paragraphs."""
    wrappers = [parent for paragraph in body.css("p") if (parent := paragraph.parent) is not None]
    parents = {node.mem_id: node for wrapper in wrappers for node in (wrapper, wrapper.parent) if node is not None}
    for parent in parents.values():
        children = [child for child in parent.iter() if child.is_element_node and child.tag != "script"]
        kinds = [("p", "") if child.tag == "p" else _kind(child) for child in children]
        counts = Counter(kinds)
        prose = ("p", "") if counts["p", ""] > 1 else max(counts, key=counts.__getitem__, default=None)
        places = [n for n, kind in enumerate(kinds) if kind == prose]
        for before, after in pairwise(places):
            for n in range(before + 1, after) if after - before <= _MOST_BOXES_IN_A_ROW + 1 else ():
                # Kinds that take turns, like questions and answers, are all prose.
                is_rare = counts[kinds[n]] * (2 if prose == ("p", "") else 3) <= len(places)
                box = children[n]
                if is_rare and _is_set_apart(box) and len(_words(box)) <= _MOST_BOX_CHARS:
                    yield box


def _is_set_apart(block: LexborNode) -> bool:
    """Whether it is a fold, a site's own element, or a container with a name or a picture."""
    if block.tag == "details" or "-" in (block.tag or ""):
        return True
    return block.tag in _BOX_TAGS and (bool(block.attributes) or block.css_first("img") is not None)


def _pull_quotes(body: LexborNode) -> Iterator[LexborNode]:
    """Quotations that only repeat words of the page."""
    quotations = body.css("blockquote")
    page = _words(body).casefold() if quotations else ""
    for node in quotations[:100]:
        words = _words(node.css_first("p") or node).casefold().strip("\"'“”„‘’«».… ")
        if len(words) >= _LEAST_PULLED_CHARS and page.count(words) > 1:
            yield node


def _pointers(body: LexborNode) -> Iterator[LexborNode]:
    """Blocks that are only links to other pages, with at most a lead-in or a heading."""
    for block in body.css(":is(p,ul,ol,h2,h3,h4,h5,blockquote):has(a[href]), div:has(> a[href])"):
        text = _words(block)
        if len(text) > _MOST_BOX_CHARS:
            continue
        rest = text
        for link in block.css("a[href]:not([href^='#'])"):
            rest = rest.replace(_words(link), "", 1)
        if len(text) - len(rest) >= _LEAST_LINKED_CHARS and _LEAD_IN.fullmatch(rest):
            yield block


def _references(body: LexborNode) -> Iterator[LexborNode]:
    """Links that fill a pair of brackets, as in "[edit]" and "(12, 13)", and numbers that cling to a word."""
    links: dict[int, str] = {}
    parents: dict[int, LexborNode] = {}
    for link in body.css("a[href]"):
        text, href = _words(link), link.attrs.get("href") or ""
        if not 0 < len(text) <= _MOST_REFERENCE_CHARS:
            continue
        while link.parent is not None and link.parent.tag in ("span", "cite", "em", "i", "small"):
            if _words(link.parent) != text:
                break
            link = link.parent
        # A bare number that links within the page is a note only if it clings to a word: not so in "see section 3".
        is_note = NOTE_MARKER.fullmatch(text) and (text[0] in "[(" or text_before(link)[-1:].strip())
        if "#" in href and is_note:
            yield link
        elif link.parent is not None:
            links[link.mem_id] = _LINK_IN_PAGE if "#" in href else _LINK
            parents[link.parent.mem_id] = link.parent
    for parent in parents.values():
        children = list(parent.iter(include_text=True))
        parts = [
            links.get(child.mem_id) or child.text().replace(_LINK, "").replace(_LINK_IN_PAGE, "") for child in children
        ]
        line = "".join(parts)
        in_brackets = {at for found in _BRACKETED_LINKS.finditer(line) for at in range(*found.span())}
        at = 0
        for child, part in zip(children, parts, strict=True) if in_brackets else ():
            if at in in_brackets and child.mem_id in links:
                yield child
            at += len(part)


def _counters(body: LexborNode) -> Iterator[LexborNode]:
    """Elements of one kind that count up: the numbers of lines, verses and paragraphs, and a transcript's times."""
    series: dict[object, list[tuple[LexborNode, str]]] = defaultdict(list)
    for node in body.css(":is(span,a,b,strong,small,time,div,td[class]:first-child):not(:has(*))"):
        if found := _COUNTER.fullmatch(node.text().strip()):
            before = text_before(node).rstrip(" ")
            is_first = node.prev is None and node.parent is not None and node.parent.tag not in _INLINE_TAGS
            opens = is_first or node.tag in ("div", "td") or not before or not before[-1].isalnum()
            if opens or (found[2] and _kind(node)[1]):
                series[_kind(node), bool(found[1])].append((node, found[1] or found[2]))
    for members in series.values():
        yield from (members[n][0] for n in counting_up([label for _, label in members]))


def _repeated_speakers(body: LexborNode) -> Iterator[LexborNode]:
    """The labels of a speaker who goes on. Without any other label, one's words would be put in another's mouth."""
    last: dict[object, str] = {}
    for node in body.css(_SPEAKER):
        name = _words(node)
        if last.get(_kind(node)) == name:
            yield node
        last[_kind(node)] = name


_BY_STRUCTURE = (_boxes, _pull_quotes, _pointers, _references, _counters, _repeated_speakers)
