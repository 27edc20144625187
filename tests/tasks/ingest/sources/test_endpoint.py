import base64
import gzip
import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.logs import A, json_lines
from tests.support.sources import Nights

TOKEN = "SECRET-TOKEN"


def row(quote):
    return {"url": A, "quote": quote}


@pytest.fixture
def serve(monkeypatch):
    """Starts an endpoint. `reply(query)` gives a body, or a status, headers and a body."""
    monkeypatch.setenv("LOGS_TOKEN", TOKEN)

    def start(reply):
        requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                query = dict(parse_qsl(urlsplit(self.path).query))
                requests.append(SimpleNamespace(query=query, headers=self.headers))
                answer = reply(query)
                status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response_only(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        stack.callback(server.shutdown)
        return SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/logs", requests=requests)

    with ExitStack() as stack:
        yield start


def nights_of(url, **settings):
    return Nights(**{"url": url, "token_env": "LOGS_TOKEN", "retry_wait_s": 0.001, **settings})


PAGINGS = {
    "link header": (lambda q: [row("b")] if q else (200, {"Link": '</logs?p=2>; rel="next"'}, [row("a")]), {}),
    "next url": (lambda q: {"results": [row("b" if q else "a")], "next": None if q else "?p=2"}, {}),
    "cursor": (
        lambda q: {"data": [row("b" if q == {"cursor": "c+/="} else "a")], "has_more": not q, "next_cursor": "c+/="},
        {},
    ),
    "named cursor": (
        lambda q: {"a": {"b": [row("b" if "after" in q else "a")]}, "last": None if q else 7},
        {"rows_field": "a.b", "next_field": "last", "cursor_param": "after"},
    ),
    "next page": (lambda q: {"items": [row("b" if q == {"page": "2"} else "a")], "next_page": None if q else 2}, {}),
    "total pages": (lambda q: {"data": [row("b" if q == {"page": "2"} else "a")], "meta": {"totalPages": 2}}, {}),
    "page numbers": (lambda q: [row(quote) for quote in "ab"[int(q["p"]) - 1 :][:1]], {"page_param": "p"}),
    "gzipped json lines": (lambda q: gzip.compress(json_lines(row("a"), row("b")).encode()), {}),
    "csv": (lambda q: f"url,quote\n{A},a\n{A},b".encode(), {}),
}


@pytest.mark.parametrize("name", PAGINGS)
def test_every_page_is_read_with_the_token(serve, name):
    reply, settings = PAGINGS[name]
    endpoint = serve(reply)
    nights = nights_of(endpoint.url, **settings)
    assert (nights.pull(), nights.down) == (["a", "b"], "")
    assert {request.headers["Authorization"] for request in endpoint.requests} == {f"Bearer {TOKEN}"}
    assert TOKEN not in repr(nights.items)


def test_days_are_asked_for_from_the_last_run_on(serve):
    endpoint = serve(lambda query: {"data": []})
    nights = nights_of(endpoint.url + "?from={start}&to={end}", lookback_days=1)
    nights.pull(10)
    assert endpoint.requests[0].query == {"from": "2026-03-09T00:00:00Z", "to": "2026-03-10T00:00:00Z"}
    nights.pull(13)
    assert [int(request.query["from"][8:10]) for request in endpoint.requests] == [9, 10, 9, 10, 11, 12, 13]
    assert nights.down == ""


def test_passing_failures_are_tried_again(serve):
    replies = [(503, {}, b""), (429, {"Retry-After": "0"}, b""), (200, {"Content-Length": 99}, b"["), [row("a")]]
    nights = nights_of(serve(lambda query: replies.pop(0)).url)
    assert (nights.pull(), nights.down) == (["a"], "")


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        ((401, {}, {"error": f"bad token {TOKEN}"}), "HTTP status 401: check the token", 1),
        ((500, {}, b""), "HTTP status 500 (tried 4 times)", 4),
        ({"error": TOKEN}, "reports an error", 1),
        (f'<!DOCTYPE html><a href="{A}">Log in</a>'.encode(), "login page", 1),
        ((200, {"Content-Type": "application/json"}, b'{"data": [{"u'), "cut off", 1),
        ({"data": [], "next": "?p=2"}, "circle", 2),
        ({"data": [row("a")], "next_cursor": "x"}, "same page twice", 2),
        ({"data": [row("a")], "has_more": True}, "does not say where", 1),
    ],
)
def test_endpoint_that_fails_is_down_and_no_quiet_night(serve, reply, cause, requests):
    endpoint = serve(lambda query: reply)
    nights = nights_of(endpoint.url)
    nights.pull()
    assert cause in nights.down
    assert len(endpoint.requests) == requests
    assert TOKEN not in repr(nights.items)


def test_token_goes_to_no_other_origin(serve):
    other = serve(lambda query: [row("a")])
    assert nights_of(serve(lambda query: (302, {"Location": other.url}, b"")).url).pull() == ["a"]
    linking = nights_of(serve(lambda query: {"data": [], "next": other.url}).url)
    linking.pull()
    assert "another host" in linking.down
    assert [request.headers["Authorization"] for request in other.requests] == [None]


def test_credentials_can_be_a_password_or_another_header(serve):
    endpoint = serve(lambda query: [])
    nights_of(endpoint.url.replace("//", "//pk@"), password_env="LOGS_TOKEN", token_header="X-Api-Key").pull()
    [request] = endpoint.requests
    assert request.headers["Authorization"] == f"Basic {base64.b64encode(f'pk:{TOKEN}'.encode()).decode()}"
    assert request.headers["X-Api-Key"] == TOKEN
