"""From an untrusted URL to one that may be requested."""

import re
from urllib.parse import quote, urlsplit

from yarl import URL

from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch.failures import FetchError
from citewatch.tasks.sites import host_of

_LONGEST_URL = 16_384
_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
_BEFORE_QUERY = re.compile(r"^[^?]*")
# What is already escaped stays as it is: a signed URL breaks when it is spelled anew.
_SENT_AS_IS = "%/?:@!$&'()*+,;=[]|^"

_PROVIDER_REDIRECTS = (("vertexaisearch.cloud.google.com", "/grounding-api-redirect"),)


def target_of(text: str, base: URL | None = None) -> URL:
    """The URL as a browser would send it, less any user name, password and fragment; or `FetchError`."""
    try:
        return _parse(text, base)
    except ValueError as error:
        cause = "the URL has characters that cannot be sent" if isinstance(error, UnicodeError) else str(error)
        raise FetchError(Outcome.BAD_URL, cause if base is None else f"redirected to {text[:100]}: {cause}") from None


def host_in(url: URL) -> str:
    return url.raw_host or ""


def origin_of(url: URL) -> str:
    return f"{url.scheme}://{url.raw_authority}"


def is_provider_redirect(url: URL) -> bool:
    return any(url.raw_host == host and url.path.startswith(path) for host, path in _PROVIDER_REDIRECTS)


def _parse(text: str, base: URL | None) -> URL:
    text = text.strip().partition("#")[0]
    if len(text) > _LONGEST_URL:
        raise ValueError(f"the URL is over {_LONGEST_URL:,} characters long")
    if "\\" in text:
        text = _BEFORE_QUERY.sub(lambda found: found[0].replace("\\", "/"), text)
    scheme = _SCHEME.match(text)
    if scheme and scheme[1].lower() not in ("http", "https"):
        raise ValueError(f"only http and https are fetched, not {scheme[1][:20]}")
    if not scheme:
        if base is None:
            raise ValueError("the URL does not begin with http:// or https://")
        text = str(base.join(URL(text, encoded=True)))

    parts = urlsplit(text)
    host = host_of(f"{parts.scheme}://{parts.netloc}")
    if not host:
        raise ValueError("the URL has no valid host")
    if parts.port == 0:
        raise ValueError("the URL names port 0")
    authority = f"[{host}]" if ":" in host else host
    if parts.port not in (None, 443 if parts.scheme == "https" else 80):
        authority += f":{parts.port}"
    path = _without_dot_segments(_escaped(parts.path)) or "/"
    return URL.build(
        scheme=parts.scheme, authority=authority, path=path, query_string=_escaped(parts.query), encoded=True
    )


def _escaped(text: str) -> str:
    return quote(text, safe=_SENT_AS_IS, errors="surrogateescape")


def _without_dot_segments(path: str) -> str:
    if "/." not in path:
        return path
    kept: list[str] = []
    segments = path.split("/")[1:]
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if segments[-1] in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)
