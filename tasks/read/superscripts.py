"""Raised text is a note's marker, which a quote may leave out, or a power, which it may not."""

import re

from citewatch.tasks.read.marked_text import INSERT_END, INSERT_START

NOTE_MARKER = re.compile(r"\s*(?:[\[(].{1,30}[\])]|[*∗†‡§¶]+|[a-d]|[ivx]{1,5}|\d{1,3}(?:\s?[-–,]\s?\d{1,3})*\)?)[\s,]*")

_POWER = re.compile(r"[-−–+]?\d+(\.\d+)?")
_ASIDE = re.compile(r"TM|SM|MC|MD|:\s?\d[\d\s,–-]*")  # a trade mark, or the page that follows a note's marker
_ENDS_IN_NUMBER = re.compile(r"\d$(?<!\b(?:1[5-9]|20)\d\d)")  # but not in a year
_ENDS_IN_UNIT = re.compile(r"(?:\b|\d)(?:[a-zA-Zµμм]|[kcdmnµμ]m|ft|yd|mi|mc|км|см|мм)$")
_RAISE = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")


def marked_superscript(raised: str, before: str) -> str:
    """Raised text as the page's text holds it. Ten squared is neither 10 nor 102."""
    if power := _POWER.fullmatch(raised):
        if _ENDS_IN_NUMBER.search(before):
            return f"^{raised}" if power[1] else raised.translate(_RAISE)
        if _ENDS_IN_UNIT.search(before):
            return raised.replace("-", "−").replace("–", "−")
    return (
        f"{INSERT_START}{raised}{INSERT_END}" if NOTE_MARKER.fullmatch(raised) or _ASIDE.fullmatch(raised) else raised
    )
