"""The SQL, one file a statement."""

from functools import cache
from importlib.resources import files


@cache
def statement(name: str) -> str:
    """The text of `sql/<name>.sql`."""
    return files("citewatch.warehouse").joinpath(f"sql/{name}.sql").read_text(encoding="utf-8")


@cache
def statements_in(folder: str) -> tuple[str, ...]:
    """The names in `sql/<folder>`, sorted. A view's number puts it after the views that it reads."""
    found = files("citewatch.warehouse").joinpath(f"sql/{folder}").iterdir()
    return tuple(sorted(f"{folder}/{file.name.removesuffix('.sql')}" for file in found if file.name.endswith(".sql")))
