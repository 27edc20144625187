"""Words as they stand in a text, and how many there are."""

import re

from citewatch.tasks.checks.quote.forms import HAN, KANA, UNSPACED, UNSPACED_ALPHABETS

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


def word_count(text: str) -> float:
    """Characters of scripts without spaces count as parts of a word."""
    spaced = len(_SPACED_WORD.findall(text.replace("...", " ")))
    if text.isascii() or not _UNSPACED_CHAR.search(text):
        return spaced
    return spaced + sum(share * len(script.findall(text)) for script, share in _WORDS_PER_CHAR)


def is_long_enough(quote: str) -> bool:
    """A shorter quote could match by accident."""
    return word_count(quote) >= MIN_QUOTE_WORDS
