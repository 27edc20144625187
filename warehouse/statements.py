"""The SQL, one file a statement."""

import re
from functools import cache, lru_cache
from importlib.resources import files

_COMMENT = re.compile(r"^\s*--.*", re.MULTILINE)
_DEFINED_NAME = re.compile(r"CREATE (?:VIEW|MACRO) (\w+)")


@cache
def statement(name: str) -> str:
    """The text of `sql/<name>.sql`."""
    return files("citewatch.warehouse").joinpath(f"sql/{name}.sql").read_text(encoding="utf-8")


@cache
def all_definitions() -> tuple[str, ...]:
    """The statements that define macros and views. A view's number puts it after the views that it reads."""
    sql = files("citewatch.warehouse").joinpath("sql")
    found = [(folder, file.name) for folder in ("macros", "views") for file in sql.joinpath(folder).iterdir()]
    return tuple(f"{folder}/{name.removesuffix('.sql')}" for folder, name in sorted(found) if name.endswith(".sql"))


@lru_cache(maxsize=512)
def needs_of(sql: str) -> tuple[frozenset[str], tuple[str, ...]]:
    """Every word that the SQL may use as a table's name, and the definitions that it needs, in their order."""
    words, needed = _words(sql), []
    for definition in reversed(all_definitions()):
        if not words.isdisjoint(_DEFINED_NAME.findall(statement(definition))):
            needed.append(definition)
            words |= _words(statement(definition))
    return words, tuple(reversed(needed))


def _words(sql: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", _COMMENT.sub("", sql).lower()))
