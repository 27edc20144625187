import hashlib
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewatch.schemas.log_rows import Claim, Cursor, Reject
from citewatch.schemas.tables import OCCURRENCES
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.ingest.freeze import freeze
from citewatch.warehouse.store import Store
from tests.support.stores import DAY, log_row, query

URL, NEXT_DAY = "http://news.test/a", DAY + timedelta(days=1)


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def test_the_ids_and_the_hash_can_be_worked_out_by_hand(store):
    frozen = freeze(store, [log_row(URL, "one"), log_row(URL, None)], DAY)
    ids = sorted([sha256(f"{URL}\none\n{DAY}"), sha256(f"{URL}\n\n{DAY}")])
    assert frozen.sample_sha256 == sha256(f"{ids[0]}\n{ids[1]}\n")


ROWS = [log_row(URL, "one"), log_row(URL, "one", NEXT_DAY), log_row(URL, "two", None), log_row(f"{URL}b", "one")]


@settings(derandomize=True, max_examples=5, deadline=None)
@given(st.permutations(ROWS))
def test_the_hash_does_not_depend_on_row_order(tmp_path_factory, rows):
    shuffled, plain = (freeze(Store(tmp_path_factory.mktemp("store")), each, DAY) for each in (rows, ROWS))
    assert shuffled == plain


def test_only_exact_duplicates_go_and_every_row_is_kept_as_an_occurrence(store):
    alike = [log_row(URL, "One"), log_row(URL, "one."), log_row(f"{URL}/", "one"), log_row(f"{URL}#top", "one")]
    same = [log_row(URL, "one", model="b"), log_row(URL, "one", model="a"), log_row(URL, "one", model="a")]
    frozen = freeze(store, [*alike, *same, Reject("log.jsonl", 9, "no URL", "x")], DAY)
    assert (frozen.citations, frozen.duplicates, frozen.rejected) == (5, 2, 1)
    merged = "SELECT c.day, count(*) FROM citations c JOIN occurrences USING (citation_id) GROUP BY citation_id, c.day"
    assert (DAY, 3) in query(store, merged)
    assert query(store, "SELECT value FROM citation_labels ORDER BY value") == [("a",), ("b",)]
    assert query(store, "SELECT source, line, cause FROM rejects") == [("log.jsonl", 9, "no URL")]


def test_reading_a_log_again_changes_nothing_on_any_day_and_under_any_name(store):
    reject = Reject("log.jsonl", 9, "no URL", "x")
    freeze(store, [*ROWS, reject], DAY)
    again = freeze(store, [*(replace(row, source="copy.jsonl") for row in ROWS), reject], DAY + timedelta(days=9))
    assert again.sample is None
    assert store.snapshot().number == 1


@pytest.mark.parametrize(
    ("first", "second", "new"),
    [
        ([log_row(URL, "one")], [log_row(URL, "one", NEXT_DAY)], 1),
        ([log_row(URL, "one")], [log_row(URL, "one", ref="another response")], 0),
        ([log_row(URL, "one")], [log_row(URL, "late", DAY - timedelta(days=5))], 1),
        ([log_row(URL, "one", None)], [log_row(URL, "one", None), log_row(URL, "two", None)], 1),
        ([log_row(URL, "one", None)], [log_row(URL, "two", None), log_row(URL, "one", None)], 2),
    ],
    ids=["later day", "same day", "late row", "timeless log grew", "another timeless log"],
)
def test_what_is_new_for_the_next_sample(store, first, second, new):
    freeze(store, first, DAY)
    assert freeze(store, second, NEXT_DAY).citations == new
    assert query(store, "SELECT count(*) FROM citations WHERE sample = 1") == [(1,)]


def test_a_late_showing_of_a_known_citation_is_kept_with_it(store):
    freeze(store, [log_row(URL, "one", ref="r1")], DAY)
    freeze(store, [log_row(URL, "one", ref="r2")], NEXT_DAY)
    assert query(store, "SELECT list(ref ORDER BY ref), sample FROM occurrences GROUP BY sample") == [(["r1", "r2"], 1)]


def test_a_pair_that_was_both_snippet_and_quote_is_a_quote(store):
    freeze(store, [log_row(URL, "one", kind=Kind.SNIPPET), log_row(URL, "one", ref="r")], DAY)
    assert query(store, "SELECT kind, day FROM citations") == [("quote", DAY)]


def test_a_cursor_is_committed_with_its_rows_or_not_at_all(store):
    def breaking():
        yield from (log_row(URL, "one"), Cursor("app", "17"))
        raise RuntimeError

    with pytest.raises(RuntimeError):
        freeze(store, breaking(), DAY)
    assert store.snapshot().cursors == {}
    freeze(store, [log_row(URL, "one"), Cursor("app", "17")], DAY)
    assert (store.snapshot().number, store.snapshot().cursors) == (1, {"app": "17"})


def test_a_freeze_that_loses_a_race_counts_nothing_twice(store, monkeypatch):
    commit = store.commit

    def commit_after_a_rival(*args, **kwargs):
        freeze(Store(store.folder.location), [log_row(URL, "one")], DAY, archive_only=True)
        commit(*args, **kwargs)

    monkeypatch.setattr(store, "commit", commit_after_a_rival)
    freeze(store, [log_row(URL, "one"), log_row(URL, "two")], DAY)
    assert query(store, "SELECT sample, quote FROM citations ORDER BY sample") == [(1, "one"), (2, "two")]


def test_rows_that_an_older_store_holds_under_an_earlier_days_citation_are_not_counted_again(store, tmp_path):
    rows = [log_row(URL, "one"), log_row(URL, "one", NEXT_DAY)]
    freeze(store, rows[:1], DAY)
    freeze(other := Store(tmp_path / "other"), rows[1:], DAY)
    with other.views() as views:
        (occurrence,) = views.rows("steps/engine/whole_table", name="occurrences")
    merged = occurrence | {"citation_id": sha256(f"{URL}\none\n{DAY}")}
    store.commit("freeze", [store.write_rows(OCCURRENCES, [merged])])

    again = freeze(store, [*rows, log_row(URL, "one", NEXT_DAY, ref="another response")], NEXT_DAY)

    assert (again.sample, again.duplicates) == (None, 3)
    assert query(store, "SELECT count(*), count(DISTINCT citation_id) FROM occurrences") == [(3, 1)]


def test_a_repeated_citation_keeps_each_new_claim_once(store):
    row, first, second = log_row(URL, None), Claim("1", "Tides rise."), Claim("2", "Tides fall.")
    freeze(store, [row], DAY)
    freeze(store, [replace(row, claims=(first,)), replace(log_row(f"{URL}b", None), claims=(first,))], DAY)
    for _ in range(2):
        freeze(store, [replace(row, claims=(first, second)), replace(row, ref="r2", claims=(second,))], DAY)
    stored = "SELECT sample, url, claim FROM citation_claims JOIN citations USING (sample, citation_id) ORDER BY ALL"
    assert query(store, stored) == [(1, URL, second.text), (1, URL, first.text), (2, f"{URL}b", first.text)]


def test_a_citation_keeps_its_alternatives_and_its_publishers_site(store):
    tied = replace(log_row(URL, "one"), alternatives=(f"{URL}b",), tied_by_guess=True, site="publisher.test")
    freeze(store, [tied, log_row(URL, "two")], DAY)
    assert query(store, "SELECT alternatives, tied_by_guess, site FROM citations ORDER BY quote") == [
        ([f"{URL}b"], True, "publisher.test"),
        (None, None, "news.test"),
    ]


@pytest.mark.parametrize(
    ("readings", "counted"),
    [
        ([("chat", "help")], ["chat", "help"]),
        ([("chat", "help"), ("help", "chat")], ["chat", "help"]),
        ([("chat",), ("help", Cursor("chat", "end"))], ["chat", "help"]),
        ([("chat", Cursor("help", "end")), ("renamed", Cursor("help", "end"))], ["chat"]),
    ],
    ids=["together", "read again", "one after the other", "renamed"],
)
def test_a_row_that_two_sources_hold_counts_once_for_each(store, readings, counted):
    for reading in readings:
        items = [
            replace(log_row(URL, "one"), source=each, source_name=each) if isinstance(each, str) else each
            for each in reading
        ]
        freeze(store, items, DAY)
    assert [name for (name,) in query(store, "SELECT labels['source'] FROM occurrences ORDER BY ALL")] == counted
    assert query(store, "SELECT count(*) FROM citations") == [(1,)]
