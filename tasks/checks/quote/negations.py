"""Words that turn a statement round, in the web's main languages."""

import re

from citewatch.tasks.checks.quote.forms import loose_form, squeezed

_WORDS_BY_LANGUAGE = {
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
_WORDS = frozenset(loose_form(" ".join(_WORDS_BY_LANGUAGE.values())).split())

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


def has_negation(loose: str, language: str | None) -> bool:
    words = _WORDS.intersection(loose.split()).difference(_FALSE_FRIENDS.get(language or "", ()))
    return bool(words or _CONTRACTION.search(loose) or _INSIDE_WORDS.search(squeezed(loose)))
