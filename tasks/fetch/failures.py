"""Why no whole reply came: the outcome, the cause in words, and whose fault it was."""

import errno
import os
import socket
import ssl
import traceback
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import PurePath

import aiohttp
from aiohttp.http import HttpProcessingError

from citewatch.schemas.secret_urls import mask_secrets
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch.connector import ConnectAttempt

_LONGEST_DETAIL = 300


class Blame(Enum):
    """How far a failure points at our own network."""

    SITE = auto()
    SILENCE = auto()  # connected, and then the line went dead
    UNREACHED = auto()  # no connection: a dead site, or we are offline
    RESOLVER = auto()  # no answer from DNS: a broken domain, or our resolver is down
    US = auto()


@dataclass(frozen=True, slots=True)
class Failure:
    outcome: str
    detail: str
    transient: bool = False
    blame: Blame = Blame.SITE


class FetchError(Exception):
    """Carries a `Failure` up to where it becomes a reply."""

    def __init__(self, outcome: str, detail: str, *, transient: bool = False) -> None:
        super().__init__(detail)
        self.failure = Failure(outcome, detail, transient)


def internal_error(error: Exception) -> Failure:
    """An exception that we did not foresee. Its message is left out, since it may hold a password."""
    places = [
        f" in {PurePath(frame.filename).name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)
    ]
    detail = f"citewatch raised {type(error).__name__}{''.join(places[-1:])}; the fault is ours, not the site's"
    return Failure(Outcome.INTERNAL_ERROR, detail, blame=Blame.US)


def one_line(text: str) -> str:
    """A server's or a library's words, made safe to store and to print."""
    start = mask_secrets(text)[: 2 * _LONGEST_DETAIL]
    printable = "".join(char if char.isprintable() else " " for char in start)
    return " ".join(printable.split())[:_LONGEST_DETAIL]


_OUR_ERRNOS = frozenset({errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.ENETDOWN})
PROXY_LOGIN_REFUSED = Failure(Outcome.OWN_OUTAGE, "the proxy refused our login (status 407)", blame=Blame.US)


def private_address(address: str) -> Failure:
    detail = f"{address} is not a public address; --allow-host or --allow-private would fetch it"
    return Failure(Outcome.PRIVATE_ADDRESS, detail)


def diagnose(error: Exception, attempt: ConnectAttempt, *, in_body: bool, limit_s: float, proxied: bool) -> Failure:
    if isinstance(error, FetchError):
        return error.failure
    if not isinstance(error, OSError | aiohttp.ClientError | HttpProcessingError):
        return internal_error(error)
    if in_body and isinstance(error, TimeoutError):  # it would drip or stall again
        return Failure(Outcome.TIMEOUT, f"the body was still coming after {limit_s:.3g} s", blame=Blame.SILENCE)
    if in_body:
        return Failure(Outcome.CUT_OFF, "the connection ended before the body did", transient=True)
    if not attempt.connected:
        return _at_connect(error, attempt, limit_s, proxied)
    if isinstance(error, TimeoutError):
        return Failure(Outcome.TIMEOUT, f"no reply within {limit_s:.3g} s", True, Blame.SILENCE)
    if isinstance(error, aiohttp.ClientResponseError):  # its status 400 is the parser's, not the site's
        return Failure(Outcome.NETWORK, f"the reply is not valid HTTP: {error.message}")
    if isinstance(error, aiohttp.ClientConnectionError):
        return Failure(Outcome.NETWORK, "the server hung up without a reply", True, Blame.SILENCE)
    return Failure(Outcome.NETWORK, f"the request failed: {_words(error)}")


def _at_connect(error: Exception, attempt: ConnectAttempt, limit_s: float, proxied: bool) -> Failure:
    if attempt.refused and not attempt.allowed:
        return private_address(attempt.refused)
    cause = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        cause = error.certificate_error

    if isinstance(error, aiohttp.ClientHttpProxyError):
        if error.status == 407:
            return PROXY_LOGIN_REFUSED
        transient = error.status >= 500
        blame = Blame.UNREACHED if transient else Blame.SITE
        return Failure(Outcome.NETWORK, f"the proxy did not connect us (status {error.status})", transient, blame)
    if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientConnectorDNSError) and proxied:
        return Failure(Outcome.OWN_OUTAGE, f"the proxy cannot be reached: {_words(cause)}", True, Blame.US)
    if isinstance(cause, ssl.SSLError):
        return Failure(Outcome.TLS, f"TLS failed: {getattr(cause, 'verify_message', None) or _words(cause)}")
    if isinstance(cause, socket.gaierror):
        if cause.errno == socket.EAI_AGAIN:
            return Failure(Outcome.NETWORK, "DNS gave no answer for the host", True, Blame.RESOLVER)
        if cause.errno in (socket.EAI_NONAME, socket.EAI_NODATA):
            return Failure(Outcome.NO_SUCH_HOST, "DNS knows no such host", blame=Blame.UNREACHED)
        return Failure(Outcome.NETWORK, f"DNS failed: {_words(cause)}", blame=Blame.UNREACHED)
    if attempt.no_route:
        return Failure(Outcome.OWN_OUTAGE, "this machine has no route to the network", True, Blame.US)
    if isinstance(cause, OSError) and cause.errno in _OUR_ERRNOS:
        return Failure(Outcome.OWN_OUTAGE, f"this machine cannot connect: {_words(cause)}", True, Blame.US)
    if isinstance(cause, TimeoutError):
        return Failure(Outcome.TIMEOUT, f"no connection within {limit_s:.3g} s", True, Blame.UNREACHED)
    return Failure(Outcome.NETWORK, f"no connection: {_words(cause)}", True, Blame.UNREACHED)


def _words(error: BaseException) -> str:
    """The error in a few words. An aiohttp error's own message may show the proxy's password or our headers."""
    if isinstance(error, ssl.SSLError):
        return (getattr(error, "reason", None) or "the handshake broke off").replace("_", " ").lower()
    if isinstance(error, socket.gaierror):
        return str(error.strerror)
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno)
    return type(error).__name__
