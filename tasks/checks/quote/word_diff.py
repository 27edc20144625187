"""How a quote differs from a passage, word by word."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from citewatch.tasks.checks.quote.forms import loose_forms
from citewatch.tasks.checks.quote.words import WRITTEN_WORD

Change = tuple[str, str]  # the page's words and the quote's; equal where they agree

_WORD_AND_SPACE = re.compile(rf"(?:{WRITTEN_WORD.pattern})\s*")
_MOST_CHANGES_TOLD = 3
_MOST_CHARS_TOLD = 60


def word_diff(passage: str, quote: str) -> list[Change]:
    (page_words, page_keys), (quote_words, quote_keys) = _words(passage), _words(quote)
    changes: list[Change] = []
    for tag, page_start, page_end, quote_start, quote_end in _stretches(page_keys, quote_keys):
        on_page = " ".join("".join(page_words[page_start:page_end]).split())
        in_quote = on_page if tag == "equal" else " ".join("".join(quote_words[quote_start:quote_end]).split())
        changes.append((on_page, in_quote))
    return changes


def describe(changes: Sequence[Change]) -> str:
    """As in "page says 4.2, quote says 42"."""
    told = [_describe(*change) for change in changes if change[0] != change[1]]
    more = len(told) - _MOST_CHANGES_TOLD
    return "; ".join(told[:_MOST_CHANGES_TOLD]) + (f"; and {more} more" if more > 0 else "")


def _describe(on_page: str, in_quote: str) -> str:
    on_page, in_quote = _clip(on_page), _clip(in_quote)
    if on_page and in_quote:
        return f"page says {on_page}, quote says {in_quote}"
    return f"quote leaves out {on_page}" if on_page else f"quote adds {in_quote}"


def _clip(words: str) -> str:
    words = words.rstrip(",;.") or words
    return words if len(words) <= _MOST_CHARS_TOLD else words[:_MOST_CHARS_TOLD] + "…"


def _words(text: str) -> tuple[list[str], list[str]]:
    """The written words, each with what follows it up to the next, and their loose forms."""
    written = _WORD_AND_SPACE.findall(text)
    keys = loose_forms(written)
    if all(keys):
        return written, keys
    words: list[str] = []
    for word, key in zip(written, keys, strict=True):
        if key:
            words.append(word)
        elif words:
            words[-1] += word
    return words, list(filter(None, keys))


def _stretches(page_keys: list[str], quote_keys: list[str]) -> list[tuple[str, int, int, int, int]]:
    """Stretches that agree and stretches that differ, in turn."""
    stretches: list[tuple[str, int, int, int, int]] = []
    for tag, page_start, page_end, quote_start, quote_end in Levenshtein.opcodes(page_keys, quote_keys).as_list():
        if tag != "equal" and stretches and stretches[-1][0] != "equal":
            _, page_start, _, quote_start, _ = stretches.pop()
        stretches.append((tag, page_start, page_end, quote_start, quote_end))
    return stretches
