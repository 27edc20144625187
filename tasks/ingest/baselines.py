"""Reads the `--out` of an earlier check or run."""

import os
from pathlib import Path

import orjson

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.verdicts import Kind, Verdict
from citewatch.tasks.ingest.decoding import decode_text
from citewatch.tasks.ingest.formats.json_lines import is_filler
from citewatch.warehouse.views import Row

_TEXTS = ("url", "site", "quote", "kind", "verdict", "page_unreadable", "judge_version", "document_sha256")
_ADVICE = "A baseline is the --out of an earlier check."


def read_baseline(path: str | os.PathLike[str]) -> list[Row]:
    """Any line that is no judgement is refused, since a baseline with rows missing would give another answer."""
    try:
        text = decode_text(Path(path).read_bytes(), os.fspath(path))
    except OSError as error:
        raise BadInputError(f"{path}: {error.strerror}. {_ADVICE}") from None
    lines = enumerate(text.split("\n"), start=1)
    rows = [_judgement(line, f"{path}, line {number}") for number, line in lines if not is_filler(line)]
    if not rows:
        raise BadInputError(f"{path} has no rows. {_ADVICE}")
    return rows


def _judgement(line: str, place: str) -> Row:
    try:
        value = orjson.loads(line.strip().lstrip("\ufeff"))
    except orjson.JSONDecodeError:
        raise BadInputError(f"{place}: not JSON. {_ADVICE}") from None
    row = {
        name: value[name] if isinstance(value, dict) and isinstance(value.get(name), str) else None for name in _TEXTS
    }
    for name, is_valid in (
        ("verdict", row["verdict"] in set(Verdict)),
        ("kind", row["kind"] in set(Kind)),
        ("url", row["url"]),
    ):
        if not is_valid:
            raise BadInputError(f"{place}: the row has no valid `{name}`. {_ADVICE}")
    return row
