"""The facts about a page that the wall rules decide by."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citewatch.schemas.pages import VisibleText
from citewatch.schemas.replies import Reply
from citewatch.schemas.settings import ReadSettings
from citewatch.tasks.read.article import OwnPart, article_text, own_markup, own_part_of, shown_text
from citewatch.tasks.read.head import Head, line_of
from citewatch.tasks.read.language import weighted_chars
from citewatch.tasks.read.walls.lines import TextLines, heading_signs
from citewatch.tasks.read.walls.markup import (
    ACCESS_FIELDS,
    PASSWORD_HINTS,
    DeclaredLength,
    declared_extent,
    declared_free,
)
from citewatch.tasks.read.walls.phrases import Sign

# Lengths of prose, in weighted characters. The surer a rule's signs, the more prose it lets a wall have.
SCRAP = 300  # a sentence or two
NOTE = 700  # a paragraph or two
SHORT_ARTICLE = 1200
LONG_TEASER = 1800
ARTICLE = 3000

_MIN_ARTICLE_LINE_CHARS = 30
_USUAL_BANNER_CHARS = 600
_LONG_BANNER_CHARS = 3000
_SURROUNDINGS_CHARS = 6000
_MAX_READABILITY_CHARS = 500_000  # of markup; more takes seconds
_MIN_LISTED = 4
_LINKED_HEADINGS = ":is(h2, h3, h4) a[href]:not([href^='#']), a[href] :is(h2, h3, h4)"
_WORD = re.compile(r"[^\W\d_]{4,}")


@dataclass(frozen=True)
class PageFacts:
    """What the wall rules can ask about a page. Each fact is worked out when a rule first needs it."""

    reply: Reply
    settings: ReadSettings
    visible: VisibleText
    head: Head
    html: str = field(default="", repr=False)  # empty for the other formats
    tree: LexborHTMLParser | None = None  # less its scripts and styles
    codes: Set[str] = frozenset()  # as `find_codes` gives them

    @cached_property
    def chars(self) -> int:
        return weighted_chars(self.visible.text)

    @cached_property
    def whole(self) -> TextLines:
        return TextLines(self.visible.text)

    @cached_property
    def own_part(self) -> OwnPart:
        return own_part_of(self.html) if self.html else OwnPart(self.visible.text)

    @cached_property
    def shown(self) -> TextLines:
        return TextLines(shown_text(self.html)) if self.html else self.whole

    @cached_property
    def own(self) -> TextLines:
        return TextLines(self.own_part.text)

    @cached_property
    def own_chars(self) -> int:
        """The length of the page's own text, links aside."""
        return weighted_chars(self.own_part.text) - self.own_part.link_chars

    @cached_property
    def has_password_field(self) -> bool:
        return not self.codes.isdisjoint(PASSWORD_HINTS) and self.has("input[type=password i]")

    @cached_property
    def declared_free(self) -> bool | None:
        return declared_free(self.html) if self.codes_among(ACCESS_FIELDS) else None

    @cached_property
    def extent(self) -> DeclaredLength:
        return declared_extent(self.html)

    @cached_property
    def article(self) -> TextLines:
        markup = own_markup(self.html) if self.html and self.own.prose else ""
        return TextLines(article_text(markup)) if 0 < len(markup) <= _MAX_READABILITY_CHARS else self.own

    @cached_property
    def article_lines(self) -> list[int]:
        """The numbers, in the whole text, of the article's paragraphs, less those that speak of subscribing."""
        paragraphs, whole = set(self.article.lines), self.whole
        return [n for n in whole.prose if whole.lines[n] in paragraphs and not whole.says(n, Sign.MEMBER)]

    @cached_property
    def article_chars(self) -> int:
        article = self.article
        lengths = (weighted_chars(line) for n, line in enumerate(article.lines) if not article.is_boilerplate(n))
        return sum(chars for chars in lengths if chars >= _MIN_ARTICLE_LINE_CHARS)

    @property
    def main_chars(self) -> int:
        """The length of the article, or of the longest run of paragraphs if that is more."""
        return max(self.own.longest_run_chars, self.article_chars)

    @cached_property
    def sections(self) -> dict[int, int]:
        """The length of the own prose under each heading, by the heading's line number; -1 is above them all."""
        own, titles = self.own, {line_of(node) for node in self.select("h1, h2, h3, h4")}
        sections, start = {-1: 0}, -1
        for number, line in enumerate(own.lines):
            if line in titles:
                sections[start := number] = 0
            else:
                sections[start] += own.prose.get(number, 0)
        return sections

    @cached_property
    def lead_chars(self) -> int:
        """The length of the prose that stands under the headline itself, before any other heading."""
        headline = next((number for number, line in enumerate(self.own.lines) if line in self.head.headlines), -1)
        return self.sections.get(headline, 0)

    def is_listing(self) -> bool:
        """Whether the page lists others: it is links, or linked headings with an excerpt each, and has no long text."""
        if not self.html or max(self.sections.values()) >= SHORT_ARTICLE or self.lead_chars >= NOTE:
            return False
        linked = {line_of(node) for node in self.select(_LINKED_HEADINGS)}.intersection(self.own.lines)
        listed = sum(chars for n, chars in self.sections.items() if n >= 0 and self.own.lines[n] in linked)
        is_cards = len(linked) >= _MIN_LISTED and 2 * listed >= self.own.prose_chars
        return is_cards or (self.own_part.link_chars > self.own_chars and self.own.prose_chars < SHORT_ARTICLE)

    def is_cited_as(self, heading: str) -> bool:
        """Whether the cited address ends in words of this heading, so that this page is likely the one meant."""
        path = unquote(self.reply.url.partition("#")[0].partition("?")[0]).rstrip("/")
        named = set(_WORD.findall(path.rpartition("/")[2].lower())) - {"html", "aspx"}
        return 0 < len(named) <= 2 * len(named.intersection(_WORD.findall(heading.lower())))

    def may_lack_body(self) -> bool:
        """Whether the page is short enough for `lacks_body`. It needs no second parse."""
        return self.whole.longest_run_chars < LONG_TEASER and self.whole.prose_chars < LONG_TEASER + ARTICLE

    def lacks_body(self) -> bool:
        """Whether the headline has no text to it: there is little prose, or it is all about other things."""
        if not self.may_lack_body() or self.own.prose_chars >= LONG_TEASER:
            return False
        return self.lead_chars < SCRAP or self.prose_under(NOTE)

    @cached_property
    def headings(self) -> dict[str, dict[Sign, int]]:
        return {heading: heading_signs(heading) for heading in (self.head.title, *self.head.headlines)}

    def heading(self, sign: Sign, *, spare_letters: int = 0) -> str | None:
        """The title or <h1> that has a phrase of this sign with at most `spare_letters` other letters beside it."""
        for text, signs in self.headings.items():
            if sign in signs and signs[sign] <= spare_letters:
                return text
        return None

    def notice(self, *signs: Sign) -> str | None:
        """A short line with these signs that is neither hidden nor a heading, on a page short enough to be a wall."""
        if not self.whole.notices(*signs) or not self.may_be_under(2 * ARTICLE):
            return None
        lines = (self.shown.lines[number] for number in self.shown.notices(*signs))
        return next((line for line in lines if line not in self.headings), None)

    @cached_property
    def other_addresses(self) -> list[str]:
        """The address that a redirect led to and the canonical one, if they are not the cited one."""
        addresses = (*self.reply.redirects[-1:], self.head.canonical)
        return [address for address in addresses if address and address != self.reply.url]

    def may_be_under(self, chars: int, banner_chars: int = _USUAL_BANNER_CHARS) -> bool:
        """Whether the article could be shorter than `chars`, allowing for banners. It needs no second parse."""
        whole = self.whole
        return whole.longest_run_chars < chars + banner_chars and whole.prose_chars < chars + _SURROUNDINGS_CHARS

    def main_under(self, chars: int) -> bool:
        """Whether the article and every run of paragraphs are shorter than `chars`."""
        if not self.may_be_under(chars, _LONG_BANNER_CHARS):
            return False
        return self.chars < chars or (self.own.longest_run_chars < chars and self.main_chars < chars)

    def article_under(self, chars: int) -> bool:
        """Whether the article is shorter than `chars`, even if comments or other stories beside it are not."""
        return self.main_under(chars) or (
            self.may_be_under(chars, _LONG_BANNER_CHARS) and 0 < self.article_chars < chars
        )

    def prose_under(self, chars: int) -> bool:
        """Like `main_under`, and there is little other prose: readability finds only one item of a thread or list."""
        if not self.may_be_under(chars, _LONG_BANNER_CHARS):
            return False
        return self.own.prose_chars < 2 * chars + _USUAL_BANNER_CHARS and self.main_under(chars)

    def codes_among(self, codes: Iterable[str]) -> list[str]:
        """Those of these known strings that occur in the markup."""
        return [code for code in codes if code in self.codes] if self.codes else []

    def select(self, selector: str) -> list[LexborNode]:
        return self.tree.css(selector) if self.tree else []

    def has(self, selector: str) -> bool:
        return self.tree is not None and self.tree.css_matches(selector)
