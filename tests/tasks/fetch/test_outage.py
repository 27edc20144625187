import errno
import socket

import pytest

from citewatch.demo.web import Resource, Web
from citewatch.schemas.replies import Request
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.fetch import connector
from citewatch.tasks.fetch.fetcher import Fetcher
from tests.support.fetching import closed_port, fetch_many, fetch_one, outcome_of


def sites(count, domain="test"):
    return [f"http://s{n}.{domain}/" for n in range(count)]


def outcomes(settings, urls, **options):
    return {outcome_of(reply) for reply in fetch_many(settings, urls, **options)}


def failing_with(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize("count", [1, 9, 10])
@pytest.mark.parametrize(("domain", "outcome"), [("test", "network"), ("invalid", "no_such_host")])
def test_only_many_dead_sites_with_none_alive_are_our_outage(web, domain, count, outcome):
    settings = web.fetch_settings(resolve={"*.test": f"127.0.0.1:{closed_port()}"})
    assert outcomes(settings, sites(count, domain)) == {outcome if count < 10 else "own_outage"}


def test_one_live_site_shows_that_the_others_are_dead(web):
    assert outcomes(web.fetch_settings(), [web.serve("/", "page"), *sites(30, "invalid")]) == {200, "no_such_host"}


def test_dead_sites_that_are_all_that_is_left_do_not_hold_a_sample_open(web):
    dead = sites(30, "invalid")
    assert outcomes(web.fetch_settings(), dead, answered_before=["no url", web.url("/")]) == {"no_such_host"}
    assert outcomes(web.fetch_settings(outage_sites=0), dead) == {"no_such_host"}
    assert not web.visits


def test_an_outage_in_mid_run_is_seen_and_so_is_its_end():
    async def run():
        with Web() as web:
            fetcher = await Fetcher(web.fetch_settings()).__aenter__()
            seen = [await fetcher.fetch(Request(url)) for url in [*sites(2), "http://dead.invalid/"]]
        seen.append(await fetcher.fetch(Request("http://later.test/")))
        with Web(web.port):
            seen += [await fetcher.fetch(Request(url)) for url in ["http://later.test/", "http://gone.invalid/"]]
        await fetcher.__aexit__()
        return [outcome_of(reply) for reply in seen]

    assert run_to_end(run()) == [404, 404, "no_such_host", "own_outage", 404, "no_such_host"]


@pytest.mark.parametrize(("count", "outcome"), [(1, "network"), (3, "own_outage")])
def test_a_silent_resolver_is_ours_when_it_is_silent_for_several_sites(web, monkeypatch, count, outcome):
    monkeypatch.setattr(socket, "getaddrinfo", failing_with(socket.gaierror(socket.EAI_AGAIN, "Try again")))
    assert outcomes(web.fetch_settings(resolve={}), sites(count)) == {outcome}


def test_running_out_of_files_is_ours(web, monkeypatch):
    monkeypatch.setattr(connector, "_Socket", failing_with(OSError(errno.EMFILE, "Too many open files")))
    reply = fetch_one(web.fetch_settings(), web.url("/"))
    assert reply.failure == "own_outage"
    assert "Too many open files" in reply.detail


@pytest.mark.parametrize(("address", "outcome"), [("127.0.0.1", "own_outage"), ("[::ffff:127.0.0.1]", "network")])
def test_having_no_route_is_ours_except_for_ipv6(web, monkeypatch, address, outcome):
    monkeypatch.setattr(socket.socket, "connect", failing_with(OSError(errno.ENETUNREACH, "No route")))
    assert fetch_one(web.fetch_settings(), f"http://{address}:{web.port}/").failure == outcome


@pytest.mark.parametrize("url", ["http://a.test/", "https://a.test/"])
def test_a_proxy_that_is_down_or_refuses_us_is_ours(web, url):
    web.fallback = Resource(status=407)
    for proxy in (f"127.0.0.1:{closed_port()}", "proxy.invalid:3128", f"127.0.0.1:{web.port}"):
        reply = fetch_one(web.fetch_settings(proxy=f"http://me:hunter2@{proxy}"), url)
        assert reply.failure == "own_outage"
        assert "hunter2" not in repr(reply)
