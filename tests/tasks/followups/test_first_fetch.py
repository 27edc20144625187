from collections import Counter

from citewatch.tasks.followups.first_fetch import fetch_and_judge, unfetched_urls
from citewatch.tasks.ingest.freeze import freeze
from citewatch.warehouse.bodies import read_bodies
from tests.support.pages import TRUE, mixed_pairs, story
from tests.support.stores import DAY, log_row, night, query, settings_for


def test_each_url_is_fetched_once_and_every_reply_is_archived(store, web):
    pairs = [*mixed_pairs(web), ("not a url", TRUE)]
    night(store, settings_for(store, web), [log_row(*pair) for pair in pairs])
    assert Counter(visit.host for visit in web.page_visits) == {"news.test": 1, "blocked.test": 1}
    fetches = query(store, "SELECT status, failure, body_sha256 FROM fetches ORDER BY status")
    assert [fetch[:2] for fetch in fetches] == [(200, None), (403, None), (None, "bad_url")]
    assert [body for _, body in read_bodies(store, [fetches[1][2]])] == [b"Forbidden"]
    verdicts = query(store, "SELECT verdict, count(*) FROM judgements GROUP BY ALL ORDER BY ALL")
    assert verdicts == [("not_on_page", 1), ("on_page", 1), ("refused", 1), ("unreadable", 2)]


def test_an_unchanged_body_is_stored_once(store, web):
    settings = settings_for(store, web)
    night(store, settings, [log_row(story(web, f"http://{site}.test/"), TRUE) for site in "ab"])
    night(store, settings, [log_row(story(web, "http://c.test/"), TRUE)])
    assert query(store, "SELECT (SELECT count(*) FROM fetches), (SELECT count(*) FROM bodies)") == [(3, 1)]


def test_partitions_keep_a_site_together_and_nothing_is_fetched_twice(store, web):
    rows = [log_row(story(web, f"http://{host}.site{n}.test/"), TRUE) for n in range(8) for host in ("www", "blog")]
    settings, sample = settings_for(store, web), freeze(store, rows, DAY).sample
    fetch_and_judge(store, settings, sample, 0, 2)
    assert {count for (count,) in query(store, "SELECT count(*) FROM fetches GROUP BY site")} == {2}
    assert 0 < unfetched_urls(store, sample) < 16
    fetch_and_judge(store, settings, sample)
    assert (unfetched_urls(store, sample), len(web.page_visits)) == (0, 16)


def test_pages_lost_to_our_own_outage_wait_for_the_next_run(store, web, closed_port):
    sample = freeze(store, [log_row(story(web, "http://news.test/"), TRUE)], DAY).sample
    proxy_down = web.fetch_settings(proxy=f"http://127.0.0.1:{closed_port}")
    fetch_and_judge(store, settings_for(store, fetch=proxy_down), sample)
    assert query(store, "SELECT count(*) FROM fetches") == [(0,)]
    fetch_and_judge(store, settings_for(store, web), sample)
    assert query(store, "SELECT verdict FROM judgements") == [("on_page",)]


def test_dead_sites_alone_do_not_keep_a_sample_open_when_known_sites_answer(store, web):
    settings = settings_for(store, web)
    night(store, settings, [log_row(story(web, "http://news.test/"), TRUE)])
    sample = freeze(store, [log_row(f"http://dead{n}.invalid/", TRUE) for n in range(30)], DAY).sample
    fetch_and_judge(store, settings, sample)
    assert query(store, "SELECT outcome, count(*) FROM judgements WHERE sample = 2 GROUP BY ALL") == [
        ("no_such_host", 30)
    ]
