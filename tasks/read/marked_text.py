"""Builds `VisibleText` from text with marks in it.

The HTML and PDF readers put marks at line breaks, footnote markers and the like. Here the whitespace is collapsed,
and the marks become offsets.
"""

import re
from collections.abc import Sequence

from citewatch.schemas.pages import Span, VisibleText

LINE_BREAK = "\x1e"  # whitespace to `str.split`, so it does no harm in a tree that is read again
NOTHING = "\0"  # is dropped
# Noncharacters, which Unicode keeps for a program's own use.
INSERT_START, INSERT_END, SEAM, PAGE_START = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"

_MARKS = INSERT_START + INSERT_END + SEAM + PAGE_START
_AS_SPACES = bytes.maketrans(b"\t\n\v\f\r", b"     ")

NOTE_MARKER = re.compile(r"\s*(?:[\[(].{1,30}[\])]|[*∗†‡§¶]+|[a-d]|[ivx]{1,5}|\d{1,3}(?:\s?[-–,]\s?\d{1,3})*\)?)[\s,]*")

CURRENCY_SIGNS = "$€£¥₹₩₽₺"
CLOCK = r"\d{1,2}(?::[0-5]\d){1,2}(?:[.,]\d{1,3})?"

# An insert's digits next to those of a number: 48 and note 3 are neither 483 nor 48.3, though "in 2019.3" is clear.
_DIGITS_AFTER_NUMBER = re.compile(
    rf"{INSERT_START}(?:(?<=\d.)|(?<=\d[.,].)(?<!\b(?:1[5-9]|20)\d\d..)){INSERT_START}*\d+"
)
_NUMBER_AFTER_DIGITS = re.compile(rf"{INSERT_END}(?<=\d.){INSERT_END}*(?=\d)")
_POWER = re.compile(r"[-−–+]?\d+(\.\d+)?")
_ASIDE = re.compile(r"TM|SM|MC|MD|:\s?\d[\d\s,–-]*")  # a trade mark, or the page that follows a note's marker
_ENDS_IN_NUMBER = re.compile(r"\d$(?<!\b(?:1[5-9]|20)\d\d)")  # but not in a year
_ENDS_IN_UNIT = re.compile(r"(?:\b|\d)(?:[a-zA-Zµμм]|[kcdmnµμ]m|ft|yd|mi|mc|км|см|мм)$")
_COUNTING_STEPS = (1, 2, 3, 4, 5, 10)
_RAISE = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")


def to_visible_text(marked: str) -> VisibleText:
    """One block a line, single spaces, and the marks turned into offsets."""
    # Bytes split faster, and do not take LINE_BREAK for whitespace.
    spaced = single_spaced(marked.replace("\xa0", " ").encode().translate(_AS_SPACES, NOTHING.encode())).decode()
    spaced = _DIGITS_AFTER_NUMBER.sub(lambda digits: digits[0].translate(_RAISE), spaced)
    spaced = _NUMBER_AFTER_DIGITS.sub(r"\g<0> ", spaced)
    first, *marks_and_parts = _split_at_marks("\n".join(filter(None, map(str.strip, spaced.split(LINE_BREAK)))))
    parts = [first.rstrip()]
    length, space = len(parts[0]), first[len(parts[0]) :]
    inserts: list[Span] = []
    offsets: dict[str, list[int]] = {INSERT_START: [], SEAM: [], PAGE_START: []}
    waiting: list[str] = []  # marks that stand before the next word
    for mark, part in zip(marks_and_parts[::2], marks_and_parts[1::2], strict=True):
        if mark != INSERT_END:
            waiting.append(mark)
        elif INSERT_START in waiting:
            waiting.remove(INSERT_START)
        elif offsets[INSERT_START]:
            inserts.append((offsets[INSERT_START].pop(), length))
        if words := part.strip():
            space += part[: part.index(words[0])]
            separator = "" if not length else "\n" if "\n" in space else space[:1]
            for waiting_mark in waiting:
                offsets[waiting_mark].append(length + len(separator))
            parts += separator, words
            length, space, waiting = length + len(separator) + len(words), part[len(part.rstrip()) :], []
        else:
            space += part
    page_starts = offsets[PAGE_START] + [length] * waiting.count(PAGE_START)
    return VisibleText("".join(parts), tuple(sorted(inserts)), tuple(page_starts), tuple(offsets[SEAM]))


def _split_at_marks(text: str) -> list[str]:
    """Splits into text, mark, text, mark and so on."""
    for mark in _MARKS:
        text = text.replace(mark, NOTHING + mark + NOTHING)
    return text.split(NOTHING)


def marked_superscript(raised: str, before: str) -> str:
    """Writes a superscript as a power, which a quote must keep, or as a note's marker, which it may leave out."""
    if power := _POWER.fullmatch(raised):
        if _ENDS_IN_NUMBER.search(before):
            return f"^{raised}" if power[1] else raised.translate(_RAISE)
        if _ENDS_IN_UNIT.search(before):
            return raised.replace("-", "−").replace("–", "−")
    if NOTE_MARKER.fullmatch(raised) or _ASIDE.fullmatch(raised):
        return as_insert(raised)
    return f"^{raised}" if raised[:1].isdigit() and before[-1:].isdigit() else raised


def as_insert(text: str) -> str:
    return f"{INSERT_START}{text}{INSERT_END}"


def counting_up(labels: Sequence[str]) -> list[int]:
    """The places of the labels that are in a series of three or more: numbers in even steps, or ever later times."""
    values = [[int(part) for part in re.split("[:.,]", label)] for label in labels]
    places: set[int] = set()
    for n in range(len(labels) - 2):
        first, second, third = values[n : n + 3]
        if len(first) == len(second) == len(third) == 1:
            in_series = second[0] - first[0] == third[0] - second[0] and second[0] - first[0] in _COUNTING_STEPS
        else:
            in_series = 1 < len(first) == len(second) == len(third) and first < second < third
        if in_series:
            places.update(range(n, n + 3))
    return sorted(places)


def single_spaced(text: bytes) -> bytes:
    """Collapses runs of spaces, in text with no other ASCII whitespace. It is faster than splitting into words."""
    return b" ".join(filter(None, map(bytes.strip, text.split(b"  "))))
