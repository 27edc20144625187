"""Second tries, through the flow's own steps. Times are only ever asserted as "not before"."""

import time
from pathlib import Path

import pytest

import citewatch
from citewatch.cli.run_text import result_lines
from citewatch.cli.summary_text import summary_lines
from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.schemas.tables import BODIES
from tests.support.fetching import in_turn
from tests.support.pages import INVENTED, TRUE, story
from tests.support.pasts import later
from tests.support.stores import log_row, night_result, query, settings_for, write_log

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("reader_here")]  # each test builds several nights

PAGE, DOWN = Resource(article(TRUE)), Resource("Back soon", 503)
NO_RECHECKS = {"ages_days": []}


@pytest.fixture
def run(store, web):
    def run_night(pairs=(), days=0, recheck=NO_RECHECKS, **fetch):
        settings = settings_for(store, fetch=web.fetch_settings(**{"retries": 0} | fetch), recheck=recheck)
        return night_result(store, settings, [log_row(url, quote, later(days)) for url, quote in pairs], later(days))

    return run_night


def pause(seconds):
    return Resource(status=429, headers={"Retry-After": str(seconds)})


def rate(result):
    return result.not_on_page_rate.count, result.not_on_page_rate.of


def test_a_site_that_asks_for_a_long_pause_is_judged_the_same_night_and_not_before_its_time(store, web, run):
    web.fallback = in_turn(pause(2), PAGE)
    pairs = [(f"http://busy.test/{n}", INVENTED) for n in range(8)]
    pairs += [(story(web, f"http://news.test/{n}"), TRUE) for n in range(2)]

    result = run(pairs, max_retry_after_s=1, per_site=1, robots=False)

    assert (rate(result), result.restated) == ((8, 10), [])
    refused, *others = [visit.at for visit in web.visits if visit.host == "busy.test"]
    assert (len(others), min(others) >= refused + 1.99) == (8, True)
    assert query(store, "SELECT count(*) FROM fetches WHERE site = 'busy.test'") == [(16,)]


def test_a_pause_that_is_too_long_to_wait_for_holds_for_later_runs_and_new_urls(web, run):
    url = web.serve("http://busy.test/1", in_turn(pause(3600), PAGE))
    results = [run([(url, TRUE)]), run([(story(web, "http://busy.test/2"), TRUE)], 1)]
    assert [each.outcomes for each in results] == [{"http_429": 1}] * 2
    assert [visit.path for visit in web.visits] == ["/robots.txt", "/1"]


def test_sites_that_are_back_tomorrow_restate_tonight_and_raise_its_alert(store, web, run):
    urls = [web.serve(f"http://s{n}.test/", DOWN) for n in range(30)]
    sound = [(story(web, f"http://news{n}.test/"), TRUE) for n in range(40)]
    assert rate(run([*((url, f"{INVENTED} It is number {n}.") for n, url in enumerate(urls)), *sound])) == (0, 40)
    for url in urls:
        web.serve(url, PAGE)

    result = run(days=1)

    assert (result.is_new, rate(result), result.exit_status) == (False, (30, 70), 1)
    assert [(each.sample, each.before.of, each.after.of) for each in result.restated] == [(1, 40, 70)]
    assert "threshold:quote" in [alert.key for alert in result.alerts]
    assert "The figures of 1 August 2026 were restated" in Path(result.dashboard).read_text()
    assert "changed earlier rates: 2026-08-01 from 0.00% to 42.86%." in "".join(result_lines(result))
    assert query(store, "SELECT status, count(*) FROM fetches GROUP BY ALL ORDER BY ALL") == [(200, 70), (503, 60)]
    assert citewatch.verify(store=store.folder.location).problems == []
    again = citewatch.rejudge(config=settings_for(store, read={"min_page_chars": 123}))
    assert [each.after for each in again.restated] == [result.not_on_page_rate]


def test_each_run_tries_for_three_days_and_only_what_may_pass(store, web, run):
    down, refused = web.serve("http://down.test/", DOWN), web.serve("http://shut.test/", Resource(status=403))
    run([(down, TRUE), (refused, TRUE)], max_wait_s=0)
    visits = [len(web.visits_to(down))]
    for days in (3, 4):
        result = run(days=days)
        visits.append(len(web.visits_to(down)))
    assert (visits, len(web.visits_to(refused))) == ([1, 2, 2], 1)
    assert 'id="retried"' not in Path(result.dashboard).read_text()


def test_an_unreadable_robots_txt_has_its_outcome_and_a_second_try(store, web, run):
    web.serve("http://news.test/robots.txt", in_turn(DOWN, Resource(status=404)))
    assert run([(story(web, "http://news.test/"), TRUE)]).outcomes == {"verbatim": 1}
    assert query(store, "SELECT failure FROM fetches ORDER BY fetched_at") == [("robots_unreadable",), (None,)]
    first, second = web.visits_to("http://news.test/robots.txt")
    assert second.at >= first.at + 0.19


def test_one_request_serves_each_sample_and_a_page_that_is_back_can_be_a_twin(store, web, run):
    url, other = web.serve("http://down.test/", DOWN), story(web, "http://news.test/")
    run([(url, TRUE), (other, INVENTED)], max_wait_s=0)
    web.serve(url, in_turn(DOWN, Resource(article(TRUE, INVENTED))))

    result = run([(url, TRUE)], 1)

    assert ([each.sample for each in result.restated], len(web.visits_to(url))) == ([1], 3)
    own_fetch = "SELECT sample, verdict, found_at FROM judgements JOIN fetches USING (sample, fetch_id) ORDER BY ALL"
    assert query(store, own_fetch) == [(1, "not_on_page", url), (1, "on_page", None), (2, "on_page", None)]


def test_a_restatement_that_fails_the_gate_is_not_published(store, web, run):
    url = web.serve("http://down.test/", in_turn(DOWN, PAGE))
    run([(url, INVENTED), (story(web, "http://news.test/", "This body is lost."), TRUE)], max_wait_s=0)
    store.commit("lose", remove=[file.path for file in store.snapshot().files_of(BODIES.name)])

    result = run([(story(web, "http://news.test/2"), TRUE)], 1)

    assert (result.exit_status, result.restated, [alert.key for alert in result.alerts]) == (3, [], ["gate"])
    verdict = f"SELECT verdict FROM judgements WHERE url = '{url}'"
    assert (query(store, verdict), query(store.published(), verdict)) == ([("not_on_page",)], [("unreadable",)])


def test_an_erased_page_is_not_tried_again(store, web, run):
    url = web.serve("http://down.test/", in_turn(DOWN, PAGE))
    run([(url, TRUE)], max_wait_s=0)
    citewatch.prune(erase_urls=[url], store=store.folder.location)
    assert (run(days=1).outcomes, len(web.visits_to(url))) == ({"http_503": 1}, 1)


def test_dead_hosts_are_not_waited_for_and_a_timeout_is_sat_through_once_more(store, web, run):
    hanging = web.serve("http://slow.test/", Resource(delay_s=60))
    result = run([(hanging, TRUE), ("http://gone.invalid/", TRUE)], timeout_s=0.3, retries=1, robots=False)
    assert result.outcomes == {"no_such_host": 1, "timeout": 1}
    assert query(store, "SELECT attempts FROM fetches WHERE site = 'slow.test' ORDER BY fetched_at") == [(2,), (1,)]


def test_what_does_not_fit_into_a_sites_time_is_left_to_the_next_run(web, run):
    web.serve("http://slow.test/robots.txt", "User-agent: *\nCrawl-delay: 0.25")
    pairs = [(story(web, f"http://slow.test/{n}"), TRUE) for n in range(5)]
    began = time.monotonic()
    assert run(pairs, max_site_s=0.74).outcomes == {"verbatim": 3, "not_asked": 2}
    assert [visit.at >= began + 0.25 * n for n, visit in enumerate(web.page_visits)] == [True] * 3
    assert run(days=1, max_site_s=0.74).outcomes == {"verbatim": 5}


@pytest.mark.parametrize(("max_wait_s", "outcome"), [(300, "verbatim"), (0.01, "http_429"), (0, "http_429")])
def test_check_waits_for_the_second_try_as_long_as_it_may(web, caplog, max_wait_s, outcome):
    caplog.set_level("INFO", "citewatch")
    url = web.serve("http://busy.test/", in_turn(pause(3), PAGE))
    fetch = web.fetch_settings(max_retry_after_s=1).model_dump(exclude_unset=True)
    assert citewatch.check(url=url, quote=TRUE, fetch=fetch, max_wait_s=max_wait_s).outcomes == {outcome: 1}
    assert ("to try again 1 page of busy.test, which asked for a pause" in caplog.text) == (outcome == "verbatim")


def test_check_gives_a_long_crawl_delay_only_its_max_wait(web, tmp_path):
    web.serve("http://slow.test/robots.txt", "User-agent: *\nCrawl-delay: 15")
    pairs = [(story(web, f"http://{site}.test/{n}"), TRUE) for n in range(3) for site in ("slow", "news")]
    fetch = web.fetch_settings().model_dump(exclude_unset=True)
    result = citewatch.check(write_log(tmp_path / "log.jsonl", pairs), fetch=fetch, max_wait_s=10)
    assert result.outcomes == {"verbatim": 4, "not_asked": 2}
    assert "time was used up: 2 citations" in "".join(summary_lines(result, ""))


def test_a_page_that_now_refuses_us_has_not_rotted(store, web, run):
    answers = {"gone": Resource(status=404), "shut": Resource(status=403), "wall": Resource("<h1>Sign in</h1>")}
    run([(web.serve(f"http://{name}.test/", in_turn(PAGE, answer)), TRUE) for name, answer in answers.items()])
    run(days=1, recheck={"budget_urls": 3})
    assert len(web.page_visits) == 6
    assert query(store, "SELECT site FROM drift WHERE link_rot") == [("gone.test",)]


@pytest.mark.parametrize(
    ("answers", "outcomes"),
    [([pause(1)], {"http_429": 2}), ([pause(1), PAGE, pause(1), PAGE], {"verbatim": 2})],
    ids=["never", "a page at a time"],
)
def test_another_long_pause_is_waited_for_only_if_the_last_one_helped(web, run, answers, outcomes):
    web.fallback = in_turn(*answers)
    pairs = [(f"http://busy.test/{n}", TRUE) for n in range(2)]
    assert run(pairs, max_retry_after_s=0, per_site=1, retries=1, robots=False).outcomes == outcomes
    assert len(web.visits) <= 4
