"""Nights that go wrong, through the flow's own steps and without a Prefect server."""

import threading
from pathlib import Path

import pytest

from citewatch.flows import nightly, steps
from citewatch.schemas.errors import CitewatchError
from citewatch.warehouse.locks import BusyError, only_run
from tests.support.commands import wait_until
from tests.support.pages import TRUE, story
from tests.support.pasts import WITH_QUOTE, later, past_night
from tests.support.stores import log_row, night_result, query, settings_for

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("reader_here")]  # each test builds several nights


@pytest.fixture
def run_night(store, web):
    def run(days=0):
        rows = [log_row(story(web, f"http://news.test/{days}", f"Day {days}."), TRUE, later(days))]
        return night_result(store, settings_for(store, web), rows, later(days))

    return run


def alert_history(store):
    return query(store, "SELECT key, state FROM all_alerts ORDER BY alert")


def test_an_older_sample_that_fails_the_gate_fails_the_run_while_the_newest_is_published(store, run_night):
    past_night(store, {"http://old.test/": WITH_QUOTE}, publish=False)
    for file in Path(store.folder.path("data/bodies")).iterdir():
        file.unlink()

    result = run_night(1)

    assert (result.exit_status, result.sample, result.not_on_page_rate.of) == (3, 2, 1)
    alert, damage = result.alerts
    assert (alert.key, "Sample 1" in alert.body, damage.key) == ("gate", True, "store_damaged")
    page = Path(result.dashboard).read_text()
    assert "stopped the figures of an earlier sample" in page
    assert "0 of 1" in page


def test_failing_rechecks_raise_one_alert_of_their_own_until_they_work(store, run_night, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(steps, "recheck_due", lambda *_, **__: 1 / 0)
        results = [run_night(0), run_night(1)]
    results.append(run_night(2))

    assert [(each.exit_status, each.is_published) for each in results] == [(4, True), (4, True), (0, True)]
    assert "ZeroDivisionError" in results[0].rechecks_failed
    assert [len(each.alerts) for each in results] == [1, 0, 1]
    assert alert_history(store) == [("rechecks_failed", "raised"), ("rechecks_failed", "recovered")]


def test_a_retry_of_the_rechecks_publishes_what_the_first_try_found(store, web, run_night, monkeypatch):
    url = web.serve("http://old.test/", WITH_QUOTE)
    past_night(store, {url: WITH_QUOTE})
    stage, publish, tries = steps._recheck, steps._publish, []

    def failing_once(*arguments):
        tries.append(arguments)
        return 1 / 0 if len(tries) == 1 else publish(*arguments)

    def retried(*arguments, **keywords):  # as Prefect does in a flow run
        monkeypatch.setattr(steps, "_publish", failing_once)
        with pytest.raises(ZeroDivisionError):
            stage(*arguments, **keywords)
        stage(*arguments, **keywords)

    monkeypatch.setattr(steps, "_recheck", retried)
    assert (run_night(1).rechecks_failed, len(tries)) == (None, 2)


def test_a_night_waits_for_prune(store, run_night, caplog):
    caplog.set_level("INFO", "citewatch")
    locked = threading.Event()

    def prune():
        with only_run(store.folder, "prune"), only_run(store.folder, "nightly"):
            locked.set()
            wait_until(lambda: "Waiting for `citewatch prune`" in caplog.text)

    threading.Thread(target=prune, daemon=True).start()
    locked.wait()
    assert run_night().is_published


def test_a_night_lost_to_prune_is_alerted_and_one_refused_for_another_run_is_not(store, run_night, monkeypatch):
    past_night(store, {"http://old.test/": WITH_QUOTE})
    monkeypatch.setattr(nightly, "WAIT_FOR_PRUNE_S", 0)
    with only_run(store.folder, "nightly"):
        with pytest.raises(BusyError):
            run_night(1)
        assert alert_history(store) == []
        with only_run(store.folder, "prune"), pytest.raises(CitewatchError, match="prune` still holds"):
            run_night(1)
    assert alert_history(store) == [("run_failed", "raised")]
