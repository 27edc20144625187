import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import citewatch
from citewatch.demo.articles import article
from citewatch.schemas.replies import Purpose, Reply
from citewatch.schemas.tables import ALL_JUDGEMENTS
from citewatch.tasks.ingest.freeze import freeze
from tests.support.pasts import QUOTE, job
from tests.support.stores import DAY, close_sample, log_row, query, record, settings_for

NOON = datetime(2026, 8, 1, 12, tzinfo=UTC)
URL = "http://news.test/story"
SQL = Path(__file__).parents[2] / "warehouse" / "sql"

# Rows of (fetch, purpose, passing failure), in the order of their judging; fetches were made in the order of their
# names. Then the position of the row that decides.
CASES = {
    "only try": ([("a", "first", True)], 0),
    "first lasting answer": ([("a", "first", True), ("b", "first", False), ("c", "first", False)], 1),
    "lasting answer before a failure": ([("a", "first", False), ("b", "first", True)], 0),
    "latest of failures": ([("a", "first", True), ("c", "first", True), ("b", "first", True)], 1),
    "newest judge of that fetch": ([("b", "first", False), ("b", "first", False), ("a", "first", True)], 1),
    "older row judged again": ([("a", "first", None), ("a", "first", True)], 1),
    "older row and a later try": ([("a", "first", None), ("b", "first", False)], 1),
    "latest of older rows": ([("a", "first", None), ("b", "first", None)], 1),
    "no other purpose": ([("a", "backfill", False), ("b", "first", True), ("c", "recheck", False)], 1),
    "no twin": ([("a", "twin", False)], None),
}


def test_the_first_lasting_live_try_decides_or_else_the_latest(store):
    rows = [
        {"sample": 1, "citation_id": case, "fetch_id": fetch, "purpose": purpose, "passing_failure": passing}
        | {"fetched_at": NOON + timedelta(ord(fetch)), "judged_at": NOON + timedelta(position), "page_chars": position}
        for case, (tries, _) in CASES.items()
        for position, (fetch, purpose, passing) in enumerate(tries)
    ]
    store.commit("test", [store.write_rows(ALL_JUDGEMENTS, rows)])
    expected = [(case, position) for case, (_, position) in CASES.items() if position is not None]
    assert sorted(query(store, "SELECT citation_id, page_chars FROM deciding_fetches")) == sorted(expected)


@pytest.mark.parametrize(
    ("reply", "passing"),
    [
        *(({"status": status}, True) for status in (408, 429, 500, 503)),
        *(({"status": status}, False) for status in (200, 403, 404, 410)),
        *(({"failure": failure}, True) for failure in ("timeout", "network", "own_outage", "http_429")),
        *(({"failure": failure}, False) for failure in ("bad_url", "robots_disallowed", "tls")),
        ({"status": 200, "failure": "cut_off"}, True),
        ({"status": 200, "failure": "too_large"}, False),
    ],
)
def test_the_reply_alone_says_whether_a_failure_may_pass(reply, passing):
    assert Reply(URL, NOON, **reply).is_passing_failure == passing


def test_a_second_try_only_has_to_be_recorded(store):
    def tried(hours, status, body):
        reply = Reply(URL, NOON + timedelta(hours=hours), status, (("content-type", "text/html"),), body.encode())
        record(store, settings_for(store), [job(reply, purpose=Purpose.FIRST)])
        assert citewatch.verify(store=store.folder.location).problems == []
        return query(store, "SELECT verdict FROM judgements")

    freeze(store, [log_row(URL, QUOTE)], DAY)
    assert tried(0, 503, "Back soon") == [("unreadable",)]
    close_sample(store, 1)
    assert tried(1, 200, article("Nothing has been decided.")) == [("not_on_page",)]
    assert tried(2, 200, article(QUOTE)) == [("not_on_page",)]


def test_one_view_alone_knows_which_purpose_decides():
    testing = re.compile(r"purpose\s*(=|<>|!=|IS (NOT )?DISTINCT FROM|(NOT )?IN\s*\([^)]*)\s*'first'", re.IGNORECASE)
    assert [path.name for path in SQL.rglob("*.sql") if testing.search(path.read_text())] == ["deciding_fetches.sql"]
