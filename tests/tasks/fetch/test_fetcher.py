import asyncio
import gzip
import socket
import ssl
import struct
import time
from functools import partial

import pytest
import trustme
from pydantic import ValidationError

from citewatch.demo.web import Resource, Web
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.replies import Request
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.fetch.fetcher import Fetcher
from tests.support.fetching import fetch_many, fetch_one, outcome_of, raw

OK = b"HTTP/1.1 200 OK\r\n"


def test_a_page_comes_with_its_status_headers_and_bytes(web):
    url = web.serve("http://a.test/café", Resource(b"\xe9", headers={"X-Odd": "\udce9", "Set-Cookie": "id=1"}))
    reply = fetch_one(web.fetch_settings(), url)
    assert (reply.url, reply.status, reply.body, reply.failure, reply.attempts) == (url, 200, b"\xe9", None, 1)
    assert (reply.header("x-odd"), reply.header("set-cookie")) == ("é", None)
    assert all(visit.headers["user-agent"].startswith("citewatch/") for visit in web.visits)


def test_an_error_keeps_its_body_and_is_no_failure(web):
    reply = fetch_one(web.fetch_settings(), web.serve("/", Resource("Keep out", 403)))
    assert (reply.status, reply.body, reply.failure, reply.attempts) == (403, b"Keep out", None, 1)


@pytest.mark.parametrize(
    ("validators", "status"),
    [({"etag": '"1"'}, 304), ({"last_modified": "Monday"}, 304), ({"etag": '"0"'}, 200), ({"etag": "a\r\nb"}, 200)],
)
def test_a_conditional_request_may_be_answered_with_304(web, validators, status):
    url = web.serve("/", Resource("page", headers={"ETag": '"1"', "Last-Modified": "Monday"}))

    async def fetch():
        async with Fetcher(web.fetch_settings()) as fetcher:
            return await fetcher.fetch(Request(url, **validators))

    assert outcome_of(run_to_end(fetch())) == status


def test_bad_urls_are_never_requested(web):
    urls = ["", "a.test/x", "file:///etc/passwd", "ftp://a.test/", "javascript:1", "http://", "http://a.test:99999/"]
    urls += ["http://[::1/", "http://a..test/", "http://a.test/\ud800", "http://a.test/" + "x" * 20_000]
    replies = fetch_many(web.fetch_settings(), urls)
    assert {reply.url: reply.failure for reply in replies} == dict.fromkeys(urls, "bad_url")
    assert not web.visits


async def endless(visit):
    visit.writer.write(OK + b"\r\n")
    while True:
        visit.writer.write(b"x" * 65_536)
        await visit.writer.drain()


async def reset_midway(visit, after_s=0.05):
    visit.writer.write(OK + b"\r\n<p>Half a page")
    if after_s:
        await asyncio.sleep(after_s)
    visit.writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    visit.writer.transport.abort()


def dripping(start):
    async def drip(visit):
        visit.writer.write(start)
        while True:
            visit.writer.write(b"x")
            await visit.writer.drain()
            await asyncio.sleep(0.02)

    return drip


HOSTILE = {
    "endless": (endless, "too_large"),
    "declared too large": (raw(OK + b"Content-Length: 9999999999\r\n\r\n"), "too_large"),
    "bomb": (Resource(gzip.compress(bytes(2**23)), headers={"Content-Encoding": "gzip"}), "too_large"),
    "short of its length": (raw(OK + b"Content-Length: 99\r\n\r\nhalf"), "cut_off"),
    "no last chunk": (raw(OK + b"Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"), "cut_off"),
    "half a gzip": (Resource(gzip.compress(b"page" * 99)[:-9], headers={"Content-Encoding": "gzip"}), "cut_off"),
    "reset with no length": (reset_midway, "cut_off"),
    "a range unasked": (Resource("half", 206, {"Content-Range": "bytes 0-3/99"}), "cut_off"),
    "not HTTP": (raw(b"SSH-2.0-Server\r\n\r\n"), "network"),
    "hangs up": (raw(b""), "network"),
    "too many headers": (raw(OK + b"A: b\r\n" * 600 + b"\r\n"), "network"),
}


@pytest.mark.parametrize(("answer", "failure"), HOSTILE.values(), ids=HOSTILE)
def test_a_broken_reply_is_a_failure_with_no_body(web, answer, failure):
    reply = fetch_one(web.fetch_settings(max_size_bytes=2**21, retries=0, outage_sites=0), web.serve("/", answer))
    assert (reply.failure, reply.body) == (failure, b"")
    assert reply.status != 400
    assert reply.detail.isprintable()


def test_a_reset_that_arrives_with_the_body_is_no_clean_end(web):
    urls = [web.serve(f"http://s{n}.test/", partial(reset_midway, after_s=0)) for n in range(50)]
    replies = fetch_many(web.fetch_settings(retries=0, robots=False, outage_sites=0), urls)
    assert {(reply.failure is None, reply.body) for reply in replies} == {(False, b"")}


@pytest.mark.parametrize("answer", [dripping(OK + b"\r\n"), dripping(OK + b"A: "), Resource(delay_s=60)])
def test_a_slow_reply_ends_in_a_timeout(web, answer):
    settings = web.fetch_settings(timeout_s=0.2, retries=0, robots=False, outage_sites=0)
    reply = fetch_one(settings, web.serve("/", answer))
    assert (reply.failure, reply.body) == ("timeout", b"")


UNUSUAL = {
    "a long header": (Resource("page", headers={"Content-Security-Policy": "x" * 40_000}), 200),
    "no length": (raw(OK + b"\r\npage"), 200),
    "early hints": (raw(b"HTTP/1.1 103 Early Hints\r\n\r\n" + OK + b"Content-Length: 4\r\n\r\npage"), 200),
    "the whole as a range": (Resource("page", 206, {"Content-Range": "bytes 0-3/4"}), 206),
    "a redirect to nowhere": (Resource("page", 302), 302),
    "an error that is cut off": (raw(b"HTTP/1.1 403 No\r\nContent-Length: 99\r\n\r\npage"), 403),
}


@pytest.mark.parametrize(("answer", "status"), UNUSUAL.values(), ids=UNUSUAL)
def test_an_unusual_reply_is_read(web, answer, status):
    reply = fetch_one(web.fetch_settings(), web.serve("/", answer))
    assert outcome_of(reply) == status
    assert reply.body == b"page" or status == 403


def test_large_bodies_take_turns_and_all_arrive(web):
    web.fallback = Resource(bytes(3 * 2**19))
    replies = fetch_many(web.fetch_settings(robots=False), [f"http://s{n}.test/" for n in range(20)])
    assert [len(reply.body) for reply in replies] == [3 * 2**19] * 20


def test_a_blocked_event_loop_is_not_the_sites_timeout(web):
    url = web.serve("/", Resource("page", delay_s=0.1))

    async def fetch():
        async with Fetcher(web.fetch_settings(timeout_s=1, retries=0, robots=False)) as fetcher:
            asyncio.get_running_loop().call_later(0.001, time.sleep, 1.2)
            return await fetcher.fetch(Request(url))

    assert outcome_of(run_to_end(fetch())) == 200


def test_certificates_are_verified(tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("safe.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Web(tls=context) as web:
        web.fallback = Resource("page")
        trusting = web.fetch_settings(ca_file=tmp_path / "ca.pem")
        assert fetch_one(trusting, "https://safe.test/").body == b"page"
        assert "mismatch" in fetch_one(trusting, "https://other.test/").detail
        assert fetch_one(web.fetch_settings(), "https://safe.test/").failure == "tls"


def test_a_missing_ca_file_is_named(web, tmp_path):
    with pytest.raises(BadInputError, match=r"nowhere\.pem"):
        fetch_one(web.fetch_settings(ca_file=tmp_path / "nowhere.pem"), web.url("/"))


def test_a_proxy_gets_its_login_and_a_site_may_bypass_it(web):
    with Web() as proxy:
        proxy.fallback, web.fallback = Resource("by proxy"), Resource("direct")
        settings = web.fetch_settings(proxy=f"http://me:pw@127.0.0.1:{proxy.port}", site_proxies={"b.test": ""})
        replies = fetch_many(settings, ["http://a.test/", "http://www.b.test/"])
    assert {reply.url: reply.body for reply in replies} == {
        "http://a.test/": b"by proxy",
        "http://www.b.test/": b"direct",
    }
    assert proxy.visits[0].headers["proxy-authorization"] == "Basic bWU6cHc="


@pytest.mark.parametrize(
    "wrong",
    [
        {"proxy": "socks5://me:hunter2@proxy.test:1"},
        {"resolve": {"*.test": "localhost:80"}},
        {"site_headers": {"https://a.test/": {"Cookie": "hunter2"}}},
        {"site_headers": {"a.test": {"Cookie": "hunter2\r\nX: 1"}}},
        {"user_agent": "a\nb"},
        {"per_site": 0},
    ],
)
def test_wrong_settings_are_refused_without_showing_secrets(wrong):
    with pytest.raises(ValidationError) as raised:
        FetchSettings(**wrong)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "place", ["fetcher.refresh_target", "transport._headers_of", "transport.Decoder", "connector.is_public"]
)
def test_our_own_exception_is_not_a_failure_of_the_site(web, monkeypatch, place):
    def broken(*_):
        raise KeyError("a password")

    monkeypatch.setattr(f"citewatch.tasks.fetch.{place}", broken)
    settings = web.fetch_settings(robots=False, allow_private=place != "connector.is_public")
    reply = fetch_one(settings, web.serve("http://a.test/", "A page."))
    assert (reply.failure, reply.attempts) == ("internal_error", 1)
    assert "KeyError in test_fetcher.py" in reply.detail
    assert "password" not in reply.detail
