"""Finds the phrases of walls in a text, in one pass.

The phrases are in `wording/*.toml`, a table for each `Sign`, in lower case. `(a|b|)` stands for a, b or nothing. A
phrase matches whole words, unless it ends in `*` or its script has no spaces.
"""

import re
import tomllib
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import cache
from importlib.resources import files
from itertools import product
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation


class Sign(StrEnum):
    """A kind of phrase that walls use."""

    MISSING = auto()
    STATUS_404 = auto()
    SOUGHT = auto()
    THING = auto()
    GONE = auto()
    ERROR = auto()
    FILLER = auto()
    CHALLENGE = auto()
    BLOCKED = auto()
    LOGIN = auto()
    LOGIN_NEEDED = auto()
    CONSENT = auto()
    CONSENT_HEADING = auto()
    ACCEPT = auto()
    GATE = auto()
    ENTRY = auto()
    SCRIPT = auto()
    UNFOLD = auto()
    SMALL_PRINT = auto()
    PARKED = auto()
    WELCOME = auto()
    SERVER = auto()
    PLACEHOLDER = auto()
    LOCKED = auto()
    REST = auto()
    MEMBER = auto()
    OFFER = auto()
    RESERVED = auto()
    PURCHASE = auto()


class PhraseHit(NamedTuple):
    sign: Sign
    start: int
    end: int


class _Phrase(NamedTuple):
    sign: Sign
    text: str
    open_start: bool
    open_end: bool


_CHOICE = re.compile(r"\(([^()]*)\)")
_OPENING_QUOTES = frozenset("\"'“„‘«‹「『`")
_FIRST_UNSPACED_LETTER = "\u0e00"  # Thai; from there on, scripts have no spaces or glue particles to words


def fold(text: str) -> str:
    """Lowers the case and evens out apostrophes, for `find_phrases`. Line breaks stay."""
    return text.lower().replace("’", "'")


def find_phrases(folded: str, signs: frozenset[Sign]) -> Iterator[PhraseHit]:
    """Finds the phrases of these signs, except those right after an opening quote mark, which are only mentioned."""
    automaton, phrases = _automaton(signs)
    for index, start, end in automaton.find_matches_as_indexes(folded, overlapping=True):
        phrase, before = phrases[index], folded[start - 1 : start]
        if before in _OPENING_QUOTES or (before.isalnum() and not phrase.open_start):
            continue
        if phrase.open_end or not folded[end : end + 1].isalnum():
            yield PhraseHit(phrase.sign, start, end)


@cache
def _automaton(signs: frozenset[Sign]) -> tuple[AhoCorasick, list[_Phrase]]:
    phrases = [phrase for phrase in _phrases() if phrase.sign in signs]
    return AhoCorasick([phrase.text for phrase in phrases], implementation=Implementation.ContiguousNFA), phrases


@cache
def _phrases() -> list[_Phrase]:
    return [
        _phrase(Sign(sign), spelling)
        for file in files(__package__).joinpath("wording").iterdir()
        for sign, groups in tomllib.loads(file.read_text(encoding="utf-8")).items()
        for patterns in groups.values()
        for pattern in patterns
        for spelling in _spellings(pattern)
    ]


def _spellings(pattern: str) -> Iterator[str]:
    return map("".join, product(*(part.split("|") for part in _CHOICE.split(pattern))))


def _phrase(sign: Sign, spelling: str) -> _Phrase:
    text = spelling.removesuffix("*")
    unspaced = max(text) >= _FIRST_UNSPACED_LETTER and not "\u1e00" <= max(text) <= "\u1eff"  # but Vietnamese
    return _Phrase(
        sign, text, unspaced or not text[0].isalnum(), unspaced or text != spelling or not text[-1].isalnum()
    )
