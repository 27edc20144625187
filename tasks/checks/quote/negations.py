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
_SENTENCE_CHARS = 200
_SENTENCE_END = re.compile(r"[\n!?:;。！？：；]|\.\s")
# These deny all that follows in the sentence, past any comma.
_SWEEPING = re.compile(
    r"(?:(?:under|in|on|at|by) no (?:circumstances?|case|account|event|time|point|means|way)|never(?: before| again)?"
    r"|auf keinen fall|unter keinen umständen|zu keinem zeitpunkt|keinesfalls|niemals|en aucun cas|à aucun moment"
    r"|en ningún (?:caso|momento)|bajo ninguna circunstancia|in nessun caso|em nenhum (?:caso|momento)|in geen geval"
    r"|ни в коем случае|ни при каких обстоятельствах|w żadnym (?:wypadku|razie))(?! (?:mind|the less)\b)\b"
)
# "No evidence that", "nicht wahr, dass": with a negation before them, these words deny the clause that they open.
_BELIEF = re.compile(
    r"\b(?:true|case|evidence|proof|signs?|indications?|believes?|thinks?|means?|proves?|shows?|suggests?|claims?"
    r"|wahr|beleg\w*|beweis\w*|hinweis\w*|anzeichen|vrai|preuves?|signifie|cierto|verdad|pruebas?|significa|vero"
    r"|prov[ae]s?|verdade|waar|bewijs|prawdą|dowod\w+|oznacza|значит|означает|доказательств|верно)"
    r"(?: \w+){0,5} (?:that|dass|que|che|dat|że|что)$"
    r"|(?<=stimmt nicht )dass$|(?<=heisst nicht )dass$|(?<=bedeutet nicht )dass$|(?<=glaube nicht )dass$"
)
_THAT = re.compile(r"(?:that|dass|daß|que|che|dat|że|что)\b")
_ASIDE = re.compile(r"(?:,[^,]{1,60},|\([^()]{1,60}\)|[–—][^–—]{1,60}[–—])\s*")
_CONDITION = re.compile(r"\b(?:if|when|although|though)\b")
_TURN = re.compile(r"\b(?:but|and|doubt|surprising|aber|sondern|mais|pero|sino|ma|mas|maar|ale|но)\b")
_NEEDS_A_VERB = re.compile(r"(?:\b(?:do|does|did|must|should|may|will|is|are) not|n t|cannot|^no one|^nobody|^not)$")


def negation_cut_off(piece: Piece, index: PageIndex, span: Span) -> str | None:
    """The words of the page's sentence, just before or after the piece, that reverse it."""
    before = _before(piece, index, span[0]) or _further_back(piece, index, span[0])
    return before or (None if piece.cut else _after(piece, index, span[1]))


def _further_back(piece: Piece, index: PageIndex, start: int) -> str | None:
    """A negation that reaches past a comma or over many words, where its wording shows that it does."""
    words = _SENTENCE_END.split(index.text[max(start - _SENTENCE_CHARS, 0) : start])[-1].strip()
    if not words:
        return None
    loose = loose_form(words)
    if (sweeping := _SWEEPING.match(loose)) and not _ASIDE.sub("", words).rstrip(",").count(","):
        rest = loose_form(_ASIDE.sub(" ", words))[sweeping.end() :]
        return words if len(rest.split()) <= _MOST_OPENING_WORDS else None
    if that := _THAT.match(piece.loose):
        loose = f"{loose} {that[0]}"
    if belief := _BELIEF.search(loose):
        near = " ".join(loose[: belief.start()].split()[-3:])
        is_denied = negates(_IDIOMS.sub("", near), index.page.language) and not _TURN.search(f"{near} {belief[0]}")
        return words if is_denied else None
    opening, *rest_of_it = _ASIDE.split(words)
    is_broken_off = len(rest_of_it) == 1 and not rest_of_it[0] and _NEEDS_A_VERB.search(loose_form(opening))
    is_short = len(opening.split()) <= _MOST_OPENING_WORDS
    return words if is_broken_off and is_short and not _CONDITION.search(loose_form(opening)) else None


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
