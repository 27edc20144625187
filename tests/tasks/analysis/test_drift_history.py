from dataclasses import replace

import pytest

from citewatch.demo.articles import article
from citewatch.schemas.replies import Purpose
from citewatch.tasks.analysis.drift import drift_report
from citewatch.tasks.ingest.freeze import freeze
from citewatch.warehouse.store import Store
from tests.support.pasts import QUOTE, WITH_QUOTE, WITHOUT_QUOTE, job, noon, past_night, reply
from tests.support.stores import DAY, log_row, query, record, settings_for

HAS, LACKS, GONE = WITH_QUOTE, WITHOUT_QUOTE, 404
EDITED_QUOTE = QUOTE.replace("twice", "once")
FIRST, AGAIN, ARCHIVE, TWIN = Purpose.FIRST, Purpose.RECHECK, Purpose.BACKFILL, Purpose.TWIN

# The checks of a citation, each with its days since the citation; then its history, and whether its link has rotted.
CASES = {
    "once": ([(FIRST, 0, HAS)], "held", False),
    "always": ([(FIRST, 0, HAS), (AGAIN, 7, HAS)], "held", False),
    "rotted": ([(FIRST, 0, HAS), (AGAIN, 7, GONE)], "held", True),
    "was-down": ([(FIRST, 0, HAS), (AGAIN, 1, GONE), (AGAIN, 7, HAS)], "held", False),
    "edited": (
        [(FIRST, 0, HAS), (AGAIN, 1, HAS), (AGAIN, 7, article(EDITED_QUOTE)), (AGAIN, 30, LACKS)],
        "removed",
        False,
    ),
    "removed-then-rotted": ([(FIRST, 0, HAS), (AGAIN, 1, LACKS), (AGAIN, 7, GONE)], "removed", True),
    "came-and-went": ([(FIRST, 0, LACKS), (AGAIN, 1, HAS), (AGAIN, 7, LACKS)], "removed", False),
    "archive-had-it": ([(FIRST, 20, LACKS), (ARCHIVE, -1, HAS)], "removed", False),
    "added": ([(FIRST, 0, LACKS), (AGAIN, 7, HAS)], "appeared", False),
    "put-back": ([(FIRST, 0, HAS), (AGAIN, 1, LACKS), (AGAIN, 7, HAS)], "appeared", False),
    "two-days": ([(FIRST, 2, LACKS), (AGAIN, 9, LACKS)], "never_there", False),
    "archive-lacked-it": ([(FIRST, 20, GONE), (ARCHIVE, -2, LACKS)], "never_there", False),
    "twin-has-it": ([(FIRST, 0, LACKS), (TWIN, 1, HAS)], "never_there", False),
    "three-days": ([(FIRST, 3, LACKS), (ARCHIVE, -3, LACKS)], "unknown", False),
    "unreadable-in-time": ([(FIRST, 0, GONE), (AGAIN, 7, LACKS)], "unknown", False),
    "never-readable": ([(FIRST, 0, GONE), (AGAIN, 7, GONE)], "unknown", False),
    "unfetched": ([], "unknown", False),
}


@pytest.fixture(scope="module")
def histories(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("histories"))
    freeze(store, [log_row(f"http://{name}.test/", QUOTE) for name in CASES], DAY)
    jobs = [
        job(reply(f"http://{name}.test/", page, days), purpose=purpose)
        for name, (checks, *_) in CASES.items()
        for purpose, days, page in checks
    ]
    record(store, settings_for(store), jobs)
    return store


def test_each_citation_has_one_history_with_link_rot_apart(histories):
    rows = query(histories, "SELECT replace(site, '.test', ''), history, link_rot FROM drift")
    assert sorted(rows) == sorted((name, history, rot) for name, (_, history, rot) in CASES.items())


def test_the_report_gives_pairs_link_rot_and_the_latest_removals(histories):
    report = drift_report(histories, settings_for(histories, drift={"removed_quotes": 2}))
    assert (report.paired.pairs, report.paired.lost.count, report.paired.gained.count) == (8, 2, 1)
    assert (report.link_rot.rate.count, report.link_rot.rate.of, report.link_rot.reasons) == (2, 9, {"http_404": 2})
    assert report.histories == {"held": 4, "removed": 4, "appeared": 2, "never_there": 3, "unknown": 4}
    assert [removed.url for removed in report.removed] == ["http://archive-had-it.test/", "http://came-and-went.test/"]


def test_a_removed_quote_has_its_times_and_passages(histories):
    columns = "last_seen_at, first_missing_at, passage_before, passage_after"
    assert query(histories, f"SELECT {columns} FROM drift WHERE site = 'edited.test'") == [
        (noon(1), noon(7), QUOTE, EDITED_QUOTE)
    ]


def test_two_judges_make_no_pair_and_the_newest_speaks_for_a_fetch(store):
    url, other_judge = "http://a.test/", settings_for(store, read={"min_page_chars": 123})
    past_night(store, {url: HAS})
    again = job(reply(url, LACKS, 7), purpose=AGAIN)
    record(store, other_judge, [again])
    report = drift_report(store, other_judge)
    assert (report.paired.pairs, report.paired.other_judge) == (0, 1)
    assert "rejudge" in report.conclusion
    record(store, settings_for(store, read={"min_page_chars": 50_000}), [replace(again, archived=True)])
    assert query(store, "SELECT history, readable_checks FROM drift") == [("held", 1)]


def test_the_window_bounds_the_histories_but_not_the_ages(store):
    for days in range(3):
        past_night(store, {f"http://a.test/{days}": HAS}, days)
    report = drift_report(store, settings_for(store, drift={"window_citations": 2}))
    assert (report.window_samples, report.histories["held"], report.by_age.buckets[0].on_page.of) == (2, 2, 3)


def test_an_empty_store_has_a_report(store):
    assert drift_report(store, settings_for(store)).conclusion.startswith("Drift is unknown")


def test_only_a_page_that_is_gone_has_rotted_and_a_refusal_does_not_bring_it_back(store):
    gone = ["http_404", "http_410", "no_such_host", "parked_domain", "soft_404"]
    others = ["http_403", "http_503", "bot_wall", "paywall", "network", "timeout", "internal_error", "reader_failed"]
    past_night(store, {f"http://a.test/{failure}": HAS for failure in gone + others})
    failed = [replace(reply(f"http://a.test/{failure}", HAS, 7), failure=failure) for failure in gone + others]
    refused = reply("http://a.test/http_404", 403, 30)
    record(store, settings_for(store), [job(each, purpose=AGAIN) for each in [*failed, refused]])
    assert query(store, "SELECT list(link_rot_reason ORDER BY url) FROM drift WHERE link_rot") == [(gone,)]
    assert drift_report(store, settings_for(store)).link_rot.reasons == dict.fromkeys(gone, 1)


def test_a_recheck_from_before_the_deciding_try_makes_no_pair(store):
    url = "http://a.test/"
    past_night(store, {url: 503})
    record(store, settings_for(store), [job(reply(url, LACKS, 1), purpose=AGAIN), job(reply(url, HAS, 2))])
    assert drift_report(store, settings_for(store)).paired.pairs == 0
    assert query(store, "SELECT history, link_rot FROM drift") == [("appeared", False)]
