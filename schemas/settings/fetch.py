"""Settings of the fetcher."""

import ipaddress
import os
import re
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
)

from citewatch.schemas.settings.base import Section


def split_address(text: str) -> tuple[str, int | None]:
    """`127.0.0.1`, `127.0.0.1:8123` or `[::1]:8123` as an address and a port."""
    try:
        parts = urlsplit(f"//{text}")
        return str(ipaddress.ip_address(parts.hostname or "")), parts.port
    except ValueError:
        raise ValueError("write an IP address and perhaps a port, as in 127.0.0.1:8123 or [::1]:8123") from None


def _address(text: str) -> str:
    split_address(text)
    return text


def _host_pattern(text: str) -> str:
    if not re.fullmatch(r"\*|(\*\.)?[\w-]+(\.[\w-]+)*|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*", text, re.ASCII | re.IGNORECASE):
        raise ValueError("write a host in ASCII with no scheme, port or path, as in example.com or *.example.com")
    return text.lower()


def _private_host(text: str) -> str:
    if text == "*":
        raise ValueError("name each host, or use allow_private for all of them")
    return str(ipaddress.IPv6Address(text)) if ":" in text else text


def _document_folder(location: str) -> str:
    if not location or "::" in location or re.match(r"https?:", location, re.IGNORECASE):
        raise ValueError("write a folder, or a URL such as s3://bucket/prefix. For a web server, use --allow-host")
    if re.match(r"\w+://[^/]*@", location):
        raise ValueError("a folder's URL must hold no credentials. Give them in the environment")
    return location


def _one_or_several(given: object) -> object:
    several = [given] if isinstance(given, str | os.PathLike) else given
    if not isinstance(several, list | tuple):
        return given
    return [os.fspath(each) if isinstance(each, os.PathLike) else each for each in several]


def _proxy(secret: SecretStr) -> SecretStr:
    if secret.get_secret_value():
        try:
            parts = urlsplit(secret.get_secret_value())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise ValueError("write the proxy as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT")
    return secret


def _header_value(secret: SecretStr) -> SecretStr:
    if not secret.get_secret_value().isprintable():
        raise ValueError("a header's value cannot hold line breaks or other control characters")
    return secret


HostPattern = Annotated[str, AfterValidator(_host_pattern)]
PrivateHost = Annotated[HostPattern, AfterValidator(_private_host)]
DocumentFolder = Annotated[str, AfterValidator(_document_folder)]
Address = Annotated[str, AfterValidator(_address)]
Proxy = Annotated[SecretStr, AfterValidator(_proxy)]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")]
HeaderValue = Annotated[SecretStr, AfterValidator(_header_value)]


class FetchSettings(Section):
    user_agent: str = Field(
        default="citewatch/0.1 (checks quotes against the pages they cite)", pattern=r"^[!-~][ -~]*$"
    )
    """How we introduce ourselves. Add an address at which a site's owner can reach you."""
    robots: bool = True
    """Obey robots.txt."""
    connections: PositiveInt = 256
    """The most requests at once, to all sites together. Fewer are used under a low limit on open files."""
    per_site: PositiveInt = 2
    """The most requests at once to one site."""
    delay_s: NonNegativeFloat = 0.2
    """The least time between the starts of two requests to one site."""
    max_crawl_delay_s: NonNegativeFloat | None = None
    """A longer `Crawl-delay` in robots.txt counts as this long. The default is to honour any."""
    max_site_s: PositiveFloat = 1800
    """The most time that one site gets of a run. Its other pages are `not_asked`, and left to the second tries."""

    retries: NonNegativeInt = 2
    """How often a request is repeated after a timeout, a reset, or status 408, 429 or 5xx."""
    backoff_s: NonNegativeFloat = 0.5
    """The wait before the first retry. It doubles with each retry."""
    max_retry_after_s: NonNegativeFloat = 60
    """The longest `Retry-After` that is waited for on the spot. A host that asks for more is left to the second try."""
    max_wait_s: NonNegativeFloat = 300
    """How long the second try at the end of a run or a `check` may wait for a `Retry-After`. 0 skips that try."""

    connect_timeout_s: PositiveFloat = 10
    """The time for finding a host and connecting to it."""
    timeout_s: PositiveFloat = 30
    """The time for one request, from connecting to the last byte. Waiting for our own turn does not count."""
    total_timeout_s: PositiveFloat = 60
    """The time for all of one URL's requests together, with its redirects and retries."""
    max_size_bytes: PositiveInt = 25 * 2**20
    """The largest body, after decompression."""
    max_redirects: NonNegativeInt = 10
    """The most redirects that are followed from one URL."""

    allow_private: bool = False
    """Fetch from addresses that are not public, such as 127.0.0.1."""
    private_hosts: Annotated[tuple[PrivateHost, ...], BeforeValidator(_one_or_several)] = ()
    """Hosts that are fetched whatever their address: `wiki.corp.example`, or `*.corp.example` for all under it."""
    documents: Annotated[tuple[DocumentFolder, ...], BeforeValidator(_one_or_several)] = ()
    """Folders or fsspec URLs that hold your own documents. Cited paths, `file://` and `s3://` URLs are read there."""
    follow_provider_redirects: bool = False
    """Fetch Gemini's grounding links, which are redirects on Google's servers. Check your terms with Google first."""
    outage_sites: NonNegativeInt = 10
    """When this many sites are out of reach and none answers, we take our own network to be down. 0 infers nothing."""

    proxy: Proxy | None = None
    """An HTTP proxy for all requests, as `http://USER:PASSWORD@HOST:PORT`."""
    site_proxies: dict[HostPattern, Proxy] = Field(default_factory=dict)
    """The proxy for a host and those under it, in place of `proxy`. An empty string means none."""
    site_headers: dict[HostPattern, dict[HeaderName, HeaderValue]] = Field(default_factory=dict)
    """Headers for a host and those under it, such as the cookie of a subscription. They are never archived."""
    resolve: dict[HostPattern, Address] = Field(default_factory=dict)
    """Where to connect for a host, in place of DNS, as in `{"*.test" = "127.0.0.1:8123"}`."""
    ca_file: Path | None = None
    """A PEM file of certificate authorities to trust beside the system's."""
