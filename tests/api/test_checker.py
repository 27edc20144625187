import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import citewatch
from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.tasks.inline import turns
from tests.support.pages import INVENTED, TRUE, held_page, mixed_pairs, story
from tests.support.stores import write_log


def cited(*pairs):
    return [{"url": url, "quote": quote} for url, quote in pairs]


@pytest.fixture
def checker(web):
    with citewatch.Checker(fetch=web.fetch_settings(), deadline_s=60) as opened:
        yield opened


def test_it_gives_the_judgements_of_check_in_the_order_asked(checker, web, tmp_path):
    pairs = mixed_pairs(web)
    judgements = checker.check(cited(*pairs))
    assert [judgement.display for judgement in judgements] == ["verified", "discard", "unverified", "unverified"]
    batch = citewatch.check(write_log(tmp_path / "log.jsonl", pairs), fetch=web.fetch_settings())
    evidence = [
        {(j.url, j.quote, j.outcome, j.passage, j.page_sha256) for j in each} for each in (judgements, batch.judgements)
    ]
    assert evidence[0] == evidence[1]


def test_it_takes_a_providers_response(checker, web):
    citation = {"type": "web_search_result_location", "url": story(web, "http://news.test/"), "cited_text": TRUE}
    response = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "text", "text": INVENTED, "citations": [citation]}],
    }
    assert [(judgement.quote, judgement.display) for judgement in checker.check(response)] == [(TRUE, "verified")]


def test_what_misses_the_deadline_is_unverified_and_serves_the_next_call(checker, web):
    release = threading.Event()
    citations = cited((held_page(web, "http://slow.test/", release), TRUE), (story(web, "http://quick.test/"), TRUE))
    checker.check(citations[1])
    late, prompt = checker.check(citations, deadline_s=1)
    release.set()
    assert (late.display, late.outcome, prompt.display) == ("unverified", "timeout", "verified")
    assert checker.check(citations[0])[0].display == "verified"
    assert len(web.visits_to("http://slow.test/")) == 1


def test_threads_share_one_fetch_and_pages_share_one_connection(checker, web):
    urls = [story(web, f"http://news.test/{n}") for n in range(2)]
    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(lambda _: checker.check(cited((urls[0], TRUE))), range(16)))
    checker.check(cited((urls[1], TRUE)))
    assert {judgement.display for (judgement,) in results} == {"verified"}
    assert len(web.page_visits) == 2
    assert len({visit.connection for visit in web.visits}) == 1


def test_a_page_is_fetched_again_once_it_is_stale(web):
    with citewatch.Checker(fetch=web.fetch_settings(), keep_pages_s=0, deadline_s=60) as checker:
        citations = cited((story(web, "http://news.test/"), TRUE))
        before = checker.check(citations)
        web.serve("http://news.test/", article(INVENTED))
        assert (before[0].display, checker.check(citations)[0].display) == ("verified", "discard")


def test_it_works_inside_running_loops_and_again_after_closing(web):
    checker = citewatch.Checker(fetch=web.fetch_settings(), deadline_s=60)
    citations = cited((story(web, "http://news.test/"), TRUE))

    async def use():
        async with checker:
            return [*await checker.acheck(citations), *checker.check(citations)]

    assert [judgement.display for _ in range(2) for judgement in asyncio.run(use())] == ["verified"] * 4


def test_each_judgement_names_its_input(checker, web):
    one, two = story(web, "http://news.test/1"), story(web, "http://news.test/2")
    cites = [{"type": "web_search_result_location", "url": url, "cited_text": TRUE} for url in (one, two)]
    text = {"type": "text", "text": INVENTED, "citations": cites}
    response = {"id": "msg_1", "type": "message", "role": "assistant", "content": [text]}
    same = {"url": one, "quote": TRUE}
    judgements = checker.check([response, same, same, {"url": one}])
    assert [(each.input_index, each.url) for each in judgements] == [(0, one), (0, two), (1, one), (2, one), (3, one)]
    assert [(each.input_index, each.ref) for each in checker.check(response)] == [(0, "msg_1")] * 2


def test_it_tells_dead_links_from_healthy_ones(checker, web):
    expected = {
        story(web, "http://news.test/"): "alive",
        web.serve("http://news.test/short", "<p>A few words."): "alive",
        web.serve("http://news.test/gone", Resource("Gone", 410)): "dead",
        "http://": "dead",
        web.serve("http://news.test/blocked", Resource("Forbidden", 403)): "neither",
        "s3://bucket/a.pdf": "neither",
    }
    judgements = checker.check([{"url": url} for url in expected])
    assert {each.url: each.link_health for each in judgements} == expected
    assert {each.display for each in judgements} == {"unverified"}


def test_calls_that_timed_out_are_not_fetched_and_give_way_to_new_ones(checker, web):
    burst = cited(*((held_page(web, f"http://news.test/{n}", threading.Event()), TRUE) for n in range(50)))
    checker.check(cited((story(web, "http://news.test/before"), TRUE)))
    assert {each.outcome for each in checker.check(burst, deadline_s=0.3)} == {"timeout"}

    after = checker.check(cited(*((story(web, f"http://news.test/after{n}"), TRUE) for n in range(3))), deadline_s=20)

    assert [each.display for each in after] == ["verified"] * 3
    assert len(web.page_visits) <= 1 + 2 + 3  # two of the burst were under way


def test_the_newest_call_goes_first_and_the_oldest_leaves_a_full_line(web, monkeypatch):
    monkeypatch.setattr(turns, "MOST_WAITING", 2)
    release = threading.Event()
    urls = [held_page(web, "http://news.test/0", release), *(story(web, f"http://news.test/{n}") for n in (1, 2, 3))]

    async def ask(checker):
        calls = [asyncio.create_task(checker.acheck({"url": url, "quote": TRUE})) for url in urls]
        await calls[1]
        release.set()
        return [judgement.outcome for (judgement,) in await asyncio.gather(*calls)]

    with citewatch.Checker(fetch=web.fetch_settings(per_site=1), deadline_s=60) as checker:
        assert asyncio.run(ask(checker)) == ["verbatim", "not_asked", "verbatim", "verbatim"]
    assert [visit.path for visit in web.page_visits] == ["/0", "/3", "/2"]


def test_a_link_shortener_does_not_wait_for_the_sites_behind_it(web):
    release = threading.Event()
    targets = held_page(web, "http://slow.test/", release), story(web, "http://quick.test/")
    urls = [web.serve(f"http://short.test/{n}", Resource("", 302, {"location": url})) for n, url in enumerate(targets)]

    async def ask(checker):
        slow, quick = (asyncio.create_task(checker.acheck({"url": url, "quote": TRUE})) for url in urls)
        first = await quick
        release.set()
        return [each.display for each in first + await slow]

    with citewatch.Checker(fetch=web.fetch_settings(per_site=1), deadline_s=20) as checker:
        assert asyncio.run(ask(checker)) == ["verified"] * 2


GLOBAL_STATE = """
import asyncio, gc, logging, os, resource, signal, sys, citewatch

def state():
    return (
        dict(os.environ), logging.root.level, logging.root.handlers[:], logging.root.manager.disable, gc.isenabled(),
        [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM)],
        resource.getrlimit(resource.RLIMIT_NOFILE), sys.getrecursionlimit(),
    )

before = state()
with citewatch.Checker(allow_private=True, deadline_s=60) as checker:
    (judgement,) = checker.check({"url": sys.argv[1], "quote": sys.argv[2]})
    print(judgement.display, state() == before, "prefect" in sys.modules)
"""


def test_it_starts_no_prefect_and_changes_no_global_state(web):
    command = [sys.executable, "-c", GLOBAL_STATE, story(web, "/story"), TRUE]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "verified True False\n"


def test_a_kept_page_still_knows_its_footnotes(web):
    url = web.serve("http://news.test/", article(TRUE.replace("crossings", 'crossings<sup><a href="#n">1</a></sup>')))
    with citewatch.Checker(fetch=web.fetch_settings(), deadline_s=60) as checker:
        outcomes = [checker.check({"url": url, "quote": TRUE})[0].outcome for _ in range(2)]
    assert outcomes == ["split", "split"]
