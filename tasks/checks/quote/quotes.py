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

# Whitespace in place of what was taken out of a quote. The page's line, clause or sentence must have an edge there.
LINE_EDGE, CLAUSE_EDGE, SENTENCE_EDGE = "\x1e", "\x1f", "\x1d"

OMISSION = re.compile(r"[\[(（] ?(?:\.{3,}|…+|\. \. \.) ?[\])）]|\.{3,}|…+|⋯+|。{3,}|・{3,}|\.(?:\s\.){2,}|\s·\s")

_ENTITY = re.compile(r"&#?\w{1,32};")
_JSON_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4}|\\[nrt])+")
_INLINE_TAGS = "a|abbr|b|cite|code|em|font|i|mark|q|s|small|span|strong|sub|sup|time|u"
_BLOCK_TAGS = "blockquote|br|div|h[1-6]|li|ol|p|table|td|th|tr|ul"
_ATTRIBUTES = r"(?:\s+[\w-]+=[^<>]*)?\s*/?"
_LINK_TARGET = r"\((?:(?:\w+:\S|[/#])(?:[^()]|\([^()]*\))*+|[^\s()]*+(?: \"[^\"]*\")?)\)"
_ITEM = r"(?:(?:\d{1,3}|[a-hA-H]|[ivx]{1,4}|[IVX]{1,4})[.)] +|\((?:\d{1,2}|[a-h]|[ivx]{1,4})\) +|\d{1,2}[、）] *)"
_LINE_MARKER = rf"[ \t]*(?:[-+][ \t]+|>+(?![\d=])|{_ITEM})"
_CODE_LANGUAGES = (
    "bash|sh|shell|zsh|console|powershell|python3?|py|js|javascript|jsx|ts|typescript|tsx|json|ya?ml|toml|ini|xml|html"
    "|css|sql|c|cpp|csharp|java|kotlin|swift|go|rust|ruby|php|r|text|txt|plaintext|markdown|md|diff|dockerfile"
)
_AT_THE_CUT = r"(?=(?:\.\.\.|…)\s*$)"

# Each row is tried only if its first item is in the quote.
_HTML_MARKUP = (
    ("<", re.compile(r"<(https?://[^\s<>]+)>"), r"\1"),
    ("<", re.compile(r"(?<=[.,;:!?])<sup>\[?(\d{1,3})\]?</sup>"), r"[\1]"),
    ("<", re.compile(r"(?<=\d)<sup>(?=[-−]?\d)"), "^"),
    ("<", re.compile(rf"</?(?:{_INLINE_TAGS}){_ATTRIBUTES}>", re.IGNORECASE), ""),
    ("<", re.compile(rf"</?(?:{_BLOCK_TAGS}){_ATTRIBUTES}>", re.IGNORECASE), " "),
    ("<", re.compile(rf"</?[a-z]{{0,6}}{_AT_THE_CUT}"), ""),
    ("&", re.compile(rf"&(?:#\w{{0,6}}|[a-z]{{1,6}}){_AT_THE_CUT}"), ""),
)
# How answers name their sources. A bare [1] could be a figure, and is left to `respellings.py`.
_SOURCE_TOKENS = (
    ("†", re.compile(r"[【\[][^【】\[\]†]{0,40}†[^【】\[\]]{0,200}[】\]]"), " "),
    ("\ue200", re.compile("\ue200[^\ue200\ue201]{0,400}\ue201"), " "),
    ("turn", re.compile(r"(?:(?:file)?cite\W?)?(?:turn\d+[a-z]{3,10}\d+\W?)+"), " "),
    ("oaicite", re.compile(r":?(?:contentReference)?\[oaicite:\d+\](?:\{index=\d+\})?"), " "),
    ("](", re.compile(rf"\[(?:source|link|ref)\]{_LINK_TARGET}(?!\s*[^\W\dA-Z])"), " "),
    ("([", re.compile(rf"\((?:\[[\w-]+(?:\.[\w-]+)+\]{_LINK_TARGET}(?:, )?)+\)"), " "),
    (
        "[",
        re.compile(
            r"\[\^?(?:(?:doc|document|source|src|ref|cite|citation|web|page|post|file|quelle|fuente)[ :_-]{0,2}\d{1,3}"
            r"(?:, ?\d{1,3})*|cite_start|cite_end|source|\^[a-z][\w-]{0,30}|\^\d{1,3}\^)\](?!\()",
            re.IGNORECASE,
        ),
        " ",
    ),
    (
        "(",
        re.compile(r"\((?:sic!?|(?:my )?emphasis(?: added| mine)?|[Ss]ource(?: \d{1,2}|: [\w.-]+\.[a-z]{2,6}))\)"),
        " ",
    ),
)
_MARKDOWN_MARKUP = (
    ("```", re.compile(rf"```+(?:[a-z][\w+#.-]{{0,20}}(?=[ \t\r]*\n)|(?:{_CODE_LANGUAGES})(?= ))"), " "),
    ("~~~", re.compile(r"~~~+(?:[a-z][\w+#.-]{0,20}(?=[ \t\r]*\n))?"), " "),
    ("![", re.compile(rf"!\[[^\[\]]*\]{_LINK_TARGET}"), " "),
    ("](", re.compile(rf"\[((?:[^\[\]]|\[[^\[\]]*\])*+)\]{_LINK_TARGET}"), r"\1"),
    ("](", re.compile(rf"\]\([^\s)]*?{_AT_THE_CUT}"), ""),
    ("^{", re.compile(r"(?<=\d)\^\{([-−]?[\d.]+)\}"), r"^\1"),
    ("\n=", re.compile(r"\n={3,}(?=\n|$)"), ""),
    ("[", re.compile(r"\[(\w)\](?=[^\W\d])(?<!\d\])|\[sic!?\]"), r"\1"),
    ("\n", re.compile(r"\n(?:[ \t]*>+(?![\d=]))+"), "\n"),  # the lines of a block quote may be wrapped
    ("*", re.compile(r"(?<!\\)(?:\*{2,}|(?<!\w)\*|\*(?!\w))(?!(?<= \*) )"), ""),  # not in 2 * 3 or Gäst*innen
    ("_", re.compile(r"__+"), ""),
    ("`", re.compile("`+"), ""),
    ("~~", re.compile("~~"), ""),
    ("\\", re.compile(r"\\(?=[!-/:-@\[-`{-~])"), ""),
)
_OPENING_MARKERS = re.compile(rf"\A\s*(?:#+ )?(?:{_LINE_MARKER})+")
_LINE_MARKERS = re.compile(rf"\n(?:#+ )?(?:{_LINE_MARKER})+")
_INLINE_MARKER = re.compile(rf"(?<![^\s。：；])(?:>+(?: >)* +|\+ +|{_ITEM})")
_ITEM_NUMBER = re.compile(r"(?<![^\s(。：；])(\d{1,3})(?:[.)] |[、）])")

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
    return [variant_of(text, len(quote) >= PROVIDER_CUT_CHARS) for text in spellings_of(quote)]


def spellings_of(quote: str, *, lone_numbers: bool = True) -> list[str]:
    """The quote as given, then with more and more markup removed. All are tried, as a page may show markup as text."""
    unescaped = _unescape(quote)
    without_html = _strip(_unescape(unescaped), _HTML_MARKUP)
    from_json = _JSON_ESCAPE.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), without_html)
    without_markdown = _strip(_strip(without_html, _SOURCE_TOKENS), _MARKDOWN_MARKUP)
    without_opening = _OPENING_MARKERS.sub(LINE_EDGE, without_markdown)
    at_line_starts = _LINE_MARKERS.sub(LINE_EDGE, without_opening)
    spellings = (quote, unescaped, without_html, from_json, without_markdown, without_opening, at_line_starts)
    return list(dict.fromkeys((*spellings, _without_inline_markers(without_markdown, at_line_starts, lone_numbers))))


def _without_inline_markers(original: str, text: str, lone_numbers: bool) -> str:
    """Drops the markers of lists and block quotes from lines that were run together.

    With `lone_numbers`, a number after a full stop is taken for a marker even if it is not one of a series.
    """
    numbers = {int(number) for number in _ITEM_NUMBER.findall(original)}
    is_block_quote = original.lstrip().startswith(">")

    def dropped(marker: re.Match[str]) -> str:
        if marker[0].startswith(">"):
            return " " if is_block_quote and text[marker.end() :][:1].isalpha() else LINE_EDGE
        follows_a_stop = text[: marker.start()].rstrip().endswith((*".:;!?。：；", LINE_EDGE))
        number = marker[0].strip("(（.)）、 ")
        if not number.isdecimal():
            return LINE_EDGE if follows_a_stop else marker[0]
        is_counted = not numbers.isdisjoint((int(number) - 1, int(number) + 1))
        return LINE_EDGE if is_counted or (follows_a_stop and lone_numbers) else marker[0]

    return _INLINE_MARKER.sub(dropped, text)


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


def variant_of(text: str, may_be_cut: bool) -> QuoteVariant:
    whole = Piece(text, loose_form(text))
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
                is_stub=by_provider and before is not None and "·" in before[0],
            )
            pieces.append(piece)
    return QuoteVariant(whole, tuple(pieces))
