"""Writes the page's data. It comes as scripts, because a page opened from disk may not fetch."""

from typing import Any

import orjson

from citewatch.schemas.secret_urls import mask_secrets
from citewatch.tasks.publish.dashboard.destination import Destination


def write_data(destination: Destination, name: str, content: object) -> None:
    """Masks the secrets in URLs, and escapes each `<`, so that there is no markup even if it is served as HTML."""
    json = orjson.dumps(_masked(content)).replace(b"<", rb"\u003c")
    destination.write(f"{name}.js", b'citewatch.receive("%s",%s);\n' % (name.encode(), json))


def _masked(value: Any) -> Any:
    if isinstance(value, str):
        if "=" not in value and "@" not in value:  # it has no parameter and no password
            return value
        if "\n" in value:
            return "\n".join(map(_masked, value.split("\n")))
        return mask_secrets(value)
    if isinstance(value, dict):
        return {name: _masked(each) for name, each in value.items()}
    return [_masked(each) for each in value] if isinstance(value, list) else value
