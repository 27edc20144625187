"""A page under examination. The costly facts are worked out only when a rule asks for them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citewatch.schemas.pages import VisibleText
from citewatch.schemas.replies import Reply
from citewatch.schemas.settings.read import ReadSettings
from citewatch.tasks.read.article import article_text
from citewatch.tasks.read.charsets import marked_encoding
from citewatch.tasks.read.head import Head
from citewatch.tasks.read.language import weighted_chars
from citewatch.tasks.read.walls.declarations import (
    ACCESS_FIELDS,
    MEMBERSHIP_BOXES,
    Extent,
    declared_extent,
    declared_free,
)
from citewatch.tasks.read.walls.layout import Layout, read_layout, shown_text
from citewatch.tasks.read.walls.lines import Lines, heading_signs
from citewatch.tasks.read.walls.phrases import Sign, find_codes
from citewatch.tasks.read.walls.sizes import ARTICLE

_MIN_ARTICLE_LINE_CHARS = 30
_USUAL_BANNER_CHARS = 600
_LONG_BANNER_CHARS = 3000
_SURROUNDINGS_CHARS = 6000
_MAX_READABILITY_CHARS = 500_000  # of markup; more takes seconds

T = TypeVar("T")


class _lazy(Generic[T]):
    """`functools.cached_property`, less the lock that makes all threads take turns on Python 3.11."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, document: object, owner: type) -> T:
        value = vars(document)[self._compute.__name__] = self._compute(document)
        return value


@dataclass(frozen=True)
class Document:
    reply: Reply
    settings: ReadSettings
    visible: VisibleText
    head: Head
    html: str = field(default="", repr=False)  # empty for the other formats
    tree: LexborHTMLParser | None = None  # less its scripts and styles

    @_lazy
    def chars(self) -> int:
        return weighted_chars(self.visible.text)

    @_lazy
    def markup(self) -> bytes:
        """In an encoding that agrees with ASCII."""
        return self.html.encode(errors="replace") if marked_encoding(self.reply.body) else self.reply.body

    @_lazy
    def whole(self) -> Lines:
        return Lines(self.visible.text)

    @_lazy
    def layout(self) -> Layout:
        return read_layout(self.html) if self.html else Layout(self.visible.text)

    @_lazy
    def shown(self) -> Lines:
        return Lines(shown_text(self.html)) if self.html else self.whole

    @_lazy
    def own(self) -> Lines:
        return Lines(self.layout.own_text)

    @_lazy
    def own_chars(self) -> int:
        """The length of the page's own text, links aside."""
        return weighted_chars(self.layout.own_text) - self.layout.link_chars

    @_lazy
    def paywall_codes(self) -> list[str]:
        """Every page is searched for these, and one search for all is several times faster than one for a few."""
        return self.codes_among(ACCESS_FIELDS + MEMBERSHIP_BOXES)

    @_lazy
    def declared_free(self) -> bool | None:
        return declared_free(self.html) if any(field in self.paywall_codes for field in ACCESS_FIELDS) else None

    @_lazy
    def extent(self) -> Extent:
        return declared_extent(self.html)

    @_lazy
    def article(self) -> Lines:
        worthwhile = self.html and self.own.prose and len(self.layout.own_html) <= _MAX_READABILITY_CHARS
        return Lines(article_text(self.layout.own_html)) if worthwhile else self.own

    @_lazy
    def article_lines(self) -> list[int]:
        """The numbers, in the whole text, of the article's paragraphs, less those that speak of subscribing."""
        paragraphs, whole = set(self.article.lines), self.whole
        return [n for n in whole.prose if whole.lines[n] in paragraphs and Sign.MEMBER not in whole.signs.get(n, ())]

    @_lazy
    def main_chars(self) -> int:
        """The length of the main prose."""
        article = self.article
        lengths = (weighted_chars(line) for n, line in enumerate(article.lines) if not article.is_boilerplate(n))
        return max(self.own.longest_run_chars, sum(chars for chars in lengths if chars >= _MIN_ARTICLE_LINE_CHARS))

    @_lazy
    def headings(self) -> dict[str, dict[Sign, int]]:
        return {heading: heading_signs(heading) for heading in (self.head.title, *self.head.headlines)}

    def heading(self, sign: Sign, *, spare_letters: int = 0) -> str | None:
        """The title or headline of which a part is this sign and little else."""
        matching = (text for text, signs in self.headings.items() if sign in signs and signs[sign] <= spare_letters)
        return next(matching, None)

    def notice(self, *signs: Sign) -> str | None:
        """A short line with these signs that is neither hidden nor a heading, on a page short enough to be a wall."""
        if not self.whole.notices(*signs) or not self.may_be_under(2 * ARTICLE):
            return None
        lines = (self.shown.lines[number] for number in self.shown.notices(*signs))
        return next((line for line in lines if line not in self.headings), None)

    def may_be_under(self, chars: int, banner_chars: int = _USUAL_BANNER_CHARS) -> bool:
        """A cheap test that spares ordinary articles the costly ones. Footers and banners can be prose too."""
        whole = self.whole
        return whole.longest_run_chars < chars + banner_chars and whole.prose_chars < chars + _SURROUNDINGS_CHARS

    def main_under(self, chars: int) -> bool:
        if not self.may_be_under(chars, _LONG_BANNER_CHARS):
            return False
        return self.chars < chars or (self.own.longest_run_chars < chars and self.main_chars < chars)

    def prose_under(self, chars: int) -> bool:
        """Stricter than `main_under`: of a forum's thread or a list, readability finds only one item."""
        if not self.may_be_under(chars, _LONG_BANNER_CHARS):
            return False
        return self.own.prose_chars < 2 * chars + _USUAL_BANNER_CHARS and self.main_under(chars)

    def codes_among(self, codes: tuple[str, ...]) -> list[str]:
        """Those of these ASCII strings that the markup has."""
        return find_codes(self.markup, codes) if self.html else []

    def select(self, selector: str) -> list[LexborNode]:
        return self.tree.css(selector) if self.tree else []

    def has(self, selector: str) -> bool:
        return self.tree is not None and self.tree.css_matches(selector)
