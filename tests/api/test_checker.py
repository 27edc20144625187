import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import citewatch
from citewatch.demo.articles import article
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


def test_only_a_pdf_gets_a_process_and_it_ends_with_the_checker(web):
    def children():
        return {child.pid for child in psutil.Process().children()}

    before = children()
    with citewatch.Checker(fetch=web.fetch_settings(), deadline_s=60) as checker:
        checker.check(cited((story(web, "http://news.test/"), TRUE)))
        assert children() == before
        (judgement,) = checker.check(cited((web.serve("http://news.test/a.pdf", b"%PDF-1.7 broken"), TRUE)))
        assert (judgement.display, len(children() - before)) == ("unverified", 1)
    assert children() == before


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
