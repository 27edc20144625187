import base64
import gzip
import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.logs import A, json_lines, rejects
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


FIVE = [row(quote) for quote in "abcde"]


def at(query, name="offset"):
    return FIVE[int(query.get(name, 0)) :][:2]


def on(query, first=1):
    return FIVE[2 * (int(query.get("page", first)) - first) :][:2]


def page(query, first=1):
    return int(query.get("page", first))


def onward(query):
    return f"/logs?page={page(query) + 1}" if page(query) < 3 else None


def ranged(query, total):
    start = int(query.get("offset", 0))
    if start >= 5:
        return (416, {}, b"") if total == "?" else (200, {"Content-Range": "*/*"}, [])
    return 206, {"Content-Range": f"{start}-{start + len(at(query)) - 1}/{total.replace('?', '*')}"}, at(query)


CONVENTIONS = {
    "offset": lambda q: {"data": at(q), "total": 5, "limit": 2, "offset": int(q.get("offset", 0))},
    "short pages": lambda q: {"data": at(q), "meta": {"total": "5", "limit": 100}},
    "no total": lambda q: {"data": at(q), "limit": 2, "offset": int(q.get("offset", 0))},
    "count of the page": lambda q: {"data": at(q), "count": len(at(q)), "total_count": 5},
    "jira": lambda q: {"issues": at(q, "startAt"), "startAt": int(q.get("startAt", 0)), "total": 5},
    "wrapped": lambda q: {"code": 0, "data": {"list": on(q), "page": page(q), "total": 5}},
    "laravel": lambda q: {"data": on(q), "next_page_url": onward(q), "links": [{"url": "/logs", "label": "1"}]},
    "pages": lambda q: {"items": on(q), "page": page(q), "pages": 3},
    "pages from 0": lambda q: {"hits": on(q, 0), "page": page(q, 0), "nbPages": 3},
    "odata": lambda q: {"value": on(q)} | ({"@odata.nextLink": onward(q)} if onward(q) else {}),
    "hal": lambda q: {"_embedded": {"cites": on(q)}, "_links": {"next": {"href": onward(q)}} if onward(q) else {}},
    "list of links": lambda q: {"items": on(q), "links": [{"rel": "next" if onward(q) else "self", "href": onward(q)}]},
    "page_info": lambda q: {"data": on(q), "page_info": {"current_page": page(q), "total_pages": 3}},
    "relay": lambda q: {
        "data": at(q, "after"),
        "pageInfo": {"hasNextPage": q.get("after") != "4", "endCursor": str(int(q.get("after", 0)) + 2)},
    },
    "shopify": lambda q: (
        200,
        {"Link": '</logs>; rel="previous"' + (f', <{onward(q)}>; title="a, b"; rel="next"' if onward(q) else "")},
        on(q),
    ),
    "total in a header": lambda q: (200, {"X-Total-Count": "5"}, at(q)),
    "content-range": lambda q: ranged(q, "5"),
    "uncounted": lambda q: ranged(q, "*"),
    "uncounted, 416": lambda q: ranged(q, "?"),
}


@pytest.mark.parametrize("name", CONVENTIONS)
def test_common_paging_needs_no_setting(serve, name):
    nights = nights_of(serve(CONVENTIONS[name]).url)
    assert (nights.pull(), rejects(nights.items), nights.down) == (list("abcde"), [], "")


@pytest.mark.parametrize(
    ("reply", "mend"),
    [
        (lambda q: {"data": at(q, "from"), "total": 5, "asked": str(q)}, {"offset_param": "from"}),
        (lambda q: {"data": [] if "offset" in q else at(q, "from"), "total": 5}, {"offset_param": "from"}),
        (lambda q: {"data": on({"page": q.get("p", 1)}), "pages": 3}, {"page_param": "p"}),
        (lambda q: {"data": on(q), "next": onward(q) and "http://127.0.0.1:1/"}, {"page_param": "page"}),
        (lambda q: {"cites": at(q), "facets": [{"n": 1}], "total": 5}, {"rows_field": "cites"}),
        (lambda q: {"data": on(q), "truncated": page(q) < 3, "go": onward(q)}, {"next_field": "go"}),
    ],
)
def test_rows_that_we_cannot_get_keep_the_cursor_until_the_named_setting_mends_it(serve, reply, mend):
    url = (
        serve(
            lambda query: reply(query) if query.get("day", "2026-03-01") == "2026-03-01" else {"data": [], "cites": []}
        ).url
        + "?day={day}"
    )
    nights = nights_of(url)
    for day in (1, 30):
        nights.pull(day)
        assert all(setting in nights.down for setting in mend)
    mended = nights_of(url, **mend)
    mended.cursors = nights.cursors
    assert (mended.pull(31), mended.down) == (list("abcde"), "")


def test_numbers_in_a_lone_row_are_not_taken_for_paging(serve):
    nights = nights_of(serve(lambda query: row("a") | {"page": 3, "pages": 12, "count": 5}).url)
    assert (nights.pull(), nights.down) == (["a"], "")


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
