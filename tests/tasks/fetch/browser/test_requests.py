"""What the fetcher allows a page's scripts. No browser is needed for that."""

import pytest

from citewatch.demo.web import Resource
from citewatch.schemas.replies import Request
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.fetch.browser.requests import is_private, public_only
from citewatch.tasks.fetch.fetcher import Fetcher


def fetch(settings, request):
    async def fetched():
        async with Fetcher(settings) as fetcher:
            return await fetcher.fetch(request)

    return run_to_end(fetched())


@pytest.mark.parametrize(("page", "cookie"), [("http://www.paper.test/", "member=1"), ("http://stranger.test/", None)])
def test_a_sites_headers_are_sent_only_for_its_own_pages(web, page, cookie):
    settings = web.fetch_settings(site_headers={"paper.test": {"Cookie": "member=1"}})
    fetch(settings, Request(web.serve("http://paper.test/data", "text"), for_page=page))
    assert [visit.headers.get("cookie") for visit in web.visits] == [cookie, cookie]


def test_a_private_page_is_not_sent_on_to_another_host(web):
    url = web.serve("http://wiki.test/data", Resource(status=302, headers={"Location": "http://files.wiki.test/"}))
    reply = fetch(web.fetch_settings(), Request(url, for_page="http://wiki.test/", own_host_only=True))
    assert (reply.failure, {visit.host for visit in web.visits}) == ("off_site", {"wiki.test"})


def test_leave_to_fetch_private_pages_is_not_passed_on_to_a_public_page(web):
    reply = fetch(public_only(web.fetch_settings()), Request(web.serve("/secret", "text")))
    assert (reply.failure, web.visits) == ("private_address", [])


@pytest.mark.parametrize(
    ("host", "allow_private", "expected"),
    [("127.0.0.1", True, True), ("wiki.test", True, True), ("a.invalid", True, True), ("a.invalid", False, False)],
)
def test_a_page_counts_as_private_unless_it_is_known_to_be_public(host, allow_private, expected):
    settings = FetchSettings(resolve={"wiki.test": "127.0.0.1"}, **({"allow_private": True} if allow_private else {}))
    assert run_to_end(is_private(f"http://{host}/", settings)) is expected
