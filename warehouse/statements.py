"""The SQL, one file a statement."""

from functools import cache
from importlib.resources import files

_SQL = files("citewatch.warehouse").joinpath("sql")


@cache
def statement(name: str) -> str:
    """The text of `sql/<name>.sql`."""
    return _SQL.joinpath(f"{name}.sql").read_text(encoding="utf-8")


def statements_in(folder: str) -> list[str]:
    names = sorted(file.name for file in _SQL.joinpath(folder).iterdir() if file.name.endswith(".sql"))
    return [statement(f"{folder}/{name.removesuffix('.sql')}") for name in names]
