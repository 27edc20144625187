"""Cleans the URLs, quotes and labels that are taken from a log."""

import re

from citewatch.tasks.ingest.limits import MAX_LABEL_CHARS

_USERINFO = re.compile(
    r"""
    (?<=//) (?: [^/?\#]* @                               # user:password@
              | [^/?\#@:\[]*+ : (?!\d*[/?\#]) [^@]{0,256} @   # a password with / ? or # in it, unlike a port
            )
    | ^ (?!mailto:) [^/:@\s]++ : (?!\d*[/?\#]) [^/@\s]*+ @    # no scheme
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WEB_ADDRESS = re.compile(r"\s*(https?://|www\.)", re.IGNORECASE)


def clean_text(text: str) -> str:
    """Strips padding, turns line ends into `\\n`, and replaces what UTF-8 cannot encode."""
    text = text.strip()
    if "\0" in text:
        text = text.strip("\0 \t\r\n")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def clean_url(url: str) -> str:
    """Strips padding, the user name and the password."""
    url = clean_text(url)
    return _USERINFO.sub("", url) if "@" in url else url


def clean_label(value: object) -> str:
    """A plain value as short text. Lists and objects give none, as they may hold anything."""
    if isinstance(value, str):
        return clean_text(value[:MAX_LABEL_CHARS])
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    return "" if value is None or isinstance(value, dict | list | tuple | bytes) else str(value)[:MAX_LABEL_CHARS]


def is_web_address(value: object) -> bool:
    return isinstance(value, str) and _WEB_ADDRESS.match(value) is not None
