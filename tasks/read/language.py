"""A page's language and length, from what it declares and from its script."""

import re
from typing import NamedTuple


class _Script(NamedTuple):
    letters: re.Pattern[str]
    languages: tuple[str, ...]
    presumed: str | None  # the language to assume when none that fits is declared


def _script(letters: str, languages: str, presumed: str | None = None) -> _Script:
    return _Script(re.compile(f"[{letters}]+"), tuple(languages.split()), presumed)


_KANA = re.compile("[\u3041-\u30fa]")
_SCRIPTS = (
    _script("\u3041-\u30ff\u3400-\u9fff", "zh ja yue wuu", "zh"),
    _script("\uac00-\ud7a3", "ko", "ko"),
    _script("\u0400-\u052f", "ru uk be bg sr mk kk ky mn tg tt uz ba"),
    _script("\u0600-\u06ff", "ar fa ur ps ku ckb ug sd"),
    _script("\u0900-\u097f", "hi mr ne sa"),
    _script("\u0590-\u05ff", "he yi", "he"),
    _script("\u0370-\u03ff", "el grc", "el"),
    _script("\u0e00-\u0e7f", "th", "th"),
    _script("\u0980-\u09ff", "bn as", "bn"),
    _script("\u0b80-\u0bff", "ta", "ta"),
    _script("\u0530-\u058f", "hy", "hy"),
    _script("\u10a0-\u10ff", "ka", "ka"),
)
_PRIMARY_TAG = re.compile(r"\s*([a-z]{2,3})(?![a-z])")
_SAMPLE_CHARS = 1000
_DENSE_RUN = re.compile("[\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3]+")
_EXTRA_WEIGHT_OF_DENSE = 1.5


def page_language(declared: str | None, text: str) -> str | None:
    """The declared language, unless the text's script rules it out, as it does for a template's `lang="en"`."""
    tag = match[1] if (match := _PRIMARY_TAG.match((declared or "").lower())) and match[1] != "und" else None
    sample = text[:: len(text) // _SAMPLE_CHARS + 1]
    if len(sample.encode()) < 1.3 * len(sample):
        return tag
    for script in _SCRIPTS:
        if (letters := sum(map(len, script.letters.findall(sample)))) > len(sample) / 3:
            if script.presumed == "zh" and len(_KANA.findall(sample)) > letters / 10:
                return "ja"
            return tag if tag in script.languages else script.presumed
    return tag


def weighted_chars(text: str) -> int:
    """The length in characters of Latin script that would say as much: Chinese, Japanese and Korean are denser."""
    if text.isascii() or len(text.encode("ascii", "ignore")) > 0.9 * len(text):
        return len(text)
    return len(text) + int(_EXTRA_WEIGHT_OF_DENSE * sum(map(len, _DENSE_RUN.findall(text))))
