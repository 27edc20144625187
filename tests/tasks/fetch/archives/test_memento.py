import gzip
from datetime import timedelta
from itertools import pairwise

import pytest

from citewatch.demo.web import Resource, Web
from citewatch.schemas.errors import BadInputError
from citewatch.tasks.fetch.archives.archive_client import archive_base
from citewatch.tasks.fetch.archives.captures import ArchiveError
from tests.support.archives import NOON, Wayback, replies_from_archive

URL = "http://news.test/story?id=7&x=a%20b"


@pytest.fixture(params=[True, False], ids=["cdx", "timegate"])
def wayback(request, web):
    web.serve("/web/", "The archive's own front page")
    return Wayback(web, has_index=request.param)


def test_nearest_capture_comes_as_captured_with_its_true_time(wayback):
    for days in (-20, -9, -5, 25):
        wayback.add(URL, "another time", days)
    headers = {"Content-Encoding": "gzip", "X-Archive-Orig-Set-Cookie": "id=1", "X-Archive-Orig-Etag": '"a"'}
    wayback.add(URL, Resource(gzip.compress(b"then"), headers=headers), 2)
    (reply,) = replies_from_archive(wayback.base, [URL])
    assert (reply.body, reply.fetched_at, reply.origin) == (b"then", NOON + timedelta(2), wayback.base)
    assert reply.header("etag") == '"a"'
    assert "cookie" not in str(reply.headers)


def test_far_capture_and_unknown_url_are_no_capture(wayback):
    wayback.add(URL, "too late", 31)
    wayback.add("http://short.test/ABC", "another link")
    replies = replies_from_archive(wayback.base, ["http://short.test/abc", URL])
    assert [(reply.status, reply.failure) for reply in replies] == [(None, "no_capture")] * 2


@pytest.mark.parametrize("status", [403, 404, 429, 503])
def test_archived_error_is_the_sites_and_is_asked_for_once(web, wayback, status):
    wayback.add(URL, Resource("Go away", status))
    assert replies_from_archive(wayback.base, [URL])[0].status == status
    assert sum("id_/" in visit.path for visit in web.visits) == 1


@pytest.mark.parametrize("location", ["{live}", "/web/20260801120000id_/{live}", "{base}/20260801120000/{live}"])
def test_archived_redirect_is_followed_in_the_archive_and_never_to_the_live_site(wayback, location):
    with Web() as live_web:
        live = wayback.add(live_web.serve("/new", "today's page"), "the capture", 1)
        wayback.add(URL, Resource(status=301, headers={"Location": location.format(live=live, base=wayback.base)}))
        (reply,) = replies_from_archive(wayback.base, [URL])
    assert (reply.body, reply.redirects, live_web.visits) == (b"the capture", (live,), [])


def test_archives_own_redirect_to_the_live_site_is_a_failure(wayback):
    with Web() as live_web:
        live = wayback.add(live_web.serve("/story", "today's page"), "the capture")
        wayback.trouble = lambda visit: "id_/" in visit.path and Resource(status=302, headers={"Location": live})
        with pytest.raises(ArchiveError, match="sent us away"):
            replies_from_archive(wayback.base, [live])
    assert live_web.visits == []


@pytest.mark.parametrize(
    ("where", "answer"),
    [
        ("/cdx/search", Resource(status=403)),
        ("/cdx/search", Resource(status=504)),
        ("/cdx/search", Resource('[["timestamp","original"],["2026')),
        ("id_/", Resource(status=403)),
        ("id_/", Resource(status=503)),
        ("id_/", Resource(status=404)),
        ("id_/", Resource("We are down for maintenance")),
        ("id_/", Resource("?", headers={"Memento-Datetime": "yesterday"})),
        ("id_/", Resource(status=429, headers={"Retry-After": "86400"})),
    ],
)
def test_failure_of_the_archive_is_not_no_capture(web, where, answer):
    wayback = Wayback(web)
    wayback.add(URL, "then")
    wayback.trouble = lambda visit: where in visit.path and answer
    with pytest.raises(ArchiveError):
        replies_from_archive(wayback.base, [URL])


@pytest.mark.parametrize("words", ["", "org.archive.wayback.exception.AdministrativeAccessControlException"])
@pytest.mark.parametrize("where", ["/", "id_/"])
def test_excluded_site_is_no_capture(wayback, where, words):
    wayback.add(URL, "then")
    wayback.trouble = lambda visit: (
        where in visit.path and "news.test" in visit.path and "/web/cdx" not in visit.path and Resource(words, 403)
    )
    (reply,) = replies_from_archive(wayback.base, [URL])
    assert reply.failure == "no_capture"
    assert "excluded" in reply.detail


def test_signed_url_is_never_sent_to_the_archive(web, wayback):
    signed = wayback.add("http://files.test/a.pdf?X-Amz-Signature=SECRET", "then")
    wayback.add(URL, Resource(status=302, headers={"Location": signed}))
    assert [reply.failure for reply in replies_from_archive(wayback.base, [signed, URL])] == ["no_capture"] * 2
    assert not any("files.test" in visit.path for visit in web.visits)


@pytest.mark.parametrize("captured", [URL, f"{URL}&utm_source=openai&gclid=1"])
def test_capture_is_found_with_or_without_tracking_parameters(wayback, captured):
    wayback.add(captured, "then")
    (reply,) = replies_from_archive(wayback.base, [cited := f"{URL}&utm_source=openai&gclid=1"])
    assert (reply.url, reply.body) == (cited, b"then")


@pytest.mark.parametrize("path", ["/", "/wrong", "/misspelt"])
def test_server_that_knows_nothing_is_not_taken_for_an_empty_archive(web, path):
    web.serve("/", "Any site's front page")
    web.serve("/misspelt/cdx", Resource(headers={"Content-Type": "text/x-ndjson"}))
    with pytest.raises(ArchiveError, match="base URL"):
        replies_from_archive(web.url(path), [URL])


def test_timegate_that_takes_only_accept_datetime_is_understood(web):
    memento = web.serve("/copies/1", Resource("then", headers={"Memento-Datetime": "Fri, 31 Jul 2026 12:00:00 GMT"}))
    gate = web.serve("/gate/http://news.test/a", Resource(status=302, headers={"Location": memento}))
    (reply,) = replies_from_archive(web.url("/gate"), ["http://news.test/a"])
    assert (reply.body, reply.fetched_at) == (b"then", NOON - timedelta(1))
    assert web.visits_to(gate)[0].headers["accept-datetime"] == "Sat, 01 Aug 2026 12:00:00 GMT"


@pytest.mark.parametrize(
    ("resource", "failure"),
    [
        (Resource("half", headers={"Warning": '299 wayback content truncated by "length"'}), "cut_off"),
        (Resource("x" * 5000), "too_large"),
    ],
)
def test_part_of_a_page_is_never_judged(wayback, resource, failure):
    wayback.add(URL, resource)
    (reply,) = replies_from_archive(wayback.base, [URL], fetch={"max_size_bytes": 1000})
    assert (reply.failure, reply.body) == (failure, b"")


def test_searches_keep_their_pace_and_a_429_pauses_all_requests(web):
    wayback = Wayback(web)
    urls = [wayback.add(f"http://news.test/{n}", "then") for n in range(3)]
    refusals = [Resource(status=429)]
    wayback.trouble = lambda visit: "id_/" in visit.path and refusals and refusals.pop()
    replies = replies_from_archive(wayback.base, urls, searches_per_minute=600, pause_s=0.2)
    assert [reply.body for reply in replies] == [b"then"] * 3
    searches = [visit.at for visit in web.visits if "cdx" in visit.path]
    refused, retried, *_ = (visit.at for visit in web.visits if "id_/" in visit.path)
    assert retried - refused >= 0.2
    assert sum(later - earlier for earlier, later in pairwise(searches)) >= 0.1 * (len(searches) - 2)


@pytest.mark.parametrize(
    ("name", "base"),
    [
        ("wayback", "https://web.archive.org/web"),
        ("http://web.archive.org/", "https://web.archive.org/web"),
        ("http://127.0.0.1:8080/pages/", "http://127.0.0.1:8080/pages"),
    ],
)
def test_archive_has_one_name(name, base):
    assert str(archive_base(name)) == base


@pytest.mark.parametrize(
    "name", ["pages", "ftp://archive.test/", "http://me:secret@archive.test/", "http://a.test/?k=1"]
)
def test_bad_archive_name_is_refused_without_being_repeated(name):
    with pytest.raises(BadInputError) as refusal:
        archive_base(name)
    assert name not in str(refusal.value)
