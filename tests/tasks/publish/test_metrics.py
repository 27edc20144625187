from dataclasses import replace
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from citewatch.schemas.results import GateResult
from citewatch.schemas.summaries import ClaimFigures, Rate, UnsupportedRate
from citewatch.tasks.publish import metrics
from tests.support.monitoring import alerted, cited, published, result_of
from tests.support.stores import settings_for


def scraped(path):
    families = text_string_to_metric_families(Path(path).read_text())
    return {
        " ".join([sample.name.removeprefix("citewatch_"), *sample.labels.values()]): sample.value
        for family in families
        for sample in family.samples
    }


def test_failed_runs_keep_the_last_success_and_its_figures(store, monkeypatch):
    settings = settings_for(store)
    result = alerted(store, settings, cited(verbatim=10, missing=10, http_403=5))
    stopped = replace(result, gate=[GateResult("sample_hash", True, False, "")], verdicts={})
    for now, outcome, status in [(100, result, 1), (200, None, 4), (300, stopped, 3)]:
        monkeypatch.setattr(metrics.time, "time", lambda now=now: now)
        metrics.write_metrics(store, settings, outcome)
        seen = scraped(store.folder.path("metrics/citewatch.prom"))
        assert (seen["last_run_timestamp_seconds"], seen["last_run_exit_status"]) == (now, status)
        assert seen["last_success_timestamp_seconds"] == 100
        assert (seen["not_on_page_ratio"], seen["unreadable_ratio"], seen["citations unreadable"]) == (0.5, 0.2, 5)
        assert seen["over_threshold"] == seen["open_alerts"] == 1
    assert seen["gate_failures hard"] == 1
    assert store.folder.names_in("metrics") == ["citewatch.prom"]


def test_night_with_no_readable_page_has_no_rate(store, tmp_path):
    settings = settings_for(store, alerts={"metrics_file": str(tmp_path / "textfile/watch.prom")})
    for citations in (cited(verbatim=5), cited(http_403=5)):
        metrics.write_metrics(store, settings, result_of(store, settings, published(store, citations)))
    assert not [name for name in scraped(tmp_path / "textfile/watch.prom") if name.startswith("not_on_page")]


def test_claims_that_need_review_are_no_unsupported_ratio(store):
    settings = settings_for(store)
    result = result_of(store, settings, published(store, cited(verbatim=5)))
    doubts = {"claims": 12, "needs_review_share": Rate(4, 10, 0.4), "not_judged": {}, "stale": 0, "judges": []}
    for reviewed, expected in [(UnsupportedRate(share=0.1), 0.1), (None, None)]:
        night = replace(result.night, claims=ClaimFigures(**doubts, last_reviewed=reviewed))
        metrics.write_metrics(store, settings, replace(result, night=night))
        seen = scraped(store.folder.path("metrics/citewatch.prom"))
        assert (seen["needs_review_ratio"], seen["claims not_judged"], seen.get("unsupported_ratio")) == (
            0.4,
            2,
            expected,
        )


@pytest.mark.parametrize("earlier", [None, b"\xff", b"not { metrics"])
def test_monitor_that_never_succeeded_says_so(store, earlier):
    if earlier:
        store.folder.replace("metrics/citewatch.prom", earlier)
    metrics.write_metrics(store, settings_for(store), None)
    assert scraped(store.folder.path("metrics/citewatch.prom"))["last_success_timestamp_seconds"] == 0


def test_metrics_that_cannot_be_written_only_warn(store, tmp_path, caplog):
    (tmp_path / "file").touch()
    metrics.write_metrics(store, settings_for(store, alerts={"metrics_file": f"{tmp_path}/file/a.prom"}), None)
    assert "The metrics were not written" in caplog.text
