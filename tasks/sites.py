"""The host and the site of a URL, in one spelling however the URL spells them."""

import ipaddress
import re
import socket
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import unquote

if TYPE_CHECKING:
    from tldextract import TLDExtract

Value = TypeVar("Value")

_AUTHORITY = re.compile(r"\s*[a-zA-Z][a-zA-Z0-9+.-]*://([^/\\?#]*)")
_HOST_AND_PORT = re.compile(r"(?:\[([0-9a-fA-F:.]+)\]|([^:]+))(?::[^:]*)?")
_NAME = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")
_NUMBER = re.compile(r"[0-9]+|0x[0-9a-f]*")
_LONGEST_NAME = 253
_LONGEST_AUTHORITY = 2048


def host_of(url: str) -> str:
    """The host in lower-case ASCII, with no port, brackets or final dot; "" when there is none."""
    found = _AUTHORITY.match(url)
    return _host_in(found[1]) if found and len(found[1]) <= _LONGEST_AUTHORITY else ""


def site_of(url: str) -> str:
    """The registrable domain or the IP literal; "" when there is none."""
    return site_of_host(host_of(url))


@lru_cache(maxsize=65_536)
def site_of_host(host: str) -> str:
    if "." not in host or is_ip_literal(host):
        return host
    # A top-level domain that the list does not know counts as a suffix of one label.
    suffix_labels = _suffix_list()(host).suffix.count(".") + 1
    return ".".join(host.split(".")[-suffix_labels - 1 :])


def is_ip_literal(host: str) -> bool:
    """Whether a host, as `host_of` spells it, is an IP address."""
    return ":" in host or host.rpartition(".")[2].isdigit()


def entry_for(host: str, table: Mapping[str, Value]) -> Value | None:
    """The most specific entry: `a.test` covers that host and all under it, `*.a.test` only those under it."""
    if not table:
        return None
    keys = [host]
    while "." in host and not is_ip_literal(host):
        host = host.partition(".")[2]
        keys += [f"*.{host}", host]
    return next((table[key] for key in [*keys, "*"] if key in table), None)


def is_among(host: str, names: Collection[str]) -> bool:
    """Whether the host is named as it is, or by a pattern such as `*.a.test`, which covers the names under that."""
    return host in names or any(
        name.startswith("*.") and host.endswith(name[1:]) and not is_ip_literal(host) for name in names
    )


@lru_cache(maxsize=65_536)
def _host_in(authority: str) -> str:
    found = _HOST_AND_PORT.fullmatch(authority.rpartition("@")[2].rstrip())
    if not found:
        return ""
    try:
        if found[1]:
            return str(ipaddress.IPv6Address(found[1]))
        name = _in_ascii(unquote(found[2])).removesuffix(".")
        if len(name) > _LONGEST_NAME or not _NAME.fullmatch(name):
            return ""
        if _NUMBER.fullmatch(name.rpartition(".")[2]):  # browsers read 2130706433 and 0x7f.1 as addresses
            return socket.inet_ntoa(socket.inet_aton(name))
    except (ValueError, OSError):
        return ""
    return name


def _in_ascii(name: str) -> str:
    if name.isascii():
        return name.lower()
    import idna

    try:
        return idna.encode(name, uts46=True).decode()
    except idna.IDNAError:  # browsers still accept what only the older standard allows, such as symbols
        return name.encode("idna").decode().lower()


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None)
