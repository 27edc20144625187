"""A small web on one port of 127.0.0.1, for the demo and the tests.

with Web() as web:
    url = web.serve("http://news.test/story", "<p>…</p>")
    web.serve("/gone", Resource(status=410))  # at http://127.0.0.1:PORT/gone
    settings = web.fetch_settings()
"""

import asyncio
import inspect
import socket
import ssl
import threading
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from http.client import responses
from typing import Any, Self
from urllib.parse import unquote

from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.tasks.sites import host_of, site_of_host


@dataclass(frozen=True, slots=True)
class Resource:
    """What a URL answers. It is HTML unless `headers` say otherwise; a header set to "" is left out."""

    body: bytes | str = b""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)  # with ETag or Last-Modified, 304 is answered too
    delay_s: float = 0.0


@dataclass(frozen=True, slots=True)
class Visit:
    """A request that the web received."""

    method: str
    host: str
    path: str  # with the query, as sent
    headers: dict[str, str]  # names are in lower case
    body: bytes
    at: float  # by time.monotonic
    connection: int  # the same for requests that shared a connection
    writer: asyncio.StreamWriter = field(repr=False)


# A handler, plain or async, returns the answer; or it writes to `visit.writer` and returns None, which hangs up.
Handler = Callable[[Visit], Resource | Awaitable[Resource | None] | None]

NOT_FOUND = Resource("Not found", 404, {"Content-Type": "text/plain"})


class Web:
    """Serves from a background thread while the `with` block lasts. Pages may be changed meanwhile."""

    def __init__(self, port: int = 0, tls: ssl.SSLContext | None = None) -> None:
        self.port = port
        self.visits: list[Visit] = []
        self.most_at_once: Counter[str] = Counter()  # by site
        self.fallback: Resource | Handler = NOT_FOUND
        self._tls = tls
        self._routes: dict[tuple[str, str], Resource | Handler] = {}
        self._at_once: Counter[str] = Counter()
        self._writers: set[asyncio.StreamWriter] = set()
        self._connections = 0

    @property
    def resolve(self) -> dict[str, str]:
        """The fetcher's `resolve` setting that sends every `*.test` host here."""
        return {"*.test": f"127.0.0.1:{self.port}"}

    @property
    def open_connections(self) -> int:
        return len(self._writers)

    @property
    def page_visits(self) -> list[Visit]:
        return [visit for visit in self.visits if visit.path != "/robots.txt"]

    def fetch_settings(self, **changes: Any) -> FetchSettings:
        """Settings that reach this web, with no pacing and next to no back-off."""
        quick = {"allow_private": True, "resolve": self.resolve, "delay_s": 0, "backoff_s": 0.01}
        return FetchSettings.model_validate(quick | changes)

    def url(self, path: str) -> str:
        """The URL of a path by this web's own address. A whole URL is returned as it is."""
        scheme = "https" if self._tls else "http"
        return f"{scheme}://127.0.0.1:{self.port}{path}" if path.startswith("/") else path

    def serve(self, url: str, answer: Resource | Handler | bytes | str) -> str:
        """Set what a URL or path answers, and return the URL. One with no query also answers for any query."""
        self._routes[self._place_of(url)] = Resource(answer) if isinstance(answer, bytes | str) else answer
        return self.url(url)

    def remove(self, url: str) -> None:
        del self._routes[self._place_of(url)]

    def visits_to(self, url: str) -> list[Visit]:
        place = self._place_of(url)
        return [visit for visit in self.visits if (visit.host, unquote(visit.path)) == place]

    def __enter__(self) -> Self:
        listener = socket.create_server(("127.0.0.1", self.port), backlog=1024)
        self.port = listener.getsockname()[1]
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="citewatch-web", daemon=True)
        self._thread.start()
        starting = asyncio.start_server(self._converse, sock=listener, ssl=self._tls, backlog=1024)
        self._server = asyncio.run_coroutine_threadsafe(starting, self._loop).result()
        return self

    def __exit__(self, *_: object) -> None:
        if self._loop.is_closed():  # a test may stop the web early
            return
        asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _shut_down(self) -> None:
        self._server.close()
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            for writer in self._writers:
                writer.transport.abort()
            for task in others:
                task.cancel()
            await asyncio.wait(others)
        await asyncio.sleep(0)  # lets the transports close their sockets

    def _place_of(self, url: str) -> tuple[str, str]:
        url = self.url(url).partition("#")[0]
        return host_of(url), "/" + unquote(url.partition("://")[2].partition("/")[2])

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._connections += 1
        connection = self._connections
        self._writers.add(writer)
        try:
            while await self._answer(await _read_visit(reader, writer, connection)):
                pass
        except (OSError, EOFError, ValueError, asyncio.LimitOverrunError, asyncio.CancelledError):
            pass  # the client left or spoke no HTTP, or the web is stopping
        finally:
            self._writers.discard(writer)
            writer.close()

    async def _answer(self, visit: Visit) -> bool:
        """Answers one request, and returns whether the connection stays open."""
        self.visits.append(visit)
        site = site_of_host(visit.host)
        self._at_once[site] += 1
        self.most_at_once[site] = max(self.most_at_once[site], self._at_once[site])
        try:
            resource = await self._resource_for(visit)
            if resource is None:
                return False
            if resource.delay_s:
                await asyncio.sleep(resource.delay_s)
        finally:
            self._at_once[site] -= 1
        visit.writer.write(_message(resource, visit))
        await visit.writer.drain()
        return visit.headers.get("connection", "").lower() != "close"

    async def _resource_for(self, visit: Visit) -> Resource | None:
        route = (
            self._routes.get((visit.host, unquote(visit.path)))
            or self._routes.get((visit.host, unquote(visit.path.partition("?")[0])))
            or self.fallback
        )
        if isinstance(route, Resource):
            return route
        answer = route(visit)
        return await answer if inspect.isawaitable(answer) else answer


async def _read_visit(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, connection: int) -> Visit:
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").rstrip().split("\r\n")
    method, path, _ = first.split(" ")
    if "://" in path.partition("?")[0][:8]:  # we are being used as a proxy
        path = "/" + path.split("/", 3)[3]
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    body = await reader.readexactly(int(headers.get("content-length", 0)))
    host = host_of(f"http://{headers.get('host', '')}")
    return Visit(method, host, path, headers, body, time.monotonic(), connection, writer)


def _message(resource: Resource, visit: Visit) -> bytes:
    status, body = resource.status, resource.body.encode() if isinstance(resource.body, str) else resource.body
    content_type = "text/html; charset=utf-8" if isinstance(resource.body, str) else "text/html"
    given = {name.title(): value for name, value in resource.headers.items()}
    headers = {"Content-Type": content_type, "Content-Length": str(len(body))} | given
    if status == 200 and _is_unchanged(headers, visit):
        status = 304
    if status in (204, 304) or visit.method == "HEAD":
        body = b""
    lines = [f"HTTP/1.1 {status} {responses.get(status, 'Unknown')}"]
    lines += [f"{name}: {value}" for name, value in headers.items() if value]
    return "\r\n".join([*lines, "", ""]).encode(errors="surrogateescape") + body


def _is_unchanged(headers: dict[str, str], visit: Visit) -> bool:
    if "if-none-match" in visit.headers:
        return visit.headers["if-none-match"] == headers.get("Etag")
    return "Last-Modified" in headers and visit.headers.get("if-modified-since") == headers["Last-Modified"]
