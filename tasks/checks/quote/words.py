"""Splits a text into words, counts them, and finds negations in the web's main languages."""

import re

from citewatch.tasks.checks.quote.forms import HAN, KANA, UNSPACED, UNSPACED_ALPHABETS, loose_form, squeezed

MIN_QUOTE_WORDS = 8

# A word with the punctuation that clings to it, or one character of a script without spaces.
WRITTEN_WORD = re.compile(rf"[^\s{UNSPACED}]+|\S[\u3099\u309a\uff9e\uff9f]?[、。，！？；」』）”]*")

_SPACED_WORD = re.compile(rf"[^\W_{UNSPACED}][^\s…{UNSPACED}]*")
_UNSPACED_CHAR = re.compile(f"[{UNSPACED}]")
_WORDS_PER_CHAR = (
    (re.compile(f"[{HAN}]"), 0.6),
    (re.compile(f"[{KANA}]"), 0.4),
    (re.compile(f"[{UNSPACED_ALPHABETS}]"), 0.25),
)

_NEGATIONS_BY_LANGUAGE = {
    "en": "not no never none nor neither nothing nobody nowhere without cannot non hardly scarcely barely",
    "de": "nicht nichts nie niemals niemand nirgends kein keine keinem keinen keiner keines keineswegs keinesfalls"
    " ohne weder kaum",
    "fr": "ne pas non jamais aucun aucune rien sans ni nul nulle guère nullement",
    "es": "no nunca jamás ningún ninguna ninguno nada nadie sin ni tampoco",
    "pt": "não nunca jamais nenhum nenhuma nada ninguém sem nem",
    "it": "non mai nessun nessuna nessuno niente nulla senza né neanche nemmeno",
    "nl": "niet niets geen nooit niemand zonder noch",
    "sv": "inte ej icke aldrig ingen inget inga utan",
    "da": "ikke ikkje aldri aldrig ingen intet uden uten",
    "fi": "ei eivät emme ette eikä koskaan ilman",
    "pl": "nie nigdy żaden żadna żadne żadnych bez ani",
    "cs": "ne není nejsou nebyl nebyla nebylo nikdy žádný žádná žádné bez nije nisu",
    "ro": "nu niciodată niciun nicio fără nici",
    "hu": "nem sem soha nincs nélkül",
    "tr": "değil değildir yok yoktur asla hiç hiçbir",
    "ru": "не нет ни никогда никто ничего нельзя без",
    "uk": "не ні немає ніколи без",
    "el": "δεν δε μη μην όχι ποτέ χωρίς ούτε",
    "ar": "لا لم لن ليس ليست غير دون بدون ولا ولم ولن",
    "fa": "نه نیست نمی هرگز بدون نہیں",
    "he": "לא אין אינו אינה אינם בלי ללא ולא שלא",
    "hi": "नहीं न मत बिना না নয়",
    "id": "tidak tak bukan belum tanpa jangan",
    "vi": "không chưa chẳng",
    "ko": "안 못",
}
_NEGATIONS = frozenset(loose_form(" ".join(_NEGATIONS_BY_LANGUAGE.values())).split())
_NEGATIONS_OF = {language: frozenset(loose_form(words).split()) for language, words in _NEGATIONS_BY_LANGUAGE.items()}

# Everyday words of one language that negate in another.
_FALSE_FRIENDS = {
    "de": {"mai", "noch", "ei"},
    "en": {"sin", "nu"},
    "fr": {"mai"},
    "it": {"ne"},
    "nl": {"nu"},
    "pt": {"no"},
    "sv": {"nu", "ni"},
    "da": {"nu"},
    "ro": {"mai", "ei", "ne", "ani"},
    "tr": {"ne"},
}
_CONTRACTION = re.compile(r"(?:\b(?:ca|wo|do|does|did|is|are|was|were|has|have|had|ai|sha|\w+ld|must|need)n t|\bn)\b")
_INSIDE_WORDS = re.compile("[不没沒無无非未别勿莫]|な[いかく]|ませ|ず|않|없|아니|못|ไม่|มิ")


def word_count(text: str) -> float:
    """The number of words. In scripts without spaces, a character counts as a part of a word."""
    spaced = len(_SPACED_WORD.findall(text.replace("...", " ")))
    if text.isascii() or not _UNSPACED_CHAR.search(text):
        return spaced
    return spaced + sum(share * len(script.findall(text)) for script, share in _WORDS_PER_CHAR)


def is_long_enough(quote: str) -> bool:
    """Whether the quote has enough words not to match by accident."""
    return word_count(quote) >= MIN_QUOTE_WORDS


def negates(loose: str, language: str | None) -> bool:
    """Like `has_negation`, for whole words of the page's language or of English."""
    own = _NEGATIONS_OF.get(language or "", _NEGATIONS)
    words = (own | _NEGATIONS_OF["en"]).intersection(loose.split()).difference(_FALSE_FRIENDS.get(language or "", ()))
    return bool(words or _CONTRACTION.search(f"{loose} ".replace(" n ", " ").removeprefix("n ")))


def has_negation(loose: str, language: str | None) -> bool:
    words = _NEGATIONS.intersection(loose.split()).difference(_FALSE_FRIENDS.get(language or "", ()))
    return bool(words or _CONTRACTION.search(loose) or _INSIDE_WORDS.search(squeezed(loose)))
