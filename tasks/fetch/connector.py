"""aiohttp's connector, with the address guard and a cap on idle connections.

This file alone leans on aiohttp's private names (`_factory`, `_release`, `_payload`); each use has a test.
"""

import errno
import socket
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.client_reqrep import ConnectionKey
from aiohttp.connector import Connection
from aiohttp.tracing import Trace

from citewatch.tasks.fetch.addresses import is_public


@dataclass(slots=True)
class ConnectAttempt:
    """How one request's connecting went. aiohttp merges the errors of a host's addresses, so we note our own."""

    public_only: bool
    on_connected: Callable[[bool], None]  # is told whether the connection is a new one
    connected: bool = False
    allowed: bool = False  # some address passed the guard
    refused: str | None = None  # an address that did not
    no_route: bool = False


CONNECT_ATTEMPT: ContextVar[ConnectAttempt] = ContextVar("connect_attempt")


class _Socket(socket.socket):
    __slots__ = ()

    def connect(self, address: Any) -> None:
        try:
            super().connect(address)
        except OSError as error:
            # An error at once is our own kernel's. Having no route for IPv6 is normal.
            if error.errno == errno.ENETUNREACH and self.family == socket.AF_INET:
                CONNECT_ATTEMPT.get().no_route = True
            raise


def _guarded_socket(info: aiohttp.AddrInfoType) -> socket.socket:
    """Makes a socket, but refuses a private address. It runs after DNS, so no spelling or rebinding gets past it."""
    family, kind, protocol, _, address = info
    attempt = CONNECT_ATTEMPT.get()
    if attempt.public_only and not is_public(str(address[0])):
        attempt.refused = str(address[0])
        raise PermissionError(errno.EACCES, "not a public address")
    attempt.allowed = True
    return _Socket(family, kind, protocol)


class _ReplyHandler(ResponseHandler):
    def connection_lost(self, exc: BaseException | None) -> None:
        # For a body with no stated length, aiohttp takes a reset for its proper end.
        if exc is not None and self._payload is not None and not self._payload.is_eof():
            self._payload.set_exception(aiohttp.ClientPayloadError("the connection was reset"))
        super().connection_lost(exc)


class Connector(aiohttp.TCPConnector):
    """A pool of guarded connections. Put a `ConnectAttempt` in `CONNECT_ATTEMPT` before each request."""

    def __init__(self, most_idle: int, **options: Any) -> None:
        super().__init__(limit=0, socket_factory=_guarded_socket, **options)
        handler: type[ResponseHandler] = _ReplyHandler
        self._factory = partial(handler, loop=self._loop)
        self._most_idle = most_idle
        self._idle: dict[ResponseHandler, bool] = {}  # the oldest first

    async def connect(
        self,
        req: aiohttp.ClientRequest,
        traces: list[Trace],
        timeout: aiohttp.ClientTimeout,  # noqa: ASYNC109
    ) -> Connection:
        attempt = CONNECT_ATTEMPT.get()
        attempt.connected = False
        connection = await super().connect(req, traces, timeout)
        was_idle = connection.protocol is not None and self._idle.pop(connection.protocol, False)
        attempt.connected = True
        attempt.on_connected(not was_idle)
        return connection

    def _release(self, key: ConnectionKey, protocol: ResponseHandler, *, should_close: bool = False) -> None:
        if should_close or protocol.should_close:
            protocol.abort()  # a polite TLS goodbye would keep the socket open for as long as the server likes
        super()._release(key, protocol, should_close=should_close or not protocol.is_connected())
        if protocol.is_connected():
            self._idle[protocol] = True
        if len(self._idle) > self._most_idle:
            oldest = next(iter(self._idle))
            del self._idle[oldest]
            oldest.abort()
