"""One request and its reply, within the caps on size and time."""

import asyncio
import contextlib
import ssl
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import aiohttp
from yarl import URL

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.replies import Headers
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch.addresses import Resolver, is_public
from citewatch.tasks.fetch.codings import ACCEPT_ENCODING, Decoder, too_large
from citewatch.tasks.fetch.connector import CONNECT_ATTEMPT, ConnectAttempt, Connector
from citewatch.tasks.fetch.deadlines import Deadline, DeadlineTimer
from citewatch.tasks.fetch.failures import PROXY_LOGIN_REFUSED, Failure, FetchError, diagnose, private_address
from citewatch.tasks.fetch.urls import host_in
from citewatch.tasks.sites import entry_for, is_among, is_ip_literal

REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})

_ACCEPT = "text/html,application/xhtml+xml,application/pdf;q=0.9,text/*;q=0.9,*/*;q=0.8"
_NO_TIMEOUT = aiohttp.ClientTimeout()  # our own timer keeps the time
_LARGE_BYTES = 2**20
_LARGE_AT_ONCE = 8
_INSIDE_SUFFIXES = (".localhost", ".local", ".internal", ".home.arpa")


@dataclass(slots=True)
class HopReply:
    """The reply to a single request. A redirect has not been followed yet."""

    status: int | None = None
    headers: Headers = ()
    body: bytes = b""
    failure: Failure | None = None
    location: str | None = None  # where a redirect leads
    elapsed_s: float = 0.0
    retry_at: datetime | None = None  # the end of the last pause that the host asked for

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers if key == name), "")


class Transport:
    def __init__(self, settings: FetchSettings, most_idle: int, on_reached: Callable[[URL], None]) -> None:
        self._settings = settings
        self._on_reached = on_reached
        self._timer = DeadlineTimer()
        self._large_bodies = asyncio.Semaphore(_LARGE_AT_ONCE)
        self._resolver = Resolver(settings.resolve)
        trust = _trust(settings.ca_file) if settings.ca_file else True
        self._pool = Connector(most_idle, resolver=self._resolver, ssl=trust, ttl_dns_cache=60)
        self._unpooled = Connector(0, resolver=self._resolver, ssl=trust, use_dns_cache=False)
        self._session = aiohttp.ClientSession(
            connector=self._pool,
            headers={"User-Agent": settings.user_agent, "Accept": _ACCEPT, "Accept-Encoding": ACCEPT_ENCODING},
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=_NO_TIMEOUT,
            auto_decompress=False,
            max_line_size=65_536,
            max_field_size=65_536,
            max_headers=512,
        )

    async def close(self) -> None:
        await self._session.close()
        await self._unpooled.close()

    async def get(self, url: URL, headers: Mapping[str, str], limit_s: float, max_size_bytes: int) -> HopReply:
        """Never raises. After a failure, the body holds no more than its start."""
        answer, proxy, began = HopReply(), self._proxy_for(url), time.monotonic()

        def on_connected(is_new: bool) -> None:
            deadline.limit_s = limit_s
            if is_new and proxy is None:
                self._on_reached(url)

        attempt = self._begin_attempt(url, proxy, on_connected)
        try:
            async with self._timer.deadline(min(limit_s, self._settings.connect_timeout_s)) as deadline:
                if proxy and self._must_be_public(url):
                    await self._vet_for_proxy(url)
                async with self._session.get(url, headers=headers, proxy=proxy, allow_redirects=False) as response:
                    answer.status, answer.headers = response.status, _headers_of(response)
                    if response.status in REDIRECT_STATUSES:
                        answer.location = response.headers.get("Location")
                    if answer.location is None:
                        await self._read_body(response, answer, deadline, max_size_bytes)
        except Exception as error:  # hostile input reaches deep into the parsers: it costs this request only
            in_body = answer.status is not None
            answer.failure = diagnose(error, attempt, in_body=in_body, limit_s=deadline.limit_s, proxied=bool(proxy))
        answer.elapsed_s = deadline.counted_s(time.monotonic() - began)

        if proxy and answer.status == 407:
            return HopReply(failure=PROXY_LOGIN_REFUSED)
        if answer.status is not None and answer.status >= 400:
            answer.failure = None  # the status says it all, whatever became of the body
        if answer.status is not None and answer.failure is None and not (proxy and answer.status >= 500):
            self._on_reached(url)
        return answer

    async def can_connect(self, url: URL) -> bool:
        """Whether a new connection can be made. No request is sent on it."""
        proxy = self._proxy_for(url)
        self._begin_attempt(url, proxy, lambda _: None)
        with contextlib.suppress(OSError, aiohttp.ClientError):
            async with self._timer.deadline(self._settings.connect_timeout_s):
                request = aiohttp.ClientRequest("GET", url, proxy=proxy, loop=asyncio.get_running_loop())
                (await self._unpooled.connect(request, [], _NO_TIMEOUT)).close()
                return True
        return False

    def _must_be_public(self, url: URL) -> bool:
        """Asked at each hop, so that a named host cannot pass its leave on by a redirect."""
        return not (self._settings.allow_private or is_among(host_in(url), self._settings.private_hosts))

    def _begin_attempt(self, url: URL, proxy: URL | None, on_connected: Callable[[bool], None]) -> ConnectAttempt:
        attempt = ConnectAttempt(public_only=proxy is None and self._must_be_public(url), on_connected=on_connected)
        CONNECT_ATTEMPT.set(attempt)
        return attempt

    def _proxy_for(self, url: URL) -> URL | None:
        proxy = entry_for(host_in(url), self._settings.site_proxies)
        if proxy is None:
            proxy = self._settings.proxy
        return URL(proxy.get_secret_value()) if proxy else None

    async def _vet_for_proxy(self, url: URL) -> None:
        """Refuses a private target. The connector's guard would see only the proxy's address."""
        host = host_in(url)
        try:
            addresses = [host] if is_ip_literal(host) else [one["host"] for one in await self._resolver.resolve(host)]
        except OSError:  # some networks leave all DNS to the proxy, which would know inside names too
            addresses = [host] if "." not in host or host.endswith(_INSIDE_SUFFIXES) else []
        for address in addresses:
            if not is_public(address):
                refusal = private_address(address)
                raise FetchError(refusal.outcome, refusal.detail)

    async def _read_body(
        self, response: aiohttp.ClientResponse, answer: HopReply, deadline: Deadline, max_size_bytes: int
    ) -> None:
        if response.status in (204, 304):
            return
        if response.status >= 400:
            max_size_bytes = min(max_size_bytes, _LARGE_BYTES)
        # Under a small cap the start of the body is worth having: robots.txt is read that way.
        if response.status == 200 and (response.content_length or 0) > max_size_bytes > _LARGE_BYTES:
            raise too_large(max_size_bytes)
        codings = [*response.headers.getall("Content-Encoding", ()), *response.headers.getall("Transfer-Encoding", ())]
        decoder = Decoder(",".join(codings), max_size_bytes)
        is_large = False
        try:
            while chunk := await response.content.readany():
                for _ in decoder.steps(chunk):
                    if not is_large and decoder.size_bytes > _LARGE_BYTES:
                        with deadline.paused():
                            is_large = await self._large_bodies.acquire()
            answer.body = decoder.finish()
        except BaseException:
            answer.body = decoder.so_far()[:_LARGE_BYTES]
            raise
        finally:
            if is_large:
                self._large_bodies.release()
        if response.status == 206 and answer.header("content-range") != _whole_range(response.content_length):
            raise FetchError(Outcome.CUT_OFF, "the server sent only a part of the page (status 206)")


def _whole_range(size: int | None) -> str:
    return f"bytes 0-{(size or 0) - 1}/{size}"


def _headers_of(response: aiohttp.ClientResponse) -> Headers:
    return tuple([(name.decode("latin-1").lower(), _text_of(value)) for name, value in response.raw_headers])


def _text_of(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("latin-1")


def _trust(ca_file: Path) -> ssl.SSLContext:
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(ca_file)
    except OSError as error:
        raise BadInputError(f"{ca_file}: fetch.ca_file must be a PEM file of certificates ({error.strerror})") from None
    context.set_alpn_protocols(["http/1.1"])
    return context
