"""Finds what plainly are citations in a value that gave none, so that an unknown shape is reported."""

import re
from collections.abc import Iterator
from functools import lru_cache

from citewatch.tasks.ingest import names
from citewatch.tasks.ingest.cleaning import is_web_address
from citewatch.tasks.ingest.limits import MAX_NESTING
from citewatch.tasks.ingest.values import plain_name, text, unpacked

_CITES = re.compile(
    r"(?<!re)citation|cite[ds]?$|^cited|attribution|grounding|footnote|annotation|(?<!p)reference|(?<!re)sources"
)
_NOT_THE_ANSWER = re.compile(r"tool(?!_?reference)|call|result$|^(user|human|system|developer)$", re.IGNORECASE)


def unread_urls(value: object, depth: int = 0, *, is_cited: bool = False) -> Iterator[str]:
    """The URLs under a name or a type such as `citations`, outside the model's inputs and the results of its tools."""
    if isinstance(value, str):
        if is_cited and is_web_address(value):
            yield value
        value = unpacked(value) if "http" in value else None
    if isinstance(value, list) and depth < MAX_NESTING:
        for item in value:
            yield from unread_urls(item, depth + 1, is_cited=is_cited)
    elif isinstance(value, dict) and depth < MAX_NESTING:
        kind = text(value.get("type")) or text(value.get("role"))
        if is_cited or not _NOT_THE_ANSWER.search(kind):
            for key, member in value.items():
                if member and isinstance(member, str | list | dict) and not _is_input(key):
                    yield from unread_urls(member, depth + 1, is_cited=is_cited or _cites(kind) or _cites(key))


@lru_cache(maxsize=1024)
def _cites(name: str) -> bool:
    return _CITES.search(plain_name(name)) is not None


@lru_cache(maxsize=1024)
def _is_input(name: str) -> bool:
    return plain_name(name) in names.INPUTS | {"messages", "toolresult", "trace", "datasources"}
