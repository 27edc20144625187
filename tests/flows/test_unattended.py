"""What a job that nobody watches must tell of, and what it must refuse."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import citewatch
from citewatch.cli.run_text import result_lines
from citewatch.demo.web import Resource
from citewatch.flows import backfill, steps
from citewatch.flows.runs import Run
from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.tasks.followups.rejudge import judge_again
from tests.support.claims import claim_night, claim_rows
from tests.support.pages import TRUE, story
from tests.support.pasts import later
from tests.support.stores import log_row, night_result, query, settings_for, write_log


def lose(store, table_name):
    store.folder.delete(store.snapshot().files_of(table_name)[0].path)


def test_a_log_that_is_gone_is_told_of_once_even_if_the_run_that_saw_it_was_killed(store, web, tmp_path):
    log = tmp_path / "log.jsonl"
    settings = settings_for(store, web, sources=[{"name": "app", "path": str(log)}], alerts={"quiet_days": 9})
    for name in ("first", "second"):
        write_log(log, [(story(web, f"http://news.test/{name}"), TRUE)])
        steps.freeze_sample(Run(settings, later(0)), [])

    result, after = (night_result(store, settings, [], later(days)) for days in (1, 2))

    assert [(alert.key, str(log) in alert.body) for alert in result.alerts] == [("rows_missing:app", True)]
    assert "Warning: Rows of the source app may be missing" in "".join(result_lines(result))
    assert (after.logs_gone, [alert.state for alert in after.alerts]) == ([], ["recovered"])


@pytest.mark.parametrize("command", [citewatch.recheck, citewatch.backfill])
def test_a_day_to_come_is_refused(store, command):
    with pytest.raises(BadInputError, match="is in the future"):
        command(day=datetime.now(UTC).date() + timedelta(3), store=store.folder.location)


def test_nothing_fetches_or_reads_an_erased_page_while_the_record_of_erasures_is_lost(store, web):
    url = web.serve("http://private.test/", Resource(status=503))
    settings = settings_for(store, fetch=web.fetch_settings(max_wait_s=0, retries=0))
    night_result(store, settings, [log_row(url, TRUE)])
    citewatch.prune(config=settings, erase_urls=[url])
    lose(store, "erasures")
    web.visits.clear()

    with pytest.raises(CitewatchError, match="so a backfill could bring erased pages back"):
        backfill.backfill.fn(archive=web.url("/archive/"), store=store.folder.location)
    with pytest.raises(CitewatchError, match="record of erasures is damaged"):
        judge_again(store, settings)
    assert (night_result(store, settings, [], later(1)).exit_status, web.visits) == (3, [])


@pytest.mark.slow
def test_a_repair_judges_claims_again_and_the_dashboard_marks_what_it_cannot_mend(store):
    claim_night(store, claim_rows(2, 1))
    supports, dashboard = (
        "SELECT url, support FROM claims ORDER BY ALL",
        Path(store.folder.path("dashboard/index.html")),
    )
    before = query(store, supports)
    lose(store, "all_supports")
    assert citewatch.verify(store=store.folder.location, repair=True).problems == []
    assert (query(store, supports), all(support for _, support in before)) == (before, True)
    assert 'id="incomplete"' not in dashboard.read_text()

    lose(store, "citations")
    assert citewatch.verify(store=store.folder.location, repair=True).incomplete_samples == [1]
    assert 'id="incomplete"' in dashboard.read_text()
