from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest

from citewatch import export, rejudge, report
from citewatch.schemas.identities import citation_id
from citewatch.schemas.replies import Purpose, Reply
from citewatch.schemas.tables import ALL_TOMBSTONES, BODIES
from citewatch.tasks.followups.rejudge import judge_again
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.jobs import Cited, Job
from citewatch.tasks.samples import open_samples
from tests.support.archives import NOON, QUOTE, WITH_QUOTE
from tests.support.stores import DAY, close_sample, log_row, query, record, settings_for

URL = "http://news.test/story"
PAGE = Reply(URL, NOON, 200, (("content-type", "text/html"),), WITH_QUOTE.encode())


@pytest.fixture(autouse=True)
def judged_too_strictly(store):
    """One page, fetched for every purpose, under a floor that made it unreadable. Sample 2 is still open."""
    days = [DAY, DAY + timedelta(1)]
    first, second = (
        Cited(freeze(store, [log_row(URL, QUOTE, day)], day).sample, citation_id(URL, QUOTE, day), QUOTE)
        for day in days
    )
    jobs = [
        Job(PAGE, [first], Purpose.FIRST),
        Job(replace(PAGE, status=None, body=b"", failure="timeout"), [second], Purpose.FIRST),
        Job(replace(PAGE, status=304, fetched_at=NOON + timedelta(7)), [first, second], Purpose.RECHECK),
        Job(replace(PAGE, origin="a.warc"), [first], Purpose.BACKFILL),
        Job(PAGE, [first], Purpose.TWIN),
    ]
    record(store, settings_for(store, read={"min_page_chars": 50_000}), jobs)
    close_sample(store, 1)


def test_every_purpose_is_judged_again_and_earlier_judgements_stay(store):
    observed = [query(store, f"FROM {table} ORDER BY ALL") for table in ("fetches", "bodies")]
    result = rejudge(config=settings_for(store))
    outcomes = "SELECT outcome, count(*) FROM all_judgements WHERE (judge_version = ?) = ? GROUP BY ALL ORDER BY ALL"
    assert query(store, outcomes, result.judge_version, True) == [("timeout", 1), ("verbatim", 5)]
    assert query(store, outcomes, result.judge_version, False) == [("timeout", 1), ("too_little_text", 5)]
    assert [query(store, f"FROM {table} ORDER BY ALL") for table in ("fetches", "bodies")] == observed
    assert [(each.sample, each.before.of, each.after.of) for each in result.restated] == [(1, 0, 1)]
    assert (result.fetches, result.exit_status, open_samples(store)) == (5, 0, [2])

    commits = store.snapshot().number
    again = rejudge(config=settings_for(store))
    assert (again.fetches, again.restated, store.snapshot().number) == (0, [], commits)


def test_run_that_was_killed_before_the_counts_is_finished_and_can_be_undone(store):
    judge_again(store, settings_for(store))
    assert query(store, "SELECT verdict FROM tallies") == [("unreadable",)]
    assert rejudge(config=settings_for(store)).fetches == 0
    assert query(store, "SELECT verdict FROM tallies") == [("on_page",)]
    rejudge(config=settings_for(store, read={"min_page_chars": 50_000}))
    assert query(store, "SELECT verdict FROM tallies") == [("unreadable",)]


@pytest.mark.parametrize(("has_tombstone", "expected"), [(True, (1, 4, 0)), (False, (1, 0, 4))])
def test_body_that_is_gone_keeps_its_judgement(store, has_tombstone, expected):
    ((body_sha256,),) = query(store, "SELECT body_sha256 FROM bodies")
    tombstones = [{"body_sha256": body_sha256, "removed_at": NOON, "reason": "retention"}] * has_tombstone
    bodies = [file.path for file in store.snapshot().files_of(BODIES.name)]
    store.commit("prune", [store.write_rows(ALL_TOMBSTONES, tombstones)], remove=bodies)
    assert judge_again(store, settings_for(store)) == expected
    assert query(store, "SELECT outcome FROM judgements WHERE sample = 1") == [("too_little_text",)]


def test_counts_that_fail_the_gate_are_not_restated(store):
    judge_again(store, settings_for(store))
    store.commit("lose", remove=[file.path for file in store.snapshot().files_of(BODIES.name)])
    result = rejudge(config=settings_for(store))
    (stopped,) = result.stopped
    assert (result.restated, result.exit_status) == ([], 3)
    assert [each.expectation for each in stopped.stopped_by] == ["pages_archived"]
    assert query(store, "SELECT verdict FROM tallies") == [("unreadable",)]
    assert "The quality gate stopped" in Path(result.dashboard).read_text()


def test_judgements_that_have_not_passed_the_gate_are_in_no_later_dashboard_or_export(store, tmp_path):
    def shows_old_judgement():
        settings = settings_for(store)
        report(out=tmp_path / "dashboard", config=settings)
        export(tmp_path / "record.csv", config=settings)
        evidence = "".join(file.read_text() for file in (tmp_path / "dashboard").rglob("*.js"))
        return "too_little_text" in (tmp_path / "record.csv").read_text(), '"rule":"too_little_text"' in evidence

    judge_again(store, settings_for(store))
    assert query(store, "SELECT verdict FROM judgements WHERE sample = 1") == [("on_page",)]
    assert shows_old_judgement() == (True, True)
    rejudge(config=settings_for(store))
    assert shows_old_judgement() == (False, False)
