"""A quote as providers deliver it: with markup, with marked omissions, or cut short."""

import html
import json
import re
import unicodedata
from dataclasses import dataclass

from citewatch.tasks.checks.quote.forms import loose_form
from citewatch.tasks.checks.quote.words import word_count

MIN_PIECE_WORDS = 3
PROVIDER_CUT_CHARS = 150

OMISSION = re.compile(r"[\[(（] ?(?:\.{3,}|…+|\. \. \.) ?[\])）]|\.{3,}|…+|⋯+|。{3,}|・{3,}|\.(?:\s\.){2,}|\s·\s")

_ENTITY = re.compile(r"&#?\w{1,32};")
_JSON_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4}|\\[nrt])+")
_INLINE_TAGS = "a|abbr|b|cite|code|em|font|i|mark|q|s|small|span|strong|sub|sup|time|u"
_BLOCK_TAGS = "blockquote|br|div|h[1-6]|li|ol|p|table|td|th|tr|ul"
_ATTRIBUTES = r"(?:\s+[\w-]+=[^<>]*)?\s*/?"
_LINK_TARGET = r"\((?:(?:\w+:\S|[/#])(?:[^()]|\([^()]*\))*+|[^\s()]*+(?: \"[^\"]*\")?)\)"
_LINE_MARKER = r"[ \t]*(?:[-+>]|\d{1,3}[.)])[ \t]+"
_AT_THE_CUT = r"(?=(?:\.\.\.|…)\s*$)"

# Each row is tried only if its first item is in the quote.
_HTML_MARKUP = (
    ("<", re.compile(r"(?<=\d)<sup>(?=[-−]?\d)"), "^"),
    ("<", re.compile(rf"</?(?:{_INLINE_TAGS}){_ATTRIBUTES}>", re.IGNORECASE), ""),
    ("<", re.compile(rf"</?(?:{_BLOCK_TAGS}){_ATTRIBUTES}>", re.IGNORECASE), " "),
    ("<", re.compile(rf"</?[a-z]{{0,6}}{_AT_THE_CUT}"), ""),
    ("&", re.compile(rf"&(?:#\w{{0,6}}|[a-z]{{1,6}}){_AT_THE_CUT}"), ""),
)
_MARKDOWN_MARKUP = (
    ("![", re.compile(rf"!\[[^\[\]]*\]{_LINK_TARGET}"), " "),
    ("](", re.compile(rf"\[((?:[^\[\]]|\[[^\[\]]*\])*+)\]{_LINK_TARGET}"), r"\1"),
    ("](", re.compile(rf"\]\([^\s)]*?{_AT_THE_CUT}"), ""),
    ("^{", re.compile(r"(?<=\d)\^\{([-−]?[\d.]+)\}"), r"^\1"),
    ("\n=", re.compile(r"\n={3,}(?=\n|$)"), ""),
    ("[", re.compile(r"\[(\w)\](?=[^\W\d])(?<!\d\])|(?<=[^\W\d])\[(e?[sd]|ing)\]|\[sic!?\]"), r"\1\2"),
    ("\n", re.compile(rf"\n(?:{_LINE_MARKER})+"), "\n"),
    ("*", re.compile(r"(?<!\\)(?:\*{2,}|(?<!\w)\*|\*(?!\w))"), ""),  # but not in 2*3 or Gäst*innen
    ("_", re.compile(r"__+"), ""),
    ("`", re.compile("`+"), ""),
    ("~~", re.compile("~~"), ""),
    ("\\", re.compile(r"\\(?=[!-/:-@\[-`{-~])"), ""),
)
_OPENING_LINE_MARKER = re.compile(rf"(?:#+ )?(?:{_LINE_MARKER})+")

_ARTEFACTS = (
    re.compile(r"^\s*#{1,6} \S| #{2,6} \S", re.MULTILINE),
    re.compile(r"\A\s*(?:Repository|Title|URL|URL Source|Description|Published Time|Markdown Content):\s"),
    re.compile(r"[\w,][ \t\r]*\n(?:[ \t]*\w|\s*[a-z])"),  # a line break inside a sentence
    re.compile(r"\| ?:?-{3,}:? ?\|"),  # the rule of a markdown table
)


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of a quote that must be on the page without a gap."""

    text: str
    loose: str
    cut: bool = False  # "..." follows directly, so it may end inside a word
    cut_by_provider: bool = False  # at a fixed length, so it may end inside anything
    opens_line: bool = False  # it stood after a list marker, which the page draws but does not hold as text
    is_stub: bool = False  # what the provider's cut left of the last passage that it joined on

    @property
    def is_short(self) -> bool:
        return word_count(self.text) < MIN_PIECE_WORDS


@dataclass(frozen=True, slots=True)
class QuoteVariant:
    """One spelling of a quote: whole, and split at its marks of omission."""

    whole: Piece
    pieces: tuple[Piece, ...]  # empty if nothing is marked


def variants_of(quote: str) -> list[QuoteVariant]:
    """The quote as given, then with more and more markup removed. All are tried, as a page may show markup as text."""
    unescaped = _unescape(quote)
    without_html = _strip(_unescape(unescaped), _HTML_MARKUP)
    without_markdown = _strip(without_html, _MARKDOWN_MARKUP)
    from_json = _JSON_ESCAPE.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), without_html)
    opens_line = dict.fromkeys((quote, unescaped, without_html, from_json, without_markdown), False)
    if marker := _OPENING_LINE_MARKER.match(without_markdown):
        opens_line[without_markdown[marker.end() :]] = True
    may_be_cut = len(quote) >= PROVIDER_CUT_CHARS
    return [_variant(text, opens, may_be_cut) for text, opens in opens_line.items()]


def is_artefact(quote: str) -> bool:
    """Whether the quote shows a search provider's rendering of a page, such as markdown headings."""
    return any(sign.search(quote) for sign in _ARTEFACTS)


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _strip(text: str, markup: tuple[tuple[str, re.Pattern[str], str], ...]) -> str:
    for hint, pattern, replacement in markup:
        if hint in text:
            text = pattern.sub(replacement, text)
    return text


def _variant(text: str, opens_line: bool, may_be_cut: bool) -> QuoteVariant:
    whole = Piece(text, loose_form(text), opens_line=opens_line)
    marks = list(OMISSION.finditer(text))
    if not marks:
        return QuoteVariant(whole, ())
    pieces: list[Piece] = []
    for before, after in zip([None, *marks], [*marks, None], strict=True):
        part = text[before.end() if before else 0 : after.start() if after else None]
        dots_follow = after is not None and after[0].startswith(("...", "…", "⋯"))
        by_provider = may_be_cut and dots_follow and after is marks[-1] and not text[marks[-1].end() :].strip()
        if loose := loose_form(part):
            piece = Piece(
                part,
                loose,
                cut=dots_follow and (unicodedata.category(part[-1])[0] in "LMN" or (by_provider and part[-1] != " ")),
                cut_by_provider=by_provider,
                opens_line=opens_line and not pieces,
                is_stub=by_provider and before is not None and "·" in before[0],
            )
            pieces.append(piece)
    return QuoteVariant(whole, tuple(pieces))
