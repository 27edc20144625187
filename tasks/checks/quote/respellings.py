"""Other spellings of a quote that was not found, and of its page: without what a provider or an editor added.

They cost more than the variants of `quotes.py`, or depend on the page, so they are made only after a miss.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from citewatch.schemas.pages import Page, Span, VisibleText
from citewatch.tasks.checks.quote.editors import with_the_pages_words
from citewatch.tasks.checks.quote.formulas import FORMULA, typeset
from citewatch.tasks.checks.quote.inserts import AUTHOR_YEAR
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.quotes import (
    CLAUSE_EDGE,
    PROVIDER_CUT_CHARS,
    SENTENCE_EDGE,
    QuoteVariant,
    spellings_of,
    variant_of,
)
from citewatch.tasks.checks.quote.words import is_long_enough

_MOST_EDITS = 2000
_MOJIBAKE = re.compile(r"[Â-ô‚√¬][^\0-\x7f]|Ã |вЂ|[РС][^\0-\x7f][РС]|Г[©¤¶ј]")
_MOJIBAKE_WORD = re.compile(r"(?<![^ \n])[^ \n]{0,40}(?:[ÃÂ][\x80-\xbf]|â€)[^ \n]*")

_NUMBERS = r"\d{1,3}(?: ?[-–,;] ?\d{1,3})*"
_MARKERS = re.compile(
    rf"(?: ?(?:\[\[{_NUMBERS}\]\]|\[\^?{_NUMBERS}\]|[【［]{_NUMBERS}[】］]))+"
    rf"|(?<=[.,;:!?”\"。])[⁰¹²³⁴-⁹]+|(?<=[^\W\d][.!?]) ?\({_NUMBERS}\)(?=$| [A-Z])"
    rf"|(?P<round>(?<=[^\W\d]) ?\({_NUMBERS}\)(?=\.?\s*$|\. [A-Z]))| ?(?P<work>{AUTHOR_YEAR})"
)
_LINKED_MARKER = re.compile(r"(\[\d{1,3}\])\(https?://[^\s()]*\)")
_MARKER_HINT = re.compile(r"[\[(【［⁰¹²³⁴-⁹]")
_ANY_YEAR = r"[\[(][^\[\]()\n]{0,80}\d{4}"
_PUNCTUATION = tuple('.,;:!?"”’»)。，、；：！？')
_CONJUNCTION = re.compile(r" (?:and|but|or|while|whereas|which|because|und|aber|et|mais|y|pero|e|ma|mas|en|и|но)\b")
_LAST_WORD = re.compile(r"\w{1,40}$")

_NUMBER = re.compile(
    r"(?<![\d.,])(?P<whole>[1-9]\d{0,2}(?:(?:,\d\d)+,\d{3}|(?P<mark>[.,'’ \xa0\u2009\u202f])\d{3}(?:(?P=mark)\d{3})*)"
    r"|[1-9]\d{3,20})(?P<fraction>[.,]\d+)?(?![.,]?\d)"
)
_LONG_NUMBERS = re.compile(r"[1-9][\d.,'’ \xa0\u2009\u202f]{3,}")  # far quicker to find than `_NUMBER`
# One mark before three digits may be a decimal mark. The page's language tells.
_LANGUAGES_BY_MARK = {",": "en zh ja ko he hi th ms tl bn ta ur", ".": "de es it pt nl da tr id ro el hr sl sr vi ca"}
_GROUPING_MARK = {language: mark for mark, languages in _LANGUAGES_BY_MARK.items() for language in languages.split()}
_MOST_SPELLINGS_OF_A_NUMBER = 3


def respellings(variants: Sequence[QuoteVariant], index: PageIndex) -> list[QuoteVariant]:
    """The spellings of a quote that are not among its variants."""
    quote, *_ = known = [variant.whole.text for variant in variants]
    text = _decoded(quote)
    texts = [text, _LINKED_MARKER.sub(r"\1", text)]
    if FORMULA.search(text):
        texts += _with_formulas_set(text, spaced=True), _with_formulas_set(text, spaced=False)
    found: list[str] = []
    for plain in (known[-1] if each == quote else spellings_of(each)[-1] for each in dict.fromkeys(texts)):
        unmarked = _without_markers(plain, index)
        for each in dict.fromkeys((plain, unmarked, with_the_pages_words(unmarked, index))):
            found += each, *_grouped_as_on_page(each, index)
    may_be_cut = len(quote) >= PROVIDER_CUT_CHARS
    return [variant_of(each, may_be_cut) for each in dict.fromkeys(found) if each not in known]


def _with_formulas_set(text: str, *, spaced: bool) -> str:
    return FORMULA.sub(lambda formula: typeset(formula[0], spaced=spaced), text)


def _decoded(text: str) -> str:
    """The text, mended if it is UTF-8 that was read in another encoding."""
    if not _MOJIBAKE.search(text):  # ftfy is slow to load
        return text
    from ftfy import fix_encoding

    return fix_encoding(text)


def _without_markers(text: str, index: PageIndex) -> str:
    """Drops the answer's own [1] and [2]. One that could be a figure must stand where a clause of the page ends."""
    if _MARKER_HINT.search(text) is None:
        return text
    several = len(_MARKERS.findall(text)) > 1

    def dropped(marker: re.Match[str]) -> str:
        before, after = text[: marker.start()], text[marker.end() :]
        if marker["round"]:  # it could be an accountant's negative figure
            return SENTENCE_EDGE
        if marker["work"] and _cites_a_work(before, index):  # the quote may have changed the page's own reference
            return marker[0]
        if before.endswith(_PUNCTUATION):
            return " "
        if (word := _LAST_WORD.search(before[-40:])) and _is_indexed_on_page(word[0], index):
            return marker[0]
        inside = before.strip() and any(map(str.isalnum, after))
        clings = not marker[0].startswith(" ")
        return " " if inside and (several or clings or _CONJUNCTION.match(after)) else CLAUSE_EDGE

    unmarked = _MARKERS.sub(dropped, text)
    return unmarked if is_long_enough(unmarked) else text


def _cites_a_work(before: str, index: PageIndex) -> bool:
    """Whether the page has a bracket with a year after the last of these words."""
    word = _LAST_WORD.search(before.rstrip("".join(_PUNCTUATION))[-40:])
    return bool(word and re.search(rf"{re.escape(word[0])}\W{{0,3}}{_ANY_YEAR}", index.text))


def _is_indexed_on_page(word: str, index: PageIndex) -> bool:
    """Whether the page's running text has a bracketed number after the word, as in "argv[2]" or "see note [3]"."""
    inserts = index.page.visible.inserts
    return any(
        not any(start < found.end() <= end for start, end in inserts)
        for found in islice(re.finditer(rf"{re.escape(word)} ?\[\d", index.text), _MOST_SPELLINGS_OF_A_NUMBER)
    )


def _grouped_as_on_page(text: str, index: PageIndex) -> list[str]:
    """The text with its numbers' digits grouped in each way that the page has."""
    language = index.page.language
    if not (wanted := {_value(number, language) for number in _NUMBER.finditer(text)}):
        return []
    on_page: dict[str, dict[str, None]] = {}
    for number in (
        it for run in _LONG_NUMBERS.finditer(index.text) for it in _NUMBER.finditer(index.text, *run.span())
    ):
        if (value := _value(number, language)) in wanted:
            on_page.setdefault(value, {})[number[0]] = None

    def regrouped(choice: int) -> str:
        def spelled(number: re.Match[str]) -> str:
            spellings = list(on_page.get(_value(number, language), ())) or [number[0]]
            return spellings[choice % len(spellings)]

        return _NUMBER.sub(spelled, text)

    return [regrouped(n) for n in range(min(max(map(len, on_page.values()), default=0), _MOST_SPELLINGS_OF_A_NUMBER))]


def _value(number: re.Match[str], language: str | None) -> str:
    whole, mark, fraction = number["whole"], number["mark"], number["fraction"] or ""
    if mark in (".", ",") and whole.count(mark) == 1 and not fraction and mark != _GROUPING_MARK.get(language or ""):
        return whole
    return "".join(filter(str.isdigit, whole)) + fraction


class Typeset:
    """A page as it was meant to be seen: with its TeX set, and its mojibake mended."""

    def __init__(self, page: Page, *, spaced: bool) -> None:
        text = page.visible.text
        formulas = FORMULA.finditer(text) if "\\" in text or "$" in text else ()
        words = _MOJIBAKE_WORD.finditer(text) if "Ã" in text or "â€" in text or "Â" in text else ()
        edits = [(it.span(), typeset(it[0], spaced=spaced)) for it in islice(formulas, _MOST_EDITS)]
        edits += [(it.span(), _decoded(it[0])) for it in islice(words, _MOST_EDITS)]
        parts: list[str] = []
        self._old, self._new = [0], [0]  # the offsets at which the two texts are in step again
        for (start, end), new in sorted(edits):
            if start >= self._old[-1] and new != text[start:end]:
                parts += text[self._old[-1] : start], new
                self._new.append(self._new[-1] + start - self._old[-1] + len(new))
                self._old.append(end)
        self.page = replace(page, visible=VisibleText("".join(parts) + text[self._old[-1] :])) if parts else page

    def original(self, span: Span) -> Span:
        return self._offset(span[0]), self._offset(span[1])

    def _offset(self, at: int) -> int:
        step = bisect_right(self._new, at) - 1
        return self._old[step] + at - self._new[step]
