"""Which addresses are public, and how a host's addresses are found."""

import asyncio
import socket
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from aiohttp.abc import AbstractResolver, ResolveResult

from citewatch.schemas.settings.fetch import split_address
from citewatch.tasks.sites import entry_for

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Ranges that `is_global` lets through, in some or all versions of Python.
_ALSO_NOT_PUBLIC = tuple(
    ip_network(network)
    for network in (
        "168.63.129.16/32",  # Azure's platform address
        "192.0.0.0/24",  # protocol assignments
        "192.88.99.0/24",  # 6to4 relays
        "2001::/23",  # protocol assignments, Teredo among them
        "2002::/16",  # 6to4, which can wrap any IPv4 address
        "3fff::/20",  # documentation
    )
)


def is_public(text: str) -> bool:
    """Whether the text is an IP address on the public internet."""
    try:
        address = ip_address(text)
    except ValueError:
        return False
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            address = IPv4Address(address.packed[-4:])
        elif address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in net for net in _ALSO_NOT_PUBLIC)


class Resolver(AbstractResolver):
    """Answers from the `resolve` setting, and else from the system."""

    def __init__(self, pinned: Mapping[str, str]) -> None:
        self._pinned = {pattern: split_address(address) for pattern, address in pinned.items()}

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        if pinned := entry_for(host, self._pinned):
            addresses, port = [pinned[0]], pinned[1] or port
        elif host.rpartition(".")[2] == "invalid":  # RFC 6761: these never exist, and DNS is not to be asked
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        else:
            addresses = await _look_up(host)
        return [
            ResolveResult(hostname=host, host=address, port=port, family=socket.AF_UNSPEC, proto=0, flags=0)
            for address in addresses
        ]

    async def close(self) -> None:
        pass


async def _look_up(host: str) -> list[str]:
    """Asks DNS in a new thread. In asyncio's small pool, a few slow domains would hold up all others, and our exit."""
    found: Future[list[str]] = Future()
    found.set_running_or_notify_cancel()

    def look_up() -> None:
        try:
            infos = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
            found.set_result([str(address[0]) for *_, address in infos])
        except (OSError, ValueError) as error:
            found.set_exception(error)

    threading.Thread(target=look_up, name="citewatch-dns", daemon=True).start()
    return await asyncio.wrap_future(found)
