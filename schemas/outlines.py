"""A report as headed lists of sentences, so that the terminal, markdown and an alert all say the same."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

Escape = Callable[[str], str]  # makes text from a log or a page safe for where it is shown


class OutlinePart(NamedTuple):
    heading: str
    lines: list[str]


def as_text(parts: Iterable[OutlinePart], emphasised: Escape = str) -> Iterator[str]:
    for number, (heading, lines) in enumerate(parts):
        yield from [""] if number else []
        yield emphasised(heading)
        yield from (f"  {line}" for line in lines)


def as_markdown(parts: Iterable[OutlinePart]) -> Iterator[str]:
    for number, (heading, lines) in enumerate(parts):
        yield from ("", f"### {heading}", "") if number else (f"## {heading}", "")
        yield from (f"- {line}" for line in lines)


def code_span(line: str) -> str:
    """One line of text as markdown that can hold no markup, link or mention. Escapes would not stop the last two."""
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if "`" in line or not line else f"`{line}`"
