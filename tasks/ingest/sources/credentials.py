"""A source's secrets: where they come from, and how they stay out of messages."""

import os
import re
from urllib.parse import quote, unquote

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings.logs import SourceSettings


def secret(name: str | None) -> str | None:
    """The secret of this name, or None if the settings name none."""
    if name is None:
        return None
    if not (value := os.environ.get(name, "").strip()):
        raise BadInputError(f"the environment variable {name} is not set")
    return value


def secret_names(source: SourceSettings) -> list[str]:
    names = (source.url_env, source.password_env, source.token_env, source.key_env, source.secret_env)
    return [name for name in names if name]


def without_secrets(message: str, source: SourceSettings) -> str:
    """Masks the source's secrets in a message, since drivers and servers may quote them."""
    values = [value for name in secret_names(source) if (value := os.environ.get(name, "").strip())]
    in_urls = [part for value in values for part in re.findall(r"(?<=://)[^/@:]*:(.+)@|[?&][^=&]+=([^&]{8,})", value)]
    for value in filter(None, [*values, *("".join(part) for part in in_urls)]):
        for spelling in (value, repr(value)[1:-1], quote(value, safe=""), unquote(value)):
            message = message.replace(spelling, "***")
    return message
