from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.schemas.drift import Rechecked
from citewatch.schemas.replies import Purpose
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.followups.recheck import recheck_due
from citewatch.tasks.ingest.freeze import freeze
from citewatch.warehouse.locks import only_run
from citewatch.warehouse.store import Store
from citewatch.warehouse.verify import verify
from tests.support.pasts import QUOTE, WITH_QUOTE, WITHOUT_QUOTE, job, later, past_night, reply
from tests.support.stores import DAY, log_row, night, query, record, settings_for

TAGGED = (("etag", '"v1"'),)


@pytest.fixture
def web(web):
    web.fallback = Resource(WITH_QUOTE, headers=dict(TAGGED))
    return web


def urls(name, count):
    return {f"http://{name}{n}.test/": WITH_QUOTE for n in range(count)}


def hosts_asked(web):
    hosts = [visit.host for visit in web.page_visits]
    web.visits.clear()
    return hosts


def test_each_age_is_rechecked_once_and_missed_ages_collapse(store, web):
    past_night(store, urls("a", 1), headers=TAGGED)
    days = [0, 1, 1, 6, 40, 41, 90, 400]
    rounds = [recheck_due(store, settings_for(store, web), later(day), budget=None).urls for day in days]
    assert rounds == [0, 1, 0, 0, 1, 0, 1, 0]


def test_snippet_is_judged_as_one_for_every_purpose(store, web):
    summary = "Timetables and fares for all the islands"
    web.fallback = Resource(f'<meta name="description" content="{summary}">{WITH_QUOTE}')
    settings = settings_for(store, web)
    night(store, settings, [log_row("http://a.test/", f"{QUOTE} [...] {summary}", kind=Kind.SNIPPET)])
    recheck_due(store, settings, datetime.now(UTC).date() + timedelta(days=2), budget=None)
    judged = query(store, "SELECT purpose, rule FROM all_judgements ORDER BY purpose")
    assert judged == [("first", "snippet_passages"), ("recheck", "snippet_passages")]


def test_a_replayed_past_goes_by_its_own_days_and_today_by_the_fetch(store, web):
    settings = settings_for(store, web)
    night(store, settings, [log_row("http://a.test/", QUOTE)], DAY.replace(year=2020))
    days = [datetime.now(UTC).date(), DAY.replace(year=2020), later(1).replace(year=2020)]
    assert [recheck_due(store, settings, day, budget=None).urls for day in days] == [0, 0, 1]


def test_the_budget_is_shared_by_the_ages_and_spent_once_a_day(store, web):
    for name, days in (("old", 0), ("week", 23), ("new", 29)):
        past_night(store, urls(name, 4), days, TAGGED)
    settings = settings_for(store, web)
    assert recheck_due(store, settings, later(30), budget=6) == Rechecked(6, 6, 6, more_is_due=True)
    first = hosts_asked(web)
    assert Counter(host.rstrip("0123.tes") for host in first) == {"old": 2, "week": 2, "new": 2}
    commits = store.snapshot().number
    assert recheck_due(store, settings, later(30), budget=6) == Rechecked(more_is_due=True)
    assert store.snapshot().number == commits
    assert recheck_due(store, settings, later(31), budget=100) == Rechecked(6, 6, 6)
    assert set(first).isdisjoint(hosts_asked(web))


def test_a_backlog_fills_the_budget_and_a_setting_replaces_it(store, web):
    for days in range(3):
        past_night(store, urls(f"night{days}-", 1), days, TAGGED)
    recheck_due(store, settings_for(store, web, recheck={"budget_urls": 2}), later(5), budget=0)
    assert sorted(hosts_asked(web)) == ["night1-0.test", "night2-0.test"]


def test_the_seed_draws_whatever_the_verdict(tmp_path, web):
    drawn = []
    for name, page, seed in (("a", WITH_QUOTE, 0), ("b", WITHOUT_QUOTE, 0), ("c", WITH_QUOTE, 1)):
        store = Store(tmp_path / name)
        past_night(store, dict.fromkeys(urls("site", 12), page), headers=TAGGED)
        recheck_due(store, settings_for(store, web, recheck={"seed": seed}), later(1), budget=4)
        drawn.append(sorted(hosts_asked(web)))
    assert drawn[0] == drawn[1] != drawn[2]


def test_one_fetch_serves_all_citations_and_no_past_figure_changes(store, web):
    url = web.serve("http://a.test/", WITHOUT_QUOTE)
    for days in (0, 3):
        past_night(store, {url: WITH_QUOTE}, days, quotes=(QUOTE, None))
    past_night(store, urls("open", 1), 4, publish=False)
    figures = [query(store, f"FROM {view} ORDER BY ALL") for view in ("judgements", "tallies")]
    settings = settings_for(store, web, workers={"batch_urls": 1})
    assert recheck_due(store, settings, DAY, budget=None, everything=True) == Rechecked(urls=1, citations=4)
    assert hosts_asked(web) == ["a.test"]
    assert figures == [query(store, f"FROM {view} ORDER BY ALL") for view in ("judgements", "tallies")]
    assert query(store, "SELECT count(*) FROM drift WHERE history = 'removed'") == [(2,)]
    assert verify(store).problems == []


def test_old_logs_are_fetched_only_when_everything_is_asked_for(store, web):
    past_night(store, urls("a", 1), headers=TAGGED)
    old = [log_row(url, QUOTE, later(-50)) for url in ("http://a0.test/", "http://old.test/")]
    freeze(store, old, DAY, archive_only=True)
    settings = settings_for(store, web)
    assert recheck_due(store, settings, later(9), budget=None) == Rechecked(urls=1, citations=1, not_modified=1)
    rounds = [recheck_due(store, settings, later(9), budget=None, everything=True) for _ in range(2)]
    assert rounds == [Rechecked(urls=2, citations=3), Rechecked(urls=2, citations=3, not_modified=2)]
    assert query(store, "SELECT history, readable_checks FROM drift WHERE sample = 2") == [("held", 2)] * 2
    assert query(store, "SELECT DISTINCT sample FROM judgements") == [(1,)]
    assert verify(store).problems == []


def test_a_removal_says_whether_the_article_changed(store, web):
    plain = article("The timetable is unchanged.")
    ticker = plain.replace("</main>", f'</main><aside class="sidebar"><a href="/latest">{QUOTE}</a></aside>')
    past_night(
        store, {web.serve("http://edit.test/", plain): WITH_QUOTE, web.serve("http://tick.test/", plain): ticker}
    )
    recheck_due(store, settings_for(store, web, drift={"removed_quotes": 1}), later(1), budget=None)
    changes = query(store, "SELECT site, article_changed FROM drift ORDER BY site")
    assert changes == [("edit.test", True), ("tick.test", False)]


def test_our_own_outage_is_not_recorded_and_stays_due(store, web, closed_port):
    past_night(store, urls("a", 2), headers=TAGGED)
    offline = settings_for(store, fetch=web.fetch_settings(proxy=f"http://127.0.0.1:{closed_port}"))
    commits = store.snapshot().number
    assert recheck_due(store, offline, later(1), budget=2) == Rechecked(unfetched_urls=2, more_is_due=True)
    assert store.snapshot().number == commits
    assert recheck_due(store, settings_for(store, web), later(1), budget=2).urls == 2


def test_an_interrupted_round_goes_on_where_it_stopped(store, web):
    past_night(store, urls("a", 2), headers=TAGGED)
    settings, just_now = settings_for(store, web), (datetime.now(UTC).date() - DAY).days + 1
    record(store, settings, [job(reply("http://a0.test/", WITH_QUOTE, just_now), purpose=Purpose.RECHECK)])
    recheck_due(store, settings, later(1), budget=2)
    assert hosts_asked(web) == ["a1.test"]
    assert query(store, "SELECT len(urls), urls_left FROM recheck_rounds") == [(2, 0)]


def test_a_round_beside_another_fetches_nothing(store, web):
    past_night(store, urls("a", 1))
    with only_run(store.folder, "recheck"):
        assert recheck_due(store, settings_for(store, web), later(1), budget=None).busy
    assert web.visits == []
