"""The SQL, one file a statement."""

from functools import cache
from importlib.resources import files


@cache
def statement(name: str) -> str:
    """The text of `sql/<name>.sql`."""
    return files("citewatch.warehouse").joinpath(f"sql/{name}.sql").read_text(encoding="utf-8")
