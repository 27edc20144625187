"""Looks into JSON values of unknown shape. What is not of the expected type counts as absent.

A nested path is written as `answer.sources[].url`. Lists on the way are searched item by item, with or without `[]`.
"""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import orjson

from citewatch.tasks.ingest.limits import MAX_NESTING, TOO_DEEP, UnreadableRowError

Object = dict[str, Any]

_LOOKS_LIKE_JSON = re.compile(r"""\s*(\{\s*["'}]|\[\s*["'\[\]{]|"(\{|\[|\\"))""")
_AFTER_PREFIX = re.compile(r"""(?P<prefix>[^{"]{0,300}?)(?P<value>\[?\{\s*["'].*[}\]])[\s,]*+""", re.DOTALL)
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d([.,]\d+)?(Z| ?[-+]\d\d:?\d\d)?")
_MAX_PYTHON_LITERAL_CHARS = 1_000_000
ListIndexes = tuple[int, ...]  # the index in each list that was gone through


def mapping(value: object) -> Object:
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def mappings(value: object) -> list[Object]:
    """The objects in a list, or a lone object."""
    return [value] if isinstance(value, dict) else [item for item in listed(value) if isinstance(item, dict)]


def text(value: object) -> str:
    return value if isinstance(value, str) else ""


def number(value: Object, *keys: str) -> int | None:
    """The first of these members that is a whole number and not negative."""
    return next((value[key] for key in keys if isinstance(value.get(key), int) and value[key] >= 0), None)


def first(value: Object, *keys: str) -> Any:
    """The first of these members that is filled, as one thing may have several spellings."""
    return next((value[key] for key in keys if value.get(key)), None)


def parse_json(source: str) -> object:
    """Parses JSON leniently. Raises ValueError for what is not JSON."""
    try:
        return orjson.loads(source)
    except orjson.JSONDecodeError:
        pass
    try:
        # Loggers write NaN, raw tabs and half surrogate pairs, which only the slower parser takes.
        return json.loads(source, strict=False)
    except RecursionError:
        raise UnreadableRowError(TOO_DEEP) from None


def unpacked(value: object) -> object:
    """The structure inside a string, if it holds JSON, or Python's spelling of it as pandas writes that."""
    while isinstance(value, str) and _LOOKS_LIKE_JSON.match(value):
        try:
            value = parse_json(value)
        except ValueError:
            return _python_literal(str(value))
    return value


def after_prefix(line: str) -> Object | list[Any] | None:
    """The structure that follows a logger's time, level or words."""
    if not (match := _AFTER_PREFIX.fullmatch(line)):
        return None
    value = unpacked(re.sub(r",\s*\}$", "}", match["value"]))
    if isinstance(value, dict) and (time := time_in(match["prefix"])):
        return {"asctime": time, **value}
    return value if isinstance(value, dict | list) else None


def time_in(prefix: str) -> str | None:
    return match[0] if (match := _TIME.search(prefix)) else None


def _python_literal(source: str) -> object:
    if len(source) > _MAX_PYTHON_LITERAL_CHARS:
        return source
    try:
        with warnings.catch_warnings(action="ignore"):
            return orjson.loads(orjson.dumps(ast.literal_eval(source.strip())))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return source


def plain_name(name: object) -> str:
    """The name in lower case without separators, so that `Source URL` equals `sourceUrl` and `source_url`."""
    return re.sub(r"[\W_]+", "", str(name)).lower()


@lru_cache(maxsize=256)
def steps_of(path: str) -> tuple[str, ...]:
    return tuple(step for step in map(plain_name, re.split(r"[.\[\]]", path)) if step)


def values_at(record: object, path: str) -> Iterator[tuple[ListIndexes, Object, object]]:
    """Each value at the path, with its list indexes and the object that holds it."""
    return _follow(record, steps_of(path), (), {})


def value_at(record: object, path: str) -> object:
    return next((value for _, _, value in values_at(record, path)), None)


def _follow(
    value: object, steps: tuple[str, ...], place: ListIndexes, holder: Object
) -> Iterator[tuple[ListIndexes, Object, object]]:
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
