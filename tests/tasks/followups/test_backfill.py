from datetime import timedelta

import pytest

from citewatch.demo.web import Resource
from citewatch.tasks.analysis import archives as findings
from citewatch.tasks.analysis.drift import drift_lines, drift_report
from citewatch.tasks.fetch.archives.archive_client import archive_base
from citewatch.tasks.followups.backfill import backfill_from_archive, backfill_from_warcs, fetch_live, freeze_old_logs
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.samples import open_samples
from tests.support.archives import QUICK, QUOTE, WITH_QUOTE, WITHOUT_QUOTE, Wayback, http, warc_record, write_warc
from tests.support.stores import DAY, log_row, night, query, settings_for, write_log

ARCHIVED = "SELECT url[-1], outcome, origin, gap_days FROM archived_judgements ORDER BY url, day"


def test_archive_is_shown_apart_from_the_live_rate_and_a_nearer_capture_wins(store, web, tmp_path):
    settings = settings_for(store, web)
    pages = {"a": WITHOUT_QUOTE, "b": Resource(status=403), "c": Resource(status=403)}
    a, b, c = urls = [web.serve(f"http://news.test/{name}", page) for name, page in pages.items()]
    sample = night(store, settings, [log_row(url, QUOTE) for url in urls])
    live, visits = [query(store, f"FROM {view} ORDER BY ALL") for view in ("judgements", "tallies")], len(web.visits)

    far = write_warc(tmp_path / "far.warc", *(warc_record(url, http(WITH_QUOTE), -9) for url in (a, b)))
    search = backfill_from_warcs(store, settings, [far])
    assert (search.asked, search.captures, search.no_capture, search.failed) == (3, 2, 1, 0)
    unreadable = findings.unreadable_live(store, sample)
    assert (unreadable.citations, unreadable.no_capture, unreadable.verdicts["on_page"]) == (2, 1, 1)

    commits = store.snapshot().number
    backfill_from_warcs(store, settings, [far])
    assert store.snapshot().number == commits

    records = [warc_record(url, http(WITHOUT_QUOTE), days) for url, days in ((a, 20), (b, 1), (c, 5))]
    backfill_from_warcs(store, settings, [write_warc(tmp_path / "near.warc", *records)])
    found = [(name, outcome == "verbatim", *rest) for name, outcome, *rest in query(store, ARCHIVED)]
    assert found == [("a", True, "far.warc", 9), ("b", False, "near.warc", 1), ("c", False, "near.warc", 5)]
    assert [query(store, f"FROM {view} ORDER BY ALL") for view in ("judgements", "tallies")] == live
    assert len(web.visits) == visits


def test_old_log_has_a_rate_of_its_own_and_meets_the_live_web_only_on_request(store, web, tmp_path):
    settings = settings_for(store, web)
    a, b = (web.serve(f"http://news.test/{name}", WITHOUT_QUOTE) for name in "ab")
    logs = [
        write_log(tmp_path / "old.jsonl", [(a, QUOTE), (b, QUOTE)]),
        write_log(tmp_path / "older.jsonl", [(a, QUOTE)], "2025-01-01T00:00:00Z"),
    ]
    read = freeze_old_logs(store, settings, logs, DAY, (DAY, DAY))
    assert (read.citations, read.other_days) == (2, 1)
    warc = write_warc(tmp_path / "a.warc", warc_record(a, http(WITH_QUOTE)), warc_record(b, http(WITHOUT_QUOTE)))
    backfill_from_warcs(store, settings, [warc])
    (sample,) = findings.archive_only_samples(store)
    assert (sample.first_day, sample.archived.not_on_page_rate.share, sample.not_on_page_now.of) == (DAY, 0.5, 0)
    assert web.visits == []
    findings.remember_figures(store), findings.remember_figures(store)
    assert (findings.archive_only_samples(store), len(query(store, "FROM archive_only_figures"))) == ([sample], 1)

    assert fetch_live(store, settings) == fetch_live(store, settings) == 0
    assert len(web.page_visits) == 2
    assert findings.archive_only_samples(store)[0].not_on_page_now.share == 1
    assert query(store, "SELECT history FROM drift ORDER BY url") == [("removed",), ("never_there",)]
    assert "`citewatch compare`" in list(drift_lines(drift_report(store, settings)))[-1]
    assert (query(store, "FROM judgements"), query(store, "FROM tallies"), open_samples(store)) == ([], [], [])


def test_failure_is_asked_again_and_no_capture_is_not(store, web):
    wayback, settings = Wayback(web), settings_for(store, web, backfill=QUICK)
    base = archive_base(wayback.base)
    a, b, c = urls = [f"http://news.test/{name}" for name in "abc"]
    for url, page, days in [(a, WITH_QUOTE, 1), (a, WITHOUT_QUOTE, 12), (b, WITH_QUOTE, 0), (c, WITH_QUOTE, 40)]:
        wayback.add(url, page, days)
    freeze(store, [log_row(url, QUOTE) for url in urls], DAY, archive_only=True)
    freeze(store, [log_row(a, QUOTE, DAY + timedelta(10))], DAY, archive_only=True)

    wayback.trouble = lambda visit: visit.path.endswith(b) and Resource(status=503)
    search = backfill_from_archive(store, settings, base)
    assert (search.captures, search.no_capture, search.failed) == (2, 1, 1)
    assert search.failures == ("the archive answered HTTP 503",)
    assert [(row[0], row[3]) for row in query(store, ARCHIVED)] == [("a", 1), ("a", 2), ("c", None)]

    wayback.trouble = lambda visit: None
    assert backfill_from_archive(store, settings, base).asked == 1
    commits, visits = store.snapshot().number, len(web.visits)
    search = backfill_from_archive(store, settings, base)
    assert (search.asked, search.answered_before) == (0, 4)
    assert len(web.visits) == visits
    assert backfill_from_archive(store, settings, base, (DAY, DAY), again=True).asked == 3
    assert store.snapshot().number == commits

    wider = settings_for(store, web, backfill=QUICK | {"max_gap_days": 50})
    assert backfill_from_archive(store, wider, base).asked == 1
    assert query(store, ARCHIVED)[-1] == ("c", "verbatim", wayback.base, 40)


def test_damaged_capture_is_neither_no_capture_nor_left_to_the_next_run(store, tmp_path):
    urls = [f"http://news.test/{name}" for name in "ab"]
    freeze(store, [log_row(url, QUOTE) for url in urls], DAY, archive_only=True)
    whole, cut = (warc_record(url, http(WITH_QUOTE)) for url in urls)
    search = backfill_from_warcs(store, settings_for(store), [write_warc(tmp_path / "a.warc", whole, cut[:-99])])
    assert (search.captures, search.damaged, search.no_capture, search.failed) == (1, 1, 0, 0)
    assert query(store, ARCHIVED) == [("a", "verbatim", "a.warc", 0)]


def test_archive_that_is_down_is_soon_left_alone(store, web):
    web.fallback = Resource(status=503)
    settings = settings_for(store, backfill=QUICK | {"failures_in_a_row": 3}, fetch={"retries": 0})
    freeze(store, [log_row(f"http://news.test/{n}", QUOTE) for n in range(50)], DAY, archive_only=True)
    assert backfill_from_archive(store, settings, archive_base(web.url("/web"))).failed == 50
    assert len(web.visits) < 15
    assert query(store, "FROM fetches") == []


def test_one_capture_proves_a_timegate_for_the_urls_asked_before_it(store, web):
    wayback, settings = Wayback(web, has_index=False), settings_for(store, backfill=QUICK)
    wayback.add("http://news.test/0", WITH_QUOTE)
    freeze(store, [log_row(f"http://news.test/{n}", QUOTE) for n in range(30)], DAY, archive_only=True)
    search = backfill_from_archive(store, settings, archive_base(wayback.base))
    assert (search.captures, search.no_capture, search.failed) == (1, 29, 0)


CHALLENGE = "<title>Just a moment...</title><p>Checking your browser before accessing news.test."


@pytest.mark.parametrize("has_index", [True, False], ids=["cdx", "timegate"])
def test_next_nearest_capture_stands_in_for_a_wall_and_never_for_a_miss(store, web, has_index):
    wayback, settings = Wayback(web, has_index=has_index), settings_for(store, backfill=QUICK)
    wall = Resource(status=302, headers={"Location": wayback.add("http://news.test/wall", CHALLENGE)})
    nearest = {"a": CHALLENGE, "b": Resource(status=403), "c": WITHOUT_QUOTE, "d": Resource(status=404), "e": wall}
    for name, page in nearest.items():
        wayback.add(wayback.add(f"http://news.test/{name}", page, 1), WITH_QUOTE, -3)
    wayback.add(wayback.add("http://news.test/f", CHALLENGE, 1), Resource(status=403), 2)
    freeze(store, [log_row(f"http://news.test/{name}", QUOTE) for name in "abcdef"], DAY, archive_only=True)
    backfill_from_archive(store, settings, archive_base(wayback.base))
    assert [row[3] for row in query(store, ARCHIVED)] == [3, 3, 1, 1, 3, 1]


def test_next_nearest_capture_stands_in_for_one_that_cannot_be_fetched(store, web):
    wayback, settings = Wayback(web), settings_for(store, backfill=QUICK, fetch={"retries": 0})
    url = wayback.add(wayback.add("http://news.test/a", WITHOUT_QUOTE), WITH_QUOTE, 2)
    wayback.trouble = lambda visit: "20260801120000id_" in visit.path and Resource(status=503)
    freeze(store, [log_row(url, QUOTE)], DAY, archive_only=True)
    assert backfill_from_archive(store, settings, archive_base(wayback.base)).failed == 0
    assert query(store, ARCHIVED) == [("a", "verbatim", wayback.base, 2)]


def test_page_from_a_later_backfill_replaces_a_nearer_wall(store, tmp_path):
    freeze(store, [log_row(url := "http://news.test/a", QUOTE)], DAY, archive_only=True)
    for days, page in enumerate((CHALLENGE, WITH_QUOTE)):
        warc = write_warc(tmp_path / "a.warc", warc_record(url, http(page), days))
        backfill_from_warcs(store, settings_for(store), [warc])
    assert query(store, ARCHIVED) == [("a", "verbatim", "a.warc", 1)]


@pytest.mark.parametrize("kind", ["cdx", "timegate", "warc"])
def test_dead_link_says_whether_an_archive_ever_had_it(store, web, tmp_path, kind):
    settings = settings_for(store, web, backfill=QUICK)
    pages = dict.fromkeys("abcde", Resource(status=404)) | {"f": Resource(status=403), "g": WITH_QUOTE}
    a, b, c, d, *_ = urls = [web.serve(f"http://news.test/{name}", page) for name, page in pages.items()]
    night(store, settings, [log_row(url, QUOTE) for url in [*urls, "s3://bucket/h"]])
    captures = [
        (a, WITH_QUOTE, 200, -3000),
        (a, "", 404, 0),
        (b, WITH_QUOTE, 200, 1),
        (c, "", 404, -9),
        (d, "", 403, -90),
    ]
    wayback = Wayback(web, has_index=kind == "cdx")
    for url, page, status, days in captures:
        wayback.add(url, Resource(page, status), days)
    warc = write_warc(tmp_path / "a.warc", *(warc_record(url, http(*reply), days) for url, *reply, days in captures))

    def backfill():
        if kind == "warc":
            return backfill_from_warcs(store, settings, [warc])
        return backfill_from_archive(store, settings, archive_base(wayback.base))

    assert backfill().dead_links_failed == 0
    assert query(store, "SELECT url[-1], history, year(seen_at) FROM dead_link_histories ORDER BY url") == [
        ("a", "rotted", 2018),
        ("b", "rotted", 2026),
        ("c", "possibly_invented", None),
        ("d", "unknown", None),
        ("e", "possibly_invented", None),
    ]
    assert findings.dead_link_histories(store).examples == [c, urls[4]]
    commits, visits = store.snapshot().number, len(web.visits)
    backfill()
    assert (store.snapshot().number, len(web.visits)) == (commits, visits)
