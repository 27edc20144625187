"""Writes rows as JSON Lines."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO

import orjson

from citewatch.schemas.errors import BadInputError, CitewatchError


def to_json(value: object) -> bytes:
    return orjson.dumps(value, _plain, orjson.OPT_UTC_Z | orjson.OPT_NON_STR_KEYS | orjson.OPT_APPEND_NEWLINE)


def write_json_lines(out: str | os.PathLike[str], rows: Iterable[object]) -> None:
    with output_file(out) as file:
        file.writelines(map(to_json, rows))


def check_writable(out: str | os.PathLike[str] | None, flag: str = "--out") -> None:
    """Refuses a hopeless `--out` before the work, not after it."""
    if out is None or out == "-":
        return
    path = Path(out).absolute()
    existing = next(place for place in (path, *path.parents) if place.exists())
    if existing.is_dir() == (existing == path) or not os.access(existing, os.W_OK):
        raise BadInputError(f"Cannot write a file at {out}. Name another with {flag}.")


@contextmanager
def output_file(out: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """`-` is standard output."""
    if out == "-":
        yield sys.stdout.buffer
        return
    try:
        Path(out).parent.mkdir(parents=True, exist_ok=True)
        with Path(out).open("wb") as file:
            yield file
    except OSError as error:
        raise CitewatchError(f"Cannot write {out}: {error.strerror}.") from error


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        return float(value)
    return value.hex() if isinstance(value, bytes) else str(value)
