"""Marks that the loose form drops although they carry meaning, as in 5 mW, £(5), C#, 6" and ✗.

A quote and its passage have the same letters, so a mark's place is the number of letters before it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal

from citewatch.schemas.pages import Span
from citewatch.tasks.checks.quote.forms import loose_forms, strict_form
from citewatch.tasks.checks.quote.quotes import CLAUSE_EDGE, LINE_EDGE, SENTENCE_EDGE, Piece
from citewatch.tasks.read.marked_text import CURRENCY_SIGNS

TICKS = "✓✔☑✅🗸🗹"
CROSSES = "✗✘✕☐❌❎☒✖🗴🗶🗷🗵🚫⛔"

_CONTEXT_CHARS = 32
_LINE_CHARS = 400
_NOT_A_LETTER = re.compile(r"[\W_]+")

# Only spellings that are in use: "MG" is careless for "mg", and "Mg" is another unit.
_SCALED_UNITS = "W Wh Wp V VA A Ah Hz J Pa Ω Ω g m s l N H F Sv Gy Bq eV bar t mol cd rad Ci Вт В А Гц Дж Па Ом"
_UNITS = {
    **{prefix + unit: prefix + unit for unit in _SCALED_UNITS.split() if unit < "А" for prefix in "mM"},
    **{prefix + unit: prefix + unit for unit in _SCALED_UNITS.split() if "А" <= unit <= "я" for prefix in "мМ"},
    **{
        symbol: symbol
        for symbol in ("mΩ", "MΩ", "pW", "PW", "pJ", "PJ", "pA", "Pa", "nm", "Nm", "nM", "mM", "mS", "mT", "kt", "kT")
    },
    **{
        prefix + binary + size + rate: prefix.upper() + binary + size + rate
        for prefix in "kKMGTP"
        for binary in ("", "i")
        for size in "bB"
        for rate in ("", "ps")
    },
    **{prefix + size: prefix + size for prefix in "КМГТ" for size in "бБ"},
    "mL": "ml",
}
# These tell a unit only in a line that has both cases.
_CARELESS_UNITS = {"mw": "mW", "mwh": "mWh", "mb": "Mb", "gb": "Gb", "tb": "Tb", "ML": "Ml", "MT": "MT"}
_CARELESS_UNITS |= {"mbit": "mbit", "Mbit": "Mbit", "MBit": "Mbit", "mbps": "mbps"}
# These are everyday words or letters too, so they are units only after a number and a space.
_WORDLIKE_UNIT = re.compile(r"(?<=\d\s)(?:[sStThHgGmM]|[cC]al|[mMgG]o|k[nN]|ps|PS)(?![\w'’])")
_AMOUNT = re.compile(
    r"[(（] ?(?:[A-Z]{0,3} ?[$€£¥₹] ?|[A-Z]{3} )?(?!(?<![$€£¥₹])(?<![$€£¥₹].)(?:19|20)\d\d[)）])"
    r"\d[\d.,' \u202f\u2009]*+"
    r"(?:[%$€£¥₹]|[kKmMbB]n?|(?:thousand|[mbMB]illi[a-z]{2,6}|Mio\.?|Mrd\.?|bps|pp))? ?[)）]"
)
_ITEM_NUMBER = re.compile(r"(?m)^[(（]\d{1,2}[)）] ?[^\W\d]")
_OPEN_RANGE = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d-|(?:^|\n)\d{1,2}-")
_SUSPENDED = re.compile(
    r"\w|-|[,/]? ?\d|\n[a-zà-ÿ]|\s(?:and|or|to|und|oder|bis|en|of|tot|och|og|eller|ja|[aàeiouyи])\b"
)
_FEET = "'’′‘"
_CLOSED_QUOTATION = re.compile(r"""(?<!\w)(?:["“„][^"“”„]*["”“]|['‘‚](?:[^'‘’]|['’](?=[^\W\d]))*['’‘](?!\w))""")
_OPENING_QUOTE = {"feet": re.compile(r"(?<![\w.,])['‘‚](?=\S)"), "inches": re.compile(r"""(?<![\w.,])["“„](?=\S)""")}

Found = re.Match[str]


@dataclass(frozen=True, slots=True)
class Mark:
    """Where both sides have such marks, they must mean the same. A binding one must also be on the other side."""

    name: str
    pattern: re.Pattern[str]
    meaning: Callable[[Found], str | None] = lambda found: "it"  # None if this is no such mark after all
    binds: Callable[[Found], bool] = lambda found: True
    belongs_to: Literal["next word", "last word", "neither"] = "neither"
    may_be_left_out: bool = False


def _unit(found: Found) -> str | None:
    after_number = found.string[max(found.start() - 2, 0) : found.start()].rstrip(" -")[-1:].isdigit()
    line = found.string[max(found.start() - _LINE_CHARS, 0) : found.end() + _LINE_CHARS]
    if not (line.isupper() or line.islower()):
        return _UNITS.get(found[0]) or _CARELESS_UNITS.get(found[0])
    return _UNITS.get(found[0]) if after_number else None


def _wordlike_unit(found: Found) -> str | None:
    line = found.string[max(found.start() - _LINE_CHARS, 0) : found.end() + _LINE_CHARS]
    is_sum = any(sign in found.string[max(found.start() - 8, 0) : found.start()] for sign in CURRENCY_SIGNS)
    return None if is_sum or line.isupper() or line.islower() or line.istitle() else found[0]


def _opens_a_name(found: Found) -> bool:
    """Whether the dot is that of ".NET" or ".env", and not a misplaced full stop or the end of an ellipsis."""
    before, after = found.string[max(found.start() - 4, 0) : found.start()], found.string[found.end() :][:2]
    return not before[-1:].strip(" \n(“`*") and before != ". . " and (after[0].islower() or after.isupper())


def _is_trailing_minus(found: Found) -> bool:
    """Whether it is a ledger's "1,200-", and not the hyphen of "5- and 6-day" or "1990-"."""
    text, (start, end) = found.string, found.span()
    is_range = any(it.end() == end for it in _OPEN_RANGE.finditer(text, max(start - 5, 0), end))
    return found[0] in "-−" and text[start - 1] != " " and not is_range and not _SUSPENDED.match(text, end)


def _sentence_type(found: Found) -> str | None:
    if ".." in found[0] or not found.string[max(found.start() - 2, 0) : found.start()].strip():
        return None
    return "statement" if set(found[0]).isdisjoint("?？؟") else "question"


def _is_amount(found: Found) -> bool:
    """Whether the bracket opens an accountant's negative figure, and not a year or an item's number."""
    return bool(_AMOUNT.match(found.string, found.start())) and not _ITEM_NUMBER.match(found.string, found.start())


def _length(found: Found) -> str:
    return "feet" if found[0] in _FEET else "inches"


def _is_measure(found: Found) -> bool:
    """Whether the mark after a number closes no quotation."""
    line = found.string[max(found.start() - _LINE_CHARS, 0) : found.start()].rpartition("\n")[2]
    return found[0] in "′″" or not _OPENING_QUOTE[_length(found)].search(_CLOSED_QUOTATION.sub("", line))


def _is_logical_not(found: Found) -> bool:
    before, after = found.string[max(found.start() - 1, 0) : found.start()], found.string[found.end() :][:1]
    return after == "=" or (before in (" ", "(") and (after.islower() or after == "("))


def _pictograph(found: Found) -> str:
    return "✓" if found[0] in TICKS else "✗" if found[0] in CROSSES else found[0].replace("⭐", "★")


def _never(found: Found) -> bool:
    return False


MARKS = (
    Mark("the case of a unit", re.compile(r"(?<![^\W\d])[mMpPnNkKGTмМКГТ][^\W\d]{1,4}(?![^\W\d])"), _unit, _never),
    Mark("the case of a unit", _WORDLIKE_UNIT, _wordlike_unit, _never),
    Mark(
        "a minus after a figure",
        re.compile(r"[-‐‑‒–—−](?:(?<=[\d%€].)|(?<=\d .))"),
        binds=_is_trailing_minus,
        belongs_to="last word",
    ),
    Mark("the dot of a name", re.compile(r"\.(?=[^\W\d])"), binds=_opens_a_name, belongs_to="next word"),
    Mark("a question mark", re.compile(r"[.!?。！？؟][.!?。！？؟\"'”’»)\s]*(?<![.?]\b)"), _sentence_type, _never),
    Mark("the brackets of a negative figure", re.compile(r"[(（]"), binds=_is_amount, belongs_to="next word"),
    Mark(
        "a sign in a name",
        re.compile(r"[#＃♯♭♮](?<=\b[A-Za-zＡ-Ｚ].)(?![#a-z]{2}|#)"),
        lambda it: strict_form(it[0]),
        belongs_to="last word",
    ),
    Mark("the star of a grade", re.compile(r"\*(?<=(?<![\w*])A\*)(?![\w*])"), belongs_to="last word"),
    Mark(
        "feet or inches",
        re.compile(r"""(?<=[\d¼-¾⅛-⅞])(?:''|’’|′′|["”“″](?!\w\w\w)|['’‘′](?!\w))"""),
        _length,
        _is_measure,
    ),
    Mark("a logical not", re.compile("!"), binds=_is_logical_not),
    Mark(
        "an operator",
        re.compile(r"[-−–*/](?:(?<=\b\w .)|(?<=\d .))(?= \w\b| \d)"),
        lambda it: strict_form(it[0]),
        _never,
    ),
    Mark("a cross", re.compile(f"[{CROSSES}]")),
    Mark("a tick", re.compile(f"[{TICKS}]"), may_be_left_out=True),
    Mark(
        "a pictograph",
        re.compile("[→←●○▲▼\u2600-\u27bf\u2b00-\u2bff\U0001f300-\U0001f3fa\U0001f400-\U0001faff]"),
        _pictograph,
        _never,
    ),
)
# What the quote's own edges ask of the page.
_EDGES = (
    (LINE_EDGE, "the start of a line", re.compile(r"(?:\n|\A)(?![<>≤≥])|\Z")),
    (CLAUSE_EDGE, "the end of a clause", re.compile(r"[.,](?!\d)|[\n;:!?()\[\]\"“”«»–—。，、；：！？؟،।]|\A|\Z")),
    (SENTENCE_EDGE, "the end of a sentence", re.compile(r"\.(?!\d)|[!?。！？]")),
)


def differing_mark(piece: Piece, text: str, span: Span) -> str | None:
    """Names the first mark in which a piece differs from the words of `text` that it matches."""
    passage = _Passage(piece, text, span)
    for edge, name, pattern in _EDGES:
        if edge in piece.text:
            asked = passage.in_quote(list(re.finditer(edge, piece.text)))
            if not asked.keys() <= passage.on_page(passage.find(pattern)).keys():
                return name
    is_same = piece.text.strip().removesuffix(".") == text[span[0] : span[1]].removesuffix(".")
    if is_same and not text.startswith(" ?", span[1]):
        return None
    return next((mark.name for mark in MARKS if not _agrees(mark, passage)), None)


class _Passage:
    """A piece beside the page's words. It groups the marks of either by their place in the piece."""

    def __init__(self, piece: Piece, text: str, span: Span) -> None:
        self.piece, self._text, self._span = piece, text, span
        self._start = max(span[0] - _CONTEXT_CHARS, 0)

    @property
    def letters(self) -> int:
        return len(_letters([self.piece.text])[0])

    def find(self, pattern: re.Pattern[str]) -> list[Found]:
        return list(pattern.finditer(self._text, self._start, self._span[1] + _CONTEXT_CHARS))

    def in_quote(self, marks: Sequence[Found]) -> dict[int, list[Found]]:
        return _by_place(marks, 0, 0)

    def on_page(self, marks: Sequence[Found]) -> dict[int, list[Found]]:
        start, end = self._span
        before, words, quoted = _letters([self._text[self._start : start], self._text[start:end], self.piece.text])
        return _by_place(marks, self._start, -len(before) - max(words.find(quoted), 0))


def _letters(texts: Sequence[str]) -> list[str]:
    return [_NOT_A_LETTER.sub("", form) for form in loose_forms(texts)]


def _by_place(marks: Sequence[Found], start: int, first: int) -> dict[int, list[Found]]:
    parts = [marks[0].string[low:high] for low, high in pairwise([start, *(mark.start() for mark in marks)])]
    places: defaultdict[int, list[Found]] = defaultdict(list)
    for mark, letters in zip(marks, accumulate(map(len, _letters(parts))), strict=True):
        places[first + letters].append(mark)
    return places


def _may_differ(mark: Mark, marks: Sequence[Found]) -> bool:
    """Rows of pictographs differ in their length too."""
    return mark.meaning is _pictograph or len(set(map(mark.meaning, marks))) > 1


def _agrees(mark: Mark, passage: _Passage) -> bool:
    in_quote = list(filter(mark.meaning, mark.pattern.finditer(passage.piece.text)))
    if not in_quote and (mark.may_be_left_out or mark.binds is _never):
        return True
    on_page = list(filter(mark.meaning, passage.find(mark.pattern)))
    if not (mark.binds is _never and on_page and _may_differ(mark, in_quote + on_page)) and not any(
        map(mark.binds, in_quote + on_page)
    ):
        return True
    quoted, written, last = passage.in_quote(in_quote), passage.on_page(on_page), passage.letters
    first_kept = 0 if mark.belongs_to == "next word" else 1
    last_kept = last if mark.belongs_to == "last word" and not passage.piece.cut else last - 1
    for place in quoted.keys() | written.keys():
        ours, theirs = quoted.get(place, []), written.get(place, [])
        if not theirs:
            agrees = not any(map(mark.binds, ours))
        elif not ours:
            agrees = mark.may_be_left_out or not first_kept <= place <= last_kept or not any(map(mark.binds, theirs))
        elif mark.binds is _never or any(map(mark.binds, ours + theirs)):
            theirs = theirs[-len(ours) :] if place == 0 else theirs[: len(ours)] if place == last else theirs
            meanings = [[mark.meaning(found) for found in side] for side in (ours, theirs)]
            agrees = meanings[0] == meanings[1] or (mark.binds is not _never and set(meanings[0]) == set(meanings[1]))
        else:
            agrees = True
        if not agrees:
            return False
    return True
