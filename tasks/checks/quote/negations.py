"""A negation that a quote cuts off, as "Visitors are allowed" does from "No visitors are allowed"."""

import re

from citewatch.schemas.pages import Span
from citewatch.tasks.checks.quote.forms import loose_form
from citewatch.tasks.checks.quote.marks import CROSSES
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.quotes import Piece
from citewatch.tasks.checks.quote.words import negates

_CONTEXT_CHARS = 60
_MOST_OPENING_WORDS = 4  # "It is not true that" has one more, and is caught by the quote's capital
_CLAUSE_BEFORE = re.compile(r"(?:\A|([\n.!?:;。！？：；])|[,，、()–—]|\s-\s)([^\n.!?:;。！？：；,，、()–—]*)\Z")
_LAST_WORD = re.compile(rf" ?([^\W\d]+|[{CROSSES}]\ufe0f?)(?:[.!]|\n|\Z)")
_UNSPACED_NEGATION = re.compile(
    r"(?:不[要能得会是可应准许]?|没有?|沒有?|并非|並非|并未|尚未|从未|[请請切]勿|禁止|严禁|无法|ไม่|ห้าม|อย่า)$"
)
_UNSPACED_ENDING = re.compile(
    r"(?:で|では|じゃ|く|わけでは|ことは|とは限ら)?(?:ない|なかった|ません|ありません)|[지치] ?(?:않|못)"
)
_DENIAL = re.compile(r"^(?:very )?(?:few|rarely|seldom)\b|\b(?:false|untrue|myth) that$")
# Openings that leave the rest of the sentence true.
_IDIOMS = re.compile(
    r"\b(?:not (?:only|just|least|surprisingly|to mention|long)|no (?:doubt|wonder|matter|obstante|s[oó]lo)|without"
    r"|nicht (?:nur|zuletzt|umsonst)|kein wunder|ohne|non (?:seulement|solo)|sans|sin|senza|sem|zonder|não só"
    r"|niet alleen|nie tylko|не только|без|bez)\b"
)


def negation_cut_off(piece: Piece, index: PageIndex, span: Span) -> str | None:
    """The words of the page's sentence, just before or after the piece, that reverse it."""
    return _before(piece, index, span[0]) or (None if piece.cut else _after(piece, index, span[1]))


def _before(piece: Piece, index: PageIndex, start: int) -> str | None:
    context = index.text[max(start - _CONTEXT_CHARS, 0) : start]
    if context.rstrip(" ").endswith(("\n", ".", ",")) or not (clause := _CLAUSE_BEFORE.search(context)):
        return None
    words, language = clause[2].strip(), index.page.language
    opens_sentence = bool(clause[1]) or (clause.start(2) == 0 and start <= _CONTEXT_CHARS)
    if words.rstrip("\ufe0f") in tuple(CROSSES):
        return words if opens_sentence and piece.text.lstrip()[:1] not in CROSSES else None
    if _UNSPACED_NEGATION.search(words):
        return words if len(words) <= _MOST_OPENING_WORDS + 2 else None
    loose = _IDIOMS.sub("", loose_form(words)).split()
    first_letter = next(filter(str.isalnum, piece.text), "")
    poses_as_sentence = first_letter.isupper() and index.text[start].islower()
    is_opening = len(loose) <= (_MOST_OPENING_WORDS if opens_sentence else 1)
    near = " ".join(loose[-_MOST_OPENING_WORDS - 1 :])
    if (is_opening or poses_as_sentence) and (negates(near, language) or _DENIAL.search(near)):
        # "Not | only was it late" drops no negation.
        return None if _IDIOMS.match(f"{loose[-1]} {piece.loose}") else words
    return None


def _after(piece: Piece, index: PageIndex, end: int) -> str | None:
    """A negation that ends the sentence, as in German or Japanese, or a cross that ends the line."""
    if not index.text[end - 1].isalnum() or piece.text.rstrip()[-1:] in CROSSES:
        return None
    if ending := _UNSPACED_ENDING.match(index.text, end):
        return ending[0]
    last = _LAST_WORD.match(index.text, end)
    return last[1] if last and (last[1][0] in CROSSES or negates(loose_form(last[1]), index.page.language)) else None
