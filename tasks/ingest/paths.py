"""Nested paths such as `answer.sources[].url`. A list on the way is gone through, with or without its `[]`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from citewatch.tasks.ingest.limits import MAX_NESTING
from citewatch.tasks.ingest.values import Object, unpacked

Place = tuple[int, ...]  # the index in each list that was gone through


def plain_name(name: object) -> str:
    """`Source URL`, `sourceUrl` and `source_url` are one name."""
    return re.sub(r"[\W_]+", "", str(name)).lower()


@lru_cache(maxsize=256)
def steps_of(path: str) -> tuple[str, ...]:
    return tuple(step for step in map(plain_name, re.split(r"[.\[\]]", path)) if step)


def values_at(record: object, path: str) -> Iterator[tuple[Place, Object, object]]:
    """Each value at the path, with its place and the object that holds it."""
    return _follow(record, steps_of(path), (), {})


def value_at(record: object, path: str) -> object:
    return next((value for _, _, value in values_at(record, path)), None)


def _follow(
    value: object, steps: tuple[str, ...], place: Place, holder: Object
) -> Iterator[tuple[Place, Object, object]]:
    if steps or (isinstance(value, str) and value.startswith("[")):
        value = unpacked(value)
    if isinstance(value, list):
        if steps and steps[0].isdecimal():
            for item in value[int(steps[0]) :][:1]:
                yield from _follow(item, steps[1:], place, holder)
        elif len(place) < MAX_NESTING:
            for index, item in enumerate(value):
                yield from _follow(item, steps, (*place, index), holder)
    elif not steps:
        yield place, holder, value
    elif isinstance(value, dict):
        keys = _keys_by_name(tuple(value))
        for taken in range(1, len(steps) + 1):  # A key may itself hold dots.
            if (key := keys.get("".join(steps[:taken]))) is not None:
                yield from _follow(value[key], steps[taken:], place, value)
                return


@lru_cache(maxsize=256)
def _keys_by_name(keys: tuple[str, ...]) -> dict[str, str]:
    return {plain_name(key): key for key in keys}
