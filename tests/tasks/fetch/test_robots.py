import time

import pytest

from citewatch.demo.web import Resource
from citewatch.tasks.fetch.robots import Robots, robots_cache
from tests.support.fetching import closed_port, fetch_many, fetch_one, in_turn, outcome_of, redirect

CLOSED = "User-agent: *\nDisallow: /news\n"
CROWD = "".join(f"User-agent: a{n}\n" for n in range(5000))
COMMENTS = "# padding\n" * 50_000

FILES = {
    "disallowed": (CLOSED, False),
    "with a byte-order mark": ("\ufeff" + CLOSED, False),
    "by a wildcard": ("User-agent: *\nDisallow: /*.html$", False),
    "by our name": ("User-agent: *\nAllow: /\n\nUser-agent: CiteWatch\nDisallow: /", False),
    "among thousands of agents": (CROWD + "User-agent: citewatch/0.1\n" + CROWD + "Disallow: /news\n" * 5000, False),
    "after 500 kB": (COMMENTS + CLOSED, False),
    "before an oversize tail": (CLOSED + COMMENTS * 3, False),
    "a server error": (Resource(status=503), False),
    "behind a redirect": (redirect("http://b.test/rules"), False),
    "the longer rule wins": (CLOSED + "Allow: /news/story", True),
    "our group wins": (CLOSED + "\nUser-agent: citewatch\nDisallow:", True),
    "another agent": ("User-agent: *\nDisallow: /x\nUser-agent: cite\nDisallow: /", True),
    "absent": (Resource(CLOSED, 404), True),
    "forbidden": (Resource(CLOSED, 403), True),
    "a redirect loop": (redirect("/robots.txt"), True),
    "a senseless delay": ("User-agent: *\nCrawl-delay: nan", True),
    "no text": (bytes(range(256)), True),
}


@pytest.mark.parametrize(("file", "allowed"), FILES.values(), ids=FILES)
def test_robots_txt_decides_whether_a_page_is_requested(web, file, allowed):
    web.serve("http://a.test/robots.txt", file)
    web.serve("http://b.test/rules", CLOSED)
    url = web.serve("http://a.test/news/story.html", "page")
    refusal = "robots_unreadable" if getattr(file, "status", 200) >= 500 else "robots_disallowed"
    assert outcome_of(fetch_one(web.fetch_settings(), url)) == (200 if allowed else refusal)
    assert len(web.visits_to(url)) == allowed


def test_robots_txt_holds_for_the_host_redirected_to(web):
    web.serve("http://b.test/robots.txt", CLOSED)
    url = web.serve("http://a.test/", redirect("http://b.test/x/../news"))
    assert fetch_one(web.fetch_settings(), url).failure == "robots_disallowed"


def test_robots_txt_can_be_turned_off(web):
    web.serve("/robots.txt", CLOSED)
    assert fetch_one(web.fetch_settings(robots=False), web.serve("/news", "page")).body == b"page"
    assert len(web.visits) == 1


@pytest.mark.parametrize("user_agent", ["acme/2", "Mozilla/5.0 (compatible; Acme/2; +http://a.test/)"])
def test_our_name_follows_the_user_agent(web, user_agent):
    web.serve("/robots.txt", "User-agent: acme\nDisallow: /")
    assert fetch_one(web.fetch_settings(user_agent=user_agent), web.url("/x")).failure == "robots_disallowed"
    assert web.visits[0].headers["user-agent"] == user_agent


def test_robots_txt_is_fetched_once_a_host(web):
    fetch_many(web.fetch_settings(), [web.url(f"/{n}") for n in range(10)])
    assert len(web.visits_to("/robots.txt")) == 1


def test_one_bad_moment_does_not_cost_a_hosts_other_pages(web):
    web.serve("/robots.txt", in_turn(Resource(status=503), Resource(status=404)))
    replies = fetch_many(web.fetch_settings(retries=0), [web.serve(f"/{n}", "page") for n in range(4)])
    assert [outcome_of(reply) for reply in replies].count(200) == 3


def test_a_dead_host_is_no_robots_refusal(web):
    assert fetch_one(web.fetch_settings(), f"http://127.0.0.1:{closed_port()}/").failure == "network"


def test_crawl_delay_is_honoured_within_a_bound(web):
    web.serve("/robots.txt", "User-agent: *\nCrawl-delay: 3600")
    began = time.monotonic()
    fetch_many(web.fetch_settings(max_crawl_delay_s=0.1), [web.url("/1"), web.url("/2")])
    assert web.visits[-1].at >= began + 0.1


def test_a_parser_that_breaks_costs_that_hosts_pages_only(web, monkeypatch):
    monkeypatch.setattr("protego.Protego.parse", lambda _: 1 / 0)
    web.serve("http://a.test/robots.txt", CLOSED)
    replies = fetch_many(web.fetch_settings(), ["http://a.test/", web.serve("http://b.test/", "page")])
    assert {outcome_of(reply) for reply in replies} == {"internal_error", 200}


def test_the_cache_forgets_what_is_old_or_too_much():
    cache, large = robots_cache(), Robots(size_bytes=2**19)
    cache["expired"] = Robots(keep_s=0)
    assert cache.get("expired") is None
    for n in range(40):
        cache[str(n)] = large
    assert (cache.get("0"), cache.get("39")) == (None, large)
