import socket

import pytest

from citewatch.tasks.fetch import addresses, connector
from citewatch.tasks.fetch.addresses import is_public
from tests.support.fetching import fetch_one, outcome_of, redirect

NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.100.100.200 127.0.0.1 168.63.129.16 169.254.169.254 172.16.0.1 192.0.0.192
    192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1
    ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2001::1 2001:db8::1 2002:7f00:1:: fc00::1 fd00:ec2::254 fe80::1%eth0
    fec0::1 ff02::1 localhost
"""
PUBLIC = "1.2.3.4 100.128.0.1 172.32.0.1 2a00::1 ::ffff:1.2.3.4 64:ff9b::102:304"


def test_only_global_unicast_addresses_are_public():
    assert [address for address in f"{NOT_PUBLIC} {PUBLIC}".split() if is_public(address)] == PUBLIC.split()


@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.1",
        "127.1",
        "2130706433",
        "0x7f000001",
        "0177.0.0.1",
        "[::ffff:127.0.0.1]",
        "①②⑦。0。0。1",
        "%31%32%37.0.0.1",
    ],
)
def test_loopback_is_refused_however_it_is_spelled(web, host):
    web.serve("/", "secret")
    reply = fetch_one(web.fetch_settings(allow_private=False), f"http://{host}:{web.port}/")
    assert reply.failure == "private_address"
    assert "--allow-private" in reply.detail
    assert not web.visits


def test_a_name_that_resolves_to_loopback_is_refused(web):
    reply = fetch_one(web.fetch_settings(allow_private=False), web.serve("http://inside.test/", "secret"))
    assert (reply.failure, web.visits) == ("private_address", [])


def test_every_address_from_the_systems_resolver_is_guarded(web, monkeypatch):
    found = [(socket.AF_INET, 1, 6, "", ("127.0.0.1", 0)), (socket.AF_INET6, 1, 6, "", ("::ffff:127.0.0.1", 0, 0, 0))]
    monkeypatch.setattr(addresses.socket, "getaddrinfo", lambda *_, **__: found)
    url = web.serve(f"http://inside.test:{web.port}/", "secret")
    assert outcome_of(fetch_one(web.fetch_settings(resolve={}, allow_private=False), url)) == "private_address"
    assert not web.visits
    assert outcome_of(fetch_one(web.fetch_settings(resolve={}), url)) == 200


def test_a_redirect_from_a_public_address_is_guarded_too(web, monkeypatch):
    monkeypatch.setattr(connector, "is_public", lambda address: address == "127.0.0.1")  # stands in for the web
    inside = f"http://[::ffff:7f00:1]:{web.port}/admin"
    reply = fetch_one(web.fetch_settings(allow_private=False), web.serve("http://open.test/", redirect(inside)))
    assert (reply.failure, len(reply.redirects)) == ("private_address", 1)
    assert {visit.host for visit in web.visits} == {"open.test"}


@pytest.mark.parametrize("url", ["http://inside.test/", "http://2130706433/"])
def test_a_proxy_is_no_way_around_the_guard(web, url):
    reply = fetch_one(web.fetch_settings(allow_private=False, proxy=web.url("/")), url)
    assert (reply.failure, web.visits) == ("private_address", [])


def test_the_proxy_itself_may_be_private(web):
    url = web.serve("http://known-to-the-proxy.invalid/", "page")
    assert fetch_one(web.fetch_settings(allow_private=False, proxy=web.url("/")), url).body == b"page"


@pytest.mark.parametrize("proxied", [False, True])
@pytest.mark.parametrize(
    ("hosts", "outcome"),
    [
        (["WIKI.test"], 200),
        (["a.corp.test"], 200),
        (["wiki.test", "b.a.corp.test"], 200),
        (["corp.test"], "private_address"),
        (["sub.wiki.test"], "private_address"),
        (["notcorp.test"], "private_address"),
        (["wiki.test", "other.test"], "private_address"),
        (["other.test", "wiki.test"], "private_address"),
    ],
)
def test_each_hop_must_be_a_named_host(web, hosts, outcome, proxied):
    url = web.serve(f"http://{hosts[-1].lower()}/page", "page")
    if len(hosts) > 1:
        url = web.serve(f"http://{hosts[0]}/", redirect(url))
    named = {"private_hosts": ["Wiki.test", "*.corp.test"], "proxy": web.url("/") if proxied else None}
    assert outcome_of(fetch_one(web.fetch_settings(allow_private=False, **named), url)) == outcome
    assert {visit.host for visit in web.visits} <= {"wiki.test", "a.corp.test", "b.a.corp.test"}
