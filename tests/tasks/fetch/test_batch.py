import asyncio
import subprocess
import sys
from contextlib import aclosing

import pytest
import uvloop

from citewatch.demo.web import Resource
from citewatch.schemas.replies import Request
from citewatch.tasks.fetch.fetcher import Fetcher
from tests.support.fetching import fetch_many, redirect

NEVER = Resource(delay_s=600)


def first_replies(settings, urls, count):
    async def take():
        async with Fetcher(settings) as fetcher:
            async with aclosing(fetcher.fetch_all(map(Request, urls))) as replies:
                taken = [await anext(replies) for _ in range(count)]
            assert asyncio.all_tasks() == {asyncio.current_task()}
            return taken

    return uvloop.run(take())


def test_no_requests_give_no_replies(web):
    assert fetch_many(web.fetch_settings(), []) == []


def test_urls_that_differ_in_the_fragment_share_a_request(web):
    urls = [web.serve("/", "page") + fragment for fragment in ("", "#a", "#b", "#b")]
    assert [(reply.url, reply.body) for reply in fetch_many(web.fetch_settings(), urls)] == [(u, b"page") for u in urls]
    assert len(web.page_visits) == 1


def test_a_stalled_site_holds_up_no_other_and_closing_leaves_nothing_running(web):
    web.serve("http://slow.test/", NEVER)
    quick = [web.serve(f"http://s{n}.test/", "page") for n in range(30)]
    urls = [f"http://slow.test/?{n}" for n in range(20_000)] + quick
    assert {reply.url for reply in first_replies(web.fetch_settings(connections=3), urls, 30)} == set(quick)


def test_a_stalled_site_holds_up_no_shortener_that_leads_to_it(web):
    web.serve("http://slow.test/", NEVER)
    web.serve("http://short.test/slow", redirect("http://slow.test/"))
    quick = web.serve("http://short.test/quick", redirect(web.serve("http://a.test/", "page")))
    urls = [f"http://short.test/slow?{n}" for n in range(6)] + [quick]
    assert first_replies(web.fetch_settings(), urls, 1)[0].body == b"page"


def test_busy_sites_do_not_shut_out_a_small_one(web):
    urls = [f"http://s{n % 4}.test/{n}" for n in range(4000)] + ["http://small.test/"]
    assert "http://small.test/" in [reply.url for reply in first_replies(web.fetch_settings(connections=2), urls, 100)]


def test_fetching_pauses_for_a_slow_consumer(web):
    web.fallback = Resource(bytes(2**20))

    async def dawdle():
        async with Fetcher(web.fetch_settings(robots=False)) as fetcher:
            replies = fetcher.fetch_all(Request(web.url(f"/{n}")) for n in range(60))
            await anext(replies)
            await asyncio.sleep(0.5)
            assert len(web.visits) <= 36
            return [reply.status async for reply in replies]

    assert uvloop.run(dawdle()) == [200] * 59


@pytest.mark.parametrize("stalled", ["/robots.txt", "/page"])
def test_a_cancelled_fetch_frees_what_it_held(web, stalled):
    url = web.serve("/page", "page")
    web.serve(stalled, NEVER)

    async def cancel_then_fetch():
        async with Fetcher(web.fetch_settings(connections=1, per_site=1)) as fetcher:
            doomed = asyncio.gather(*(fetcher.fetch(Request(url)) for _ in range(3)))
            while not web.visits_to(stalled):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            doomed.cancel()
            web.serve(stalled, "page")
            return await fetcher.fetch(Request(url))

    assert uvloop.run(cancel_then_fetch()).body == b"page"


def test_a_hosts_connection_is_reused(web):
    fetch_many(web.fetch_settings(per_site=1), [web.url(f"/{n}") for n in range(5)])
    assert len({visit.connection for visit in web.visits}) == 1


def test_a_small_site_gets_its_second_lane_once_connections_are_spare(web):
    web.serve("http://a.test/stalled", NEVER)
    quick = web.serve("http://a.test/quick", "page")
    assert first_replies(web.fetch_settings(), ["http://a.test/stalled", quick], 1)[0].url == quick


UNDER_A_LOW_LIMIT = """
import resource, sys
from citewatch.schemas.settings.fetch import FetchSettings
from tests.support.fetching import fetch_many, outcome_of
resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
settings = FetchSettings(allow_private=True, resolve={"*.test": sys.argv[1]}, robots=False, retries=0)
print({outcome_of(reply) for reply in fetch_many(settings, [f"http://s{n}.test/" for n in range(200)])})
"""


def test_many_sites_fit_under_a_low_limit_on_open_files(web, pytestconfig):
    command = [sys.executable, "-c", UNDER_A_LOW_LIMIT, web.resolve["*.test"]]
    assert subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True) == "{404}\n"
