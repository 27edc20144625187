"""Cuts text into the terms by which a claim and a page are compared: stems, figures and months."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

_STEM_CHARS = 5  # a word's beginning serves as its stem in any language that inflects at the end
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"  # `\w` leaves out vowel signs
_LETTER = rf"(?:[^\W\d_{_UNSPACED}]|[{_MARKS}])"
_FIGURE = r"\d{1,3}(?:[,.'’\u00a0\u202f]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)?"
_TOKEN = re.compile(rf"{_LETTER}+(?:['’]t\b)?|(?:{_FIGURE})(?:(?:st|nd|rd|th)\b)?|[{_UNSPACED}]+")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]")
_THOUSANDS = re.compile(r"(?<!^0)[,.'’\s](?=\d{3}(?!\d))")
_NUMERIC_DATE = re.compile(r"\b\d{4}[-/](\d\d?)[-/]\d\d?\b|\b(\d\d?)[-/.](\d\d?)[-/.]\d{2,4}\b")
_SENTENCE_OPENING = re.compile(r"(?:^|[.!?:]\s)\W*$")

_FUNCTION_WORDS = """
    a about above according additionally after again against all along also although am among an and another any are
    around as at be became because become been before being between both but by can could despite did do does during
    each either even eventually for from further had has have having he her here hers herself him himself his how
    however i if in including into is it its itself just later many may me meanwhile might more moreover most much must
    my of off on once one only onto or other our out over own s same several shall she should since so some still
    subsequently such than that the their them themselves then there these they this those though through thus to too
    under until up upon us very was we were what when where whether which while who whom whose why will with within
    would yet you your
    aber als auch auf aus bei das dass dem den der des die ein eine einem einen einer es fur hat im ist mit nach sich
    sie sind und von wird wurde zu zum zur
    au aux avec ce dans de du elle en est et ete il la le les ont par pour qui que sont sur un une
    al che com como con da del della di dos e el em fue ha las los na o os para per por se su um uma una y
    dat een het op te van voor zijn
"""
_NEGATIONS = "no not never none neither nor cannot without nicht kein keine nie pas jamais nunca nao non niet не нет"
_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty"""
_ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_TENS = "thirty forty fifty sixty seventy eighty ninety"
_MONTH_NAMES = "january february march april may june july august september october november december"

NEGATION = "¬"
_MONTHS = [f"@{name}" for name in _MONTH_NAMES.split()]
_SPECIAL_TERMS = {
    **{word: str(number) for words in (_NUMBERS, _ORDINALS) for number, word in enumerate(words.split())},
    **{word: str(10 * tens) for tens, word in enumerate(_TENS.split(), 3)},
    **{spelling: month for month in _MONTHS for spelling in (month[1:], month[1:4])},
    **dict.fromkeys(_FUNCTION_WORDS.split(), ""),
    **dict.fromkeys(_NEGATIONS.split(), NEGATION),
    "sept": "@september",
}


@dataclass(frozen=True, slots=True)
class Detail:
    """A figure, date or name of a claim. Other words can be put another way, but these should be on the page."""

    kind: Literal["figure", "date", "name"]
    text: str
    term: str
    start: int  # in the claim


def terms_of(text: str) -> set[str]:
    terms = {term for token in _TOKEN.findall(text) for term in _terms_of_token(token)}
    for date in _NUMERIC_DATE.finditer(text):  # either of its first two numbers may be the month
        terms.update(_MONTHS[int(number) - 1] for number in date.groups() if number and 1 <= int(number) <= 12)
        terms.update(str(int(number)) for number in re.findall(r"\d+", date[0]))
    return terms


def details_of(claim: str, language: str | None) -> Iterator[Detail]:
    capitals_mark_names = language not in ("de", "lb") and not (claim.isupper() or claim.istitle())
    for match in _TOKEN.finditer(claim):
        token = match[0]
        for term in _terms_of_token(token):
            if term in _MONTHS:
                yield Detail("date", token, term, match.start())
            elif term[0].isdecimal():
                if token.lower() not in ("first", "second"):  # these seldom count anything
                    yield Detail(
                        "date" if re.fullmatch(r"(1[5-9]|20)\d\d", token) else "figure", token, term, match.start()
                    )
            elif capitals_mark_names and token[0].isupper() and len(token) > 1 and term != NEGATION:
                opens_sentence = _SENTENCE_OPENING.search(claim, 0, match.start())
                if not opens_sentence or token.isupper():
                    yield Detail("name", token, term, match.start())


@lru_cache(maxsize=1 << 16)
def _terms_of_token(token: str) -> tuple[str, ...]:
    if token[0].isdecimal():
        return (_figure(token),)
    if _UNSPACED_RUN.match(token):
        return tuple(token[at : at + 2] for at in range(max(len(token) - 1, 1)))
    if token == "May":
        return ("@may",)
    word = "".join(each for each in unicodedata.normalize("NFKD", token.casefold()) if not unicodedata.combining(each))
    term = NEGATION if word.endswith(("n't", "n’t")) else _SPECIAL_TERMS.get(word, _stem(word))
    return (term,) if term else ()


def _stem(word: str) -> str:
    return (re.sub(r"(?<=...)(?:ies|ied|ing|ed|es|e|y|(?<!s)s)$", "", word) if word.isascii() else word)[:_STEM_CHARS]


def _figure(token: str) -> str:
    """One spelling for 1,200.50, 1.200,5 and their like, in the digits of any script."""
    plain = _THOUSANDS.sub("", token.rstrip("stndrh"))
    whole, _, decimals = "".join(str(unicodedata.decimal(each, ".")) for each in plain).partition(".")
    return f"{whole.lstrip('0') or 0}.{decimals.rstrip('0')}".rstrip(".")
