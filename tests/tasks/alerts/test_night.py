import json
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest

from citewatch.demo.web import Resource
from citewatch.schemas.alerts import Standing
from citewatch.schemas.log_rows import SourceDown
from citewatch.schemas.results import GateResult
from citewatch.schemas.tables import ALL_JUDGEMENTS
from citewatch.schemas.verdicts import VERDICT_OF
from citewatch.tasks.alerts.night import alert_failure, alert_rechecks, send_alerts
from citewatch.warehouse.store import Store
from tests.support.monitoring import alerted, cited, day_of, judged, published, result_of
from tests.support.stores import DAY, close_sample, query, settings_for

GOOD = cited(verbatim=60, missing=1)
BAD = cited(verbatim=30, missing=30)


def hook(web, path="/hook"):
    web.serve(path, "ok")
    return f"json://127.0.0.1:{web.port}{path}"


def received(web, path="/hook"):
    return [json.loads(visit.body) for visit in web.visits_to(path)]


def states(alerts):
    return [f"{alert.state} {alert.key}" for alert in alerts]


def test_alert_says_what_is_behind_it_goes_out_once_and_again_on_recovery(store, web):
    settings = settings_for(store, notify=[hook(web)], alerts={"dashboard_url": "https://watch.example/"})
    sound = cited(labels={"model": "old"}, verbatim=20)
    broken = cited("wiki.example", {"model": "new <!channel>"}, altered=4) + cited(labels={"model": "new"}, missing=5)
    result = alerted(store, settings, sound + broken)
    (message,) = received(web)
    assert message["title"] == "citewatch: The not-on-page rate is 31.0%, over the 10% threshold"
    for part in ("9 of 29; 95% interval", "wiki.example (4 of 4)", "model=new (5 of 5)", "https://watch.example/"):
        assert part in message["message"]
    assert "model=old" not in message["message"]
    assert "<!" not in message["message"]

    before = store.snapshot()
    assert send_alerts(store, settings, DAY, replace(result, is_new=False)) == []
    assert store.snapshot() == before

    clean = alerted(store, settings, GOOD)
    assert send_alerts(store, settings, day_of(2), replace(clean, is_new=False)) == clean.alerts == []
    assert states(alerted(store, settings, GOOD).alerts) == ["recovered threshold:quote"]
    assert [message["type"] for message in received(web)] == ["warning", "success"]
    assert query(store, "SELECT sample, state FROM alerts ORDER BY alert") == [(1, "raised"), (3, "recovered")]


def test_night_of_403s_has_its_own_alert_and_never_the_attribution_alert(store):
    settings = settings_for(store)
    published(store, GOOD)
    result = alerted(store, settings, cited(http_403=60))
    assert result.standing == Standing.INCONCLUSIVE
    assert states(result.alerts) == ["raised unreadable:quote"]
    assert "http_403 60" in result.alerts[0].body
    assert result.dashboard in result.alerts[0].body


def test_sample_that_a_killed_run_published_is_still_weighed(store):
    published(store, BAD)
    assert states(alerted(store, settings_for(store), GOOD).alerts) == ["raised threshold:quote"]


@pytest.mark.parametrize(
    ("trouble", "key", "words"),
    [
        ({"gate": [GateResult("sample_hash", True, False, "The hash is wrong.")]}, "gate", "The hash is wrong."),
        ({"sources_down": [SourceDown("prod", "no route")]}, "source_down:prod", "no route"),
        ({"gate": [], "unfetched_urls": 12}, "own_outage", "12 pages"),
    ],
)
def test_trouble_is_told_once_and_unpublished_figures_raise_nothing(store, trouble, key, words):
    settings = settings_for(store)
    fine = result_of(store, settings, judged(store, BAD))
    raised = send_alerts(store, settings, DAY, replace(fine, **trouble))
    assert states(raised) == [f"raised {key}"]
    assert words in raised[0].body
    assert send_alerts(store, settings, DAY, replace(fine, **trouble)) == []
    assert states(send_alerts(store, settings, DAY, fine)) == [f"recovered {key}"]


def test_day_without_citations_is_told_but_a_repeated_run_is_not(store):
    settings = settings_for(store)
    again = replace(alerted(store, settings, GOOD), is_new=False)
    assert send_alerts(store, settings, day_of(1), again) == []
    assert send_alerts(store, settings_for(store, alerts={"quiet_days": 3}), day_of(3), again) == []
    assert states(send_alerts(store, settings, day_of(2), again)) == ["raised no_citations"]
    assert send_alerts(store, settings, day_of(1), again) == []
    assert states(alerted(store, settings, GOOD).alerts) == ["recovered no_citations"]


def test_failed_delivery_is_kept_for_its_target_alone_and_sent_in_order(store, web, caplog, capfd):
    caplog.set_level("INFO")
    flaky = hook(web, "/s3cret").replace("//", "//user:s3cret@")
    settings = settings_for(store, notify=[hook(web), flaky])
    web.serve("/s3cret", Resource("s3cret", status=500))
    fine = result_of(store, settings, judged(store, GOOD))
    send_alerts(store, settings, DAY, replace(fine, unfetched_urls=1))
    send_alerts(store, settings, DAY, fine)
    assert "notify target 2 (json://…): it answered HTTP 500" in caplog.text

    web.serve("/s3cret", "ok")
    for _ in range(2):
        send_alerts(store, settings, DAY, fine)
    assert [message["type"] for message in received(web)] == ["warning", "success"]
    assert [message["type"] for message in received(web, "/s3cret")] == ["warning"] * 3 + ["success"]
    stored = query(store, "SELECT a::TEXT FROM all_alerts AS a UNION ALL SELECT d::TEXT FROM deliveries AS d")
    assert "s3cret" not in f"{stored}{caplog.text}{capfd.readouterr()}"


def test_new_target_is_told_of_open_alerts_only(store, web):
    settings = settings_for(store)
    result = result_of(store, settings, published(store, BAD))
    send_alerts(store, settings, DAY, replace(result, unfetched_urls=1))
    send_alerts(store, settings, DAY, result)
    send_alerts(store, settings_for(store, notify=[hook(web)]), DAY, result)
    assert ["threshold" in message["title"] for message in received(web)] == [True]


def test_failed_run_is_told_once_without_secrets_and_recovers(store, web):
    settings = settings_for(store, notify=[hook(web)])
    assert states(alert_failure(settings, DAY, f"The disk is full at {hook(web)}")) == ["raised run_failed"]
    assert alert_failure(settings, DAY, "Still full") == []
    (message,) = received(web)
    assert "The disk is full" in message["message"]
    assert "/hook" not in message["message"]
    assert states(alerted(store, settings, GOOD).alerts) == ["recovered run_failed"]


def test_failed_run_is_told_when_the_store_cannot_be_written(tmp_path, web):
    (tmp_path / "file").touch()
    alert_failure(settings_for(Store(tmp_path / "file/store"), notify=[hook(web)]), DAY, "No store")
    assert [message["title"] for message in received(web)] == ["citewatch: The nightly run failed"]


def test_failed_first_try_with_no_target_leaves_no_store(store):
    assert alert_failure(settings_for(store), DAY, "No such log")
    assert not Path(store.folder.root).exists()


def test_failed_rechecks_are_told_once_and_only_completed_rechecks_end_that(store):
    settings = settings_for(store)
    assert alert_rechecks(store, settings, DAY, None) == []
    assert states(alert_rechecks(store, settings, DAY, "The disk is full")) == ["raised rechecks_failed"]
    assert alerted(store, settings, GOOD).alerts == []
    assert alert_rechecks(store, settings, DAY, "Still full") == []
    assert states(alert_rechecks(store, settings, DAY, None)) == ["recovered rechecks_failed"]


def restate(store, sample, outcome):
    """Gives each of the sample's unreadable citations this outcome, as a second try would, and publishes that."""
    now = datetime.now(UTC)
    with store.views(sample) as views:
        failed = views.connection.sql("FROM all_judgements WHERE verdict = 'unreadable'").to_arrow_table().to_pylist()
    again = {"verdict": VERDICT_OF[outcome], "outcome": outcome, "page_unreadable": None, "judged_at": now}
    store.commit("judge", [store.write_rows(ALL_JUDGEMENTS, [row | again for row in failed])])
    close_sample(store, sample)


def test_restated_night_raises_its_alert_once_beside_a_good_new_night(store):
    settings = settings_for(store)
    assert alerted(store, settings, cited(verbatim=40, http_503=30)).alerts == []
    restate(store, 1, "missing")
    result = alerted(store, settings, GOOD)
    (alert,) = result.alerts
    assert alert.title == "The not-on-page rate is 42.9%, over the 10% threshold (the night of 2026-08-01, restated)"
    assert alert.body.startswith("The night of 2026-08-01: 42.86% (30 of 70")
    assert send_alerts(store, settings, day_of(2), result) == []
    assert states(alerted(store, settings, GOOD).alerts) == ["recovered threshold:quote"]


def test_recovery_that_a_restated_night_belies_is_undone(store):
    settings = settings_for(store)
    for citations in (BAD, cited(verbatim=40, http_503=30)):
        alerted(store, settings, citations)
    result = alerted(store, settings, GOOD)
    assert "recovered threshold:quote" in states(result.alerts)
    restate(store, 2, "missing")
    assert states(send_alerts(store, settings, day_of(3), result)) == [
        "raised threshold:quote",
        "recovered unreadable:quote",
    ]
