"""Times are only ever asserted as "not before", which a slow machine cannot break."""

import time

import pytest

from citewatch.demo.web import Resource
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.tasks.fetch.politeness import Recent, Site, retry_after_s
from tests.support.fetching import fetch_many, fetch_one, in_turn, outcome_of, redirect

PAGE = Resource("page")


def test_at_most_two_at_once_to_a_site_whatever_leads_there(web):
    web.fallback = Resource("page", delay_s=0.05)
    urls = [f"http://h{n}.busy.test/" for n in range(4)]
    urls += [web.serve(f"http://s{n}.test/", redirect(f"http://busy.test/{n}")) for n in range(4)]
    assert {outcome_of(reply) for reply in fetch_many(web.fetch_settings(), urls)} == {200}
    assert web.most_at_once["busy.test"] == 2


def test_requests_to_a_site_are_paced(web):
    began = time.monotonic()
    fetch_many(web.fetch_settings(delay_s=0.05), [web.url(f"/{n}") for n in range(4)])
    assert [visit.at >= began + 0.05 * n for n, visit in enumerate(web.visits)] == [True] * 5


def test_waiting_in_our_own_queue_is_no_timeout(web):
    web.fallback = Resource("page", delay_s=0.05)
    settings = web.fetch_settings(connections=1, timeout_s=0.8, total_timeout_s=0.8, retries=0, robots=False)
    assert {outcome_of(reply) for reply in fetch_many(settings, [f"http://s{n % 4}.test/{n}" for n in range(20)])} == {
        200
    }


TRANSIENT = {
    **{str(status): Resource(status=status) for status in (408, 429, 500, 502, 503, 504, 522)},
    "timeout": Resource(delay_s=60),
    "cut off": Resource("half", headers={"Content-Length": "99"}),
}


@pytest.mark.parametrize("trouble", TRANSIENT.values(), ids=TRANSIENT)
def test_what_is_transient_is_retried(web, trouble):
    def first_time_only(visit):
        if len(web.visits) > 1:
            return PAGE
        return visit.writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n") if trouble.body else trouble

    reply = fetch_one(web.fetch_settings(timeout_s=0.5, robots=False), web.serve("/", first_time_only))
    assert (reply.body, reply.attempts) == (b"page", 2)


def test_a_hang_up_is_retried(web):
    assert fetch_one(web.fetch_settings(), web.serve("/", in_turn(None, None, PAGE))).body == b"page"


@pytest.mark.parametrize(("status", "attempts"), [(401, 1), (404, 1), (501, 1), (503, 3)])
def test_retries_are_few_and_back_off(web, status, attempts):
    reply = fetch_one(web.fetch_settings(backoff_s=0.05), web.serve("/", Resource(status=status)))
    visits = web.page_visits
    assert (reply.status, reply.attempts, len(visits)) == (status, attempts, attempts)
    assert visits[-1].at - visits[0].at >= (0.15 if attempts == 3 else 0)


def test_retry_after_holds_for_the_whole_host_and_no_other(web):
    first = web.serve("http://a.test/1", in_turn(Resource(status=429, headers={"Retry-After": "1"}), PAGE))
    second = web.serve("http://a.test/2", PAGE)
    other = web.serve("http://b.test/", PAGE)
    replies = fetch_many(web.fetch_settings(connections=1, robots=False), [first, second, other])
    assert [outcome_of(reply) for reply in replies] == [200] * 3
    assert replies[0].url == other
    assert web.visits_to(second)[0].at >= web.visits_to(first)[0].at + 1


def test_a_host_that_asks_for_too_long_a_pause_is_left_alone(web):
    web.fallback = Resource(status=429, headers={"Retry-After": "86400"})
    asked, spared = fetch_many(web.fetch_settings(per_site=1, robots=False), [web.url("/1"), web.url("/2")])
    assert (asked.status, spared.failure, len(web.visits)) == (429, "http_429", 1)
    assert spared.detail == "not asked: the host asked for a pause of 86,400 s"


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("7", 7),
        ("Mon, 01 Jan 2024 00:00:30 GMT", 30),
        ("Sun, 31 Dec 2023 00:00:00 GMT", 0),
        ("9" * 400, 1e9),
        *[(value, None) for value in ("", "soon", "-5", "nan", "²")],
    ],
)
def test_retry_after_is_seconds_or_a_date(value, seconds):
    assert retry_after_s(value, "Mon, 01 Jan 2024 00:00:00 GMT") == seconds


@pytest.mark.parametrize(("robots", "most_visits"), [(True, 4), (False, 14)])
def test_a_host_that_never_answers_is_soon_given_up(web, robots, most_visits):
    web.fallback = Resource(delay_s=60)
    settings = web.fetch_settings(timeout_s=0.05, retries=1, robots=robots, outage_sites=0)
    replies = fetch_many(settings, [web.url(f"/{n}") for n in range(300)])
    assert [reply.failure for reply in replies] == ["timeout"] * 300
    assert len(web.visits) <= most_visits


def test_a_hosts_broken_pages_do_not_cost_its_sound_ones(web):
    urls = [web.serve(f"/{n}", Resource(status=500)) for n in range(20)] + [web.serve("/sound", PAGE)]
    assert 200 in {outcome_of(reply) for reply in fetch_many(web.fetch_settings(), urls)}


def test_a_site_in_use_is_never_forgotten_but_an_idle_one_is():
    made = []
    sites = Recent(lambda key: made.append(key) or Site(key, FetchSettings()), size=1)
    in_use = sites["in use"]
    for key in ("idle", "other", "idle"):
        sites[key]
    assert sites["in use"] is in_use
    assert made == ["in use", "idle", "other", "idle"]
