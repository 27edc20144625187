"""Finds what is in a page's markup but is not its text: what is struck out, and what no reader can open."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citewatch.tasks.read.styles import Styled, Styles, inline_style

_STRUCK = re.compile(r";text-decoration(?:-line)?:[^;]*line-through")

# Each way to hide an element, and a declaration that undoes it.
_ZERO = r"0(?:\.0+)?[a-z%]*[;!]"
_HIDING = {
    r";display:none": r";display:(?!none)",
    r";(?:content-)?visibility:(?:hidden|collapse)": r";(?:content-)?visibility:(?:visible|auto)",
    rf";opacity:{_ZERO}": rf";opacity:(?!{_ZERO})|;animation",
    rf";font-size:{_ZERO}": rf";font-size:(?!{_ZERO})",
    r";(?:left|top|right|text-indent|margin-left):-(?:\d{4}|999)": r";(?:left|top|right|text-indent|margin-left):[^-]",
    rf"^(?=.*;overflow(?:-y)?:hidden)(?!.*;padding).*;(?:max-)?height:{_ZERO}": rf";(?:max-)?height:(?!{_ZERO})",
    r";clip:rect\((?:[01](?:px)?,?){4}\)|;clip-path:inset\((?:50|100)%\)|;transform:scale\(0\)": r";clip|;transform",
    r"^(?=.*;background(?:-color)?:([^;]+);).*;color:\1;": r";(?:color|background)",
}
_WAYS_TO_HIDE = [(re.compile(hides), re.compile(shows)) for hides, shows in _HIDING.items()]
HIDDEN = re.compile("|".join(_HIDING))
_SHOWN = re.compile("|".join(_HIDING.values()))

_WHITE_NAME = r"(?:white|#fff|#ffffff|rgb\(255,255,255\))"
_WHITE = re.compile(rf";color:(?:{_WHITE_NAME}|transparent)[;!]")
_BACKGROUND = re.compile(rf"background(?!(?:-color)?:\s?{_WHITE_NAME}\s?[;}}])|@import|color-scheme")
_BACKDROPS = "link[rel~=stylesheet],script[src],[bgcolor],[background],img,video,svg"

_NO_NAME = frozenset({"style", "hidden"})
_CODE_TYPE = re.compile(r"^$|script|module", re.IGNORECASE)
# Plain words, because a regular expression takes longer over a large script than all the rest of the reading.
_SHOWING_WORDS = "hidden display style class toggle show slide fade removeattr .src import"
_FOLD_NAME = re.compile(
    r"(?<![a-z])tabs?(?![a-z])|pane|accordion|collaps|expand|toggle|fold|spoiler|more|faq|answer|slide|carousel|modal"
    r"|dialog|pop(?:up|over)|dropdown|menu|tooltip|transcript|until-found|sr-only|screen-?reader|visually-?hidden|a11y",
    re.IGNORECASE,
)
_FOLD_LEVELS = 3
_CONTROLS = "button,summary,label,select,[onclick],[aria-expanded],[role=button],a[href^='#'],a[href^=javascript]"
_CONTROL_CHARS = 80
_REFERRERS = "[aria-controls],[aria-describedby],[popovertarget],[commandfor],[data-target],[data-bs-target]"


def struck_out(styles: Styles, source: str) -> list[LexborNode]:
    """The elements that a style strikes out."""
    if "line-through" not in source:
        return []
    # Few of the classes that a large sheet strikes out are in use, and parsing the sheet costs more than the page.
    found = [*styles.inline(_STRUCK, "[style*=line-through]")]
    if any(map(styles.is_in_use, _selectors_before(styles.sheet, "line-through"))):
        found += styles.in_sheets(_STRUCK)
    return [styled.node for styled in found if styled.always]


def _selectors_before(sheet: str, word: str) -> Iterator[str]:
    for before in sheet.split(word)[:-1]:
        yield before.rpartition("{")[0].rpartition("}")[2].rpartition("{")[2]


def never_shown(tree: LexborHTMLParser, styles: Styles) -> Iterator[LexborNode]:
    """The hidden elements that nothing on the page can show. In doubt an element can be shown."""
    page = _Openers(tree, styles)
    if page.is_scripted:  # a script can reach whatever has a name, so most pages' sheets need not be read
        nameless = [node for node in tree.css("[hidden],[style]") if node.attributes.keys() <= _NO_NAME]
        hidden = [styled for styled in map(inline_style, nameless) if _is_hiding(styled.declarations)]
        by_markup = [node for node in nameless if "hidden" in node.attrs]
    else:
        hidden = [styled for styled in styles.anywhere(HIDDEN) if styled.always] + _white_on_white(tree, styles)
        by_markup = tree.css("[hidden],dialog:not([open])")
    hidden += [Styled(node, ";display:none;") for node in by_markup]
    return (styled.node for styled in hidden if not page.can_show(styled))


@lru_cache(maxsize=4096)
def _is_hiding(declarations: str) -> bool:
    return HIDDEN.search(declarations) is not None


def _white_on_white(tree: LexborHTMLParser, styles: Styles) -> list[Styled]:
    """White text on a page that has nothing to put behind it."""
    if tree.css_matches(_BACKDROPS) or _BACKGROUND.search(styles.sheet) or any(styles.inline(_BACKGROUND)):
        return []
    white = styles.anywhere(_WHITE)
    return [styled for styled in white if styled.always and not any(styled.node.iter())]


def _may_show_something(code: str) -> bool:
    lowered = code.lower()
    return any(word in lowered for word in _SHOWING_WORDS.split())


class _Openers:
    """All that a page has for showing what it hides: scripts, controls, and rules for other states."""

    def __init__(self, tree: LexborHTMLParser, styles: Styles) -> None:
        self._tree, self._styles = tree, styles

    def can_show(self, hidden: Styled) -> bool:
        node = hidden.node
        if self.is_scripted and _may_be_uncovered(node):
            return True
        if not node.text().strip() or node.tag in ("html", "body") or node.css_first("math") is not None:
            return True
        if ";font-size:0" in hidden.declarations and any(node.iter()):  # its children set their own size
            return True
        return _is_named_a_fold(node) or _has_a_control(node) or node.id in self._referred_to or self._is_undone(hidden)

    @cached_property
    def is_scripted(self) -> bool:
        return self._tree.css_first("script[src],[onclick]") is not None or any(
            _CODE_TYPE.search(script.attrs.get("type") or "") and _may_show_something(script.text())
            for script in self._tree.tags("script")
        )

    @cached_property
    def _referred_to(self) -> set[str]:
        values = (value or "" for node in self._tree.css(_REFERRERS) for value in node.attributes.values())
        return set(" ".join(values).replace("#", " ").split())

    @cached_property
    def _shown(self) -> dict[int, list[Styled]]:
        shown: dict[int, list[Styled]] = {}
        for styled in self._styles.anywhere(_SHOWN):
            shown.setdefault(styled.node.mem_id, []).append(styled)
        return shown

    def _is_undone(self, hidden: Styled) -> bool:
        if hidden.is_inline and (self.is_scripted or "!important" not in self._styles.sheet):
            return False
        others = [
            other.declarations
            for other in self._shown.get(hidden.node.mem_id, ())
            if (other.declarations != hidden.declarations or ";animation" in other.declarations)
            and ("!important" in other.declarations or not (hidden.is_inline or other.is_by_tag))
        ]
        undoings = [shows for hides, shows in _WAYS_TO_HIDE if hides.search(hidden.declarations)]
        return bool(undoings) and all(any(map(shows.search, others)) for shows in undoings)


def _may_be_uncovered(node: LexborNode) -> bool:
    """Whether it is the article, holds what a script can name, or is one of a run of hidden paragraphs."""
    beside = filter(None, _neighbours(node))
    return node.css_first("h1,main,article,[id]") is not None or any(
        other.tag == node.tag and other.attributes == node.attributes for other in beside
    )


def _is_named_a_fold(node: LexborNode | None) -> bool:
    for _ in range(_FOLD_LEVELS):
        if node is None or node.tag == "body":
            break
        if _FOLD_NAME.search(" ".join(f"{name} {value}" for name, value in node.attributes.items() if name != "style")):
            return True
        node = node.parent
    return False


def _has_a_control(node: LexborNode) -> bool:
    return any(
        len(other.text().strip()) <= _CONTROL_CHARS and other.css_matches(_CONTROLS)
        for other in filter(None, _neighbours(node))
    )


def _neighbours(node: LexborNode) -> tuple[LexborNode | None, LexborNode | None]:
    before, after = node.prev, node.next
    while before is not None and not before.is_element_node:
        before = before.prev
    while after is not None and not after.is_element_node:
        after = after.next
    return before, after
