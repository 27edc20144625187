"""Writes the page's data, with secrets masked. It comes as scripts, because a page opened from disk may not fetch."""

import re
from collections.abc import Iterable
from typing import Any

import orjson

from citewatch.schemas.secret_urls import mask_secrets
from citewatch.tasks.publish.dashboard.destination import Destination

_PARAMETER = re.compile(r"[?&;#][\w.%\[\]-]+=")


def write_data(destination: Destination, name: str, content: object) -> None:
    _write(destination, name, orjson.dumps(_masked(content)))


def write_rows(destination: Destination, name: str, rows: Iterable[str]) -> None:
    """Writes a list whose rows are JSON already."""
    masked = (orjson.dumps(_masked(orjson.loads(row))).decode() if _may_hold_secret(row) else row for row in rows)
    _write(destination, name, f"[{','.join(masked)}]".encode())


def _write(destination: Destination, name: str, json: bytes) -> None:
    """Each `<` is escaped, so the script holds no markup even if a server sends it as HTML."""
    destination.write(f"{name}.js", b'citewatch.receive("%s",%s);\n' % (name.encode(), json.replace(b"<", rb"\u003c")))


def _may_hold_secret(text: str) -> bool:
    """Whether it has a parameter or a password's `@`. Most data has neither, and is spared the masking."""
    return "@" in text or ("=" in text and _PARAMETER.search(text) is not None)


def _masked(value: Any) -> Any:
    if isinstance(value, str):
        return mask_secrets(value) if _may_hold_secret(value) else value
    if isinstance(value, dict):
        return {name: _masked(each) for name, each in value.items()}
    return [_masked(each) for each in value] if isinstance(value, list) else value
