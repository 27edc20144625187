"""The styles that a page holds itself, in `<style>` elements and `style` attributes. Linked sheets are not fetched."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_BRACE = re.compile("([{}])")
_ALWAYS = re.compile(r"@(?:layer\b.*|media (?:only )?(?:screen|all))", re.IGNORECASE)
_STATE = re.compile(r":(?:hover|focus(?:-within|-visible)?|active|target|checked|popover-open)\b|\[open\]")
_NAME = re.compile(r"[.#]((?:[\w-]|\\.)+)")
_CLASS_OR_STATE = re.compile(r"[.#:\[]")
_NEGATED = re.compile(r":not\([^()]*\)")
_COMMA = re.compile(r",(?![^()]{0,200}\))")
_MOST_SELECTORS = 300  # each is a pass over the whole page


@dataclass(frozen=True, slots=True)
class Styled:
    """An element, and the declarations of one rule or attribute for it, in lower case and without spaces."""

    node: LexborNode
    declarations: str
    is_inline: bool = False
    always: bool = True  # not only under the pointer, on some screens, or the like
    is_by_tag: bool = False  # the rule names only tags, so a rule with a class outranks it


class Styles:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree

    @cached_property
    def sheet(self) -> str:
        return "".join(
            node.text() if node.attrs.get("media") in (None, "", "all", "screen") else f"@media other{{{node.text()}}}"
            for node in self._tree.tags("style")
        )

    def inline(self, wanted: re.Pattern[str], among: str = "[style]") -> Iterator[Styled]:
        """The elements whose `style` attribute has a wanted declaration."""
        return (styled for styled in map(inline_style, self._tree.css(among)) if wanted.search(styled.declarations))

    def is_in_use(self, selectors: str) -> bool:
        with suppress(SelectolaxError):
            return self._tree.css_matches(_COMMENT.sub("", selectors))
        return False

    def anywhere(self, wanted: re.Pattern[str]) -> list[Styled]:
        return [*self.inline(wanted), *self.in_sheets(wanted)]

    def in_sheets(self, wanted: re.Pattern[str]) -> Iterator[Styled]:
        """The elements to which a rule gives a wanted declaration, in any state into which a reader can put them."""
        selectors = [
            (selector.strip(), declarations, always)
            for group, declarations, always in self._rules
            if wanted.search(declarations)
            for selector in _COMMA.split(group)
            if self._names.issuperset(_NAME.findall(_NEGATED.sub("", selector.replace("\\", ""))))
        ]
        for selector, declarations, always in list(dict.fromkeys(selectors))[:_MOST_SELECTORS]:
            stateless = _STATE.sub(":is(*)", selector)
            is_by_tag = always and not _CLASS_OR_STATE.search(selector)
            with suppress(SelectolaxError):  # a browser too passes over a selector that it does not know
                for node in self._tree.css(stateless):
                    yield Styled(node, declarations, always=always and stateless == selector, is_by_tag=is_by_tag)

    @cached_property
    def _names(self) -> set[str]:
        nodes = self._tree.css("[class],[id]")
        return set(" ".join(f"{node.attrs.get('class') or ''} {node.id or ''}" for node in nodes).split())

    @cached_property
    def _rules(self) -> list[tuple[str, str, bool]]:
        """Each rule's selectors and declarations, and whether it holds on every screen."""
        rules = []
        openers: list[tuple[str, bool]] = []
        parts = _BRACE.split(_COMMENT.sub("", self.sheet))
        for text, brace in zip(parts[::2], parts[1::2], strict=False):
            if brace == "{":
                always = not openers or (openers[-1][1] and bool(_ALWAYS.fullmatch(openers[-1][0])))
                openers.append((text.rpartition(";")[2].strip(), always))
            elif openers:
                selectors, always = openers.pop()
                rules.append((selectors, _plain(text), always))
        return rules


def inline_style(node: LexborNode) -> Styled:
    return Styled(node, _plain(node.attrs.get("style") or ""), is_inline=True)


def _plain(declarations: str) -> str:
    """Declarations between semicolons, so that a pattern can tell `;color:` from `;background-color:`."""
    return f";{''.join(declarations.lower().split())};"
