"""The language of a page or a passage, and a text's length in any script."""

import re

import pycld2

_PRIMARY_TAG = re.compile(r"\s*([a-z]{2,3})(?![a-z])")
_SAMPLE_CHARS = 1500
_LEAST_PERCENT = 80
_CURRENT_TAGS = {"iw": "he", "jw": "jv"}  # CLD2 has the withdrawn ones
_DENSE_RUN = re.compile("[\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3]+")
_EXTRA_WEIGHT_OF_DENSE = 1.5


def page_language(declared: str | None, text: str) -> str | None:
    """The declared language, or else the text's. Text in another script than Latin overrules a template's "en"."""
    tag = match[1] if (match := _PRIMARY_TAG.match((declared or "").lower())) and match[1] != "und" else None
    spread = text[:: len(text) // _SAMPLE_CHARS + 1]
    if tag and len(spread.encode()) < 1.3 * len(spread):
        return tag
    start = max(len(text) - _SAMPLE_CHARS, 0) // 2  # menus stand at the ends
    return language_of(text[start : start + _SAMPLE_CHARS], tag, least_percent=50) or tag


def language_of(text: str, expected: str | None = None, *, least_percent: int = _LEAST_PERCENT) -> str | None:
    """The language of most of the text, or None if that is in doubt. A close call goes to the expected language."""
    text = " ".join(text.split())
    if not text.isprintable():  # CLD2 rejects control characters
        text = "".join(filter(str.isprintable, text))
    is_reliable, _, ((_, code, percent, _), *_) = pycld2.detect(
        text, isPlainText=True, hintLanguageHTTPHeaders=expected or ""
    )
    tag: str = code.partition("-")[0]
    return _CURRENT_TAGS.get(tag, tag) if is_reliable and percent >= least_percent and tag not in ("un", "xx") else None


def weighted_chars(text: str) -> int:
    """The length in characters of Latin script that would say as much: Chinese, Japanese and Korean are denser."""
    if text.isascii() or len(text.encode("ascii", "ignore")) > 0.9 * len(text):
        return len(text)
    return len(text) + int(_EXTRA_WEIGHT_OF_DENSE * sum(map(len, _DENSE_RUN.findall(text))))
