"""Builds `VisibleText` from text with marks in it.

The HTML and PDF readers put marks at line breaks, footnote markers and the like. Here the whitespace is collapsed,
and the marks become offsets.
"""

import re

from citewatch.schemas.pages import Span, VisibleText

LINE_BREAK = "\x1e"  # whitespace to `str.split`, so it does no harm in a tree that is read again
NOTHING = "\0"  # is dropped
# Noncharacters, which Unicode keeps for a program's own use.
INSERT_START, INSERT_END, SEAM, PAGE_START = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"

_MARKS = INSERT_START + INSERT_END + SEAM + PAGE_START
_AS_SPACES = bytes.maketrans(b"\t\n\v\f\r", b"     ")

NOTE_MARKER = re.compile(r"\s*(?:[\[(].{1,30}[\])]|[*∗†‡§¶]+|[a-d]|[ivx]{1,5}|\d{1,3}(?:\s?[-–,]\s?\d{1,3})*\)?)[\s,]*")

_POWER = re.compile(r"[-−–+]?\d+(\.\d+)?")
_ASIDE = re.compile(r"TM|SM|MC|MD|:\s?\d[\d\s,–-]*")  # a trade mark, or the page that follows a note's marker
_ENDS_IN_NUMBER = re.compile(r"\d$(?<!\b(?:1[5-9]|20)\d\d)")  # but not in a year
_ENDS_IN_UNIT = re.compile(r"(?:\b|\d)(?:[a-zA-Zµμм]|[kcdmnµμ]m|ft|yd|mi|mc|км|см|мм)$")
_RAISE = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")


def to_visible_text(marked: str) -> VisibleText:
    """One block a line, single spaces, and the marks turned into offsets."""
    # Bytes split faster, and do not take LINE_BREAK for whitespace.
    spaced = single_spaced(marked.replace("\xa0", " ").encode().translate(_AS_SPACES, NOTHING.encode())).decode()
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
    return (
        f"{INSERT_START}{raised}{INSERT_END}" if NOTE_MARKER.fullmatch(raised) or _ASIDE.fullmatch(raised) else raised
    )


def single_spaced(text: bytes) -> bytes:
    """Collapses runs of spaces, in text with no other ASCII whitespace. It is faster than splitting into words."""
    return b" ".join(filter(None, map(bytes.strip, text.split(b"  "))))
