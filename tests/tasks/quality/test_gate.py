import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from citewatch.schemas.log_rows import Reject
from citewatch.schemas.settings import QualitySettings
from citewatch.schemas.tables import ALL_TOMBSTONES, CITATIONS
from citewatch.tasks.quality.engine import Expectation, evaluate
from citewatch.tasks.quality.gate import hard_results, validate_and_publish
from citewatch.tasks.quality.soft import soft_expectations
from citewatch.warehouse.store import Store
from tests.support.monitoring import cited, judged, published
from tests.support.stores import query, settings_for

USUAL = cited(verbatim=30, missing=2, http_403=6, too_short=2)


def failures(results):
    return {result.expectation for result in results if not result.passed}


def body_file(store, position=-1):
    return store.snapshot().files_of("bodies")[position]


def test_sound_sample_passes_in_silence_and_is_recorded_only_when_the_results_change(store, capfd):
    settings, sample = settings_for(store), judged(store, USUAL)
    results = validate_and_publish(store, settings, sample)
    assert not failures(results)
    assert sum(result.hard for result in results) == 6
    assert capfd.readouterr() == ("", "")

    before = store.snapshot()
    assert validate_and_publish(store, settings, sample) == results
    assert store.snapshot() == before

    Path(store.folder.path(body_file(store).path)).unlink()
    (stopped,) = [result for result in validate_and_publish(store, settings, sample) if not result.passed]
    assert body_file(store).path in stopped.message
    in_force = query(store, "SELECT count(*), list(expectation) FILTER (NOT passed) FROM gate_results")
    assert in_force == [(len(results), ["pages_archived"])]


@pytest.mark.parametrize(
    ("tamper", "failed"),
    [
        (lambda rows: rows.pop(), {"classes_add_up", "one_judgement_each"}),
        (lambda rows: rows.clear(), {"classes_add_up", "one_judgement_each", "valid_classes"}),
        (lambda rows: rows[0].update(rows[1]), {"one_judgement_each"}),
        (lambda rows: rows[0].update(outcome="missing"), {"valid_classes"}),
        (lambda rows: rows[0].update(verdict=None), {"valid_classes"}),
        (lambda rows: rows[0].update(page_sha256=None), {"pages_archived"}),
        (lambda rows: rows[0].update(page_sha256="0" * 64), {"pages_archived"}),
        (lambda rows: rows[0].update(page_unreadable="paywall"), {"only_readable_in_rate"}),
    ],
)
def test_faulty_judgements_fail_their_hard_expectations(store, tamper, failed):
    assert failures(hard_results(store, judged(store, USUAL, tamper=tamper))) == failed


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        (lambda rows: rows.pop(), {"sample_hash", "classes_add_up"}),
        (lambda rows: rows[0].update(quote="Another quote."), {"sample_hash"}),
    ],
)
def test_sample_changed_after_the_freeze_fails(store, change, failed):
    sample = judged(store, USUAL)
    with store.views() as views:
        rows = views.connection.table("citations").to_arrow_table().to_pylist()
    change(rows)
    old = [file.path for file in store.snapshot().files_of("citations")]
    store.commit("tamper", [store.write_rows(CITATIONS, rows)], remove=old)
    assert failures(hard_results(store, sample)) == failed


@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda data: data.replace(b"page of", b"page in", 1)])
def test_damaged_body_file_fails_only_the_samples_that_rest_on_it(store, damage):
    earlier, sample = published(store, USUAL), judged(store, USUAL)
    path = Path(store.folder.path(body_file(store).path))
    path.write_bytes(damage(path.read_bytes()))
    assert failures(hard_results(store, sample)) == {"pages_archived"}
    assert not failures(hard_results(store, earlier))


def test_body_with_a_tombstone_is_accepted(store):
    sample = judged(store, USUAL, archive=False)
    ((body_sha256,),) = query(store, "SELECT DISTINCT page_sha256 FROM judgements")
    tombstone = {"body_sha256": body_sha256, "removed_at": datetime.now(UTC), "reason": "retention"}
    store.commit("prune", [store.write_rows(ALL_TOMBSTONES, [tombstone])])
    assert not failures(hard_results(store, sample))


@pytest.mark.parametrize(("rows", "holds"), [([{"n": 1}], True), ([], False), ([{"n": 1}, {"n": None}], False)])
def test_no_expectation_holds_on_nothing_or_on_nulls(rows, holds):
    test = "ExpectColumnValuesToBeInSet", {"column": "n", "value_set": [1]}
    assert evaluate([Expectation("ones", True, rows, [test], "")])[0].passed == holds


@pytest.mark.parametrize("rows", [[], [{"n": None}]])
def test_no_bound_holds_on_a_missing_count(rows):
    test = "ExpectColumnMaxToBeBetween", {"column": "n", "max_value": 0}
    assert not evaluate([Expectation("none", True, rows, [test], "")])[0].passed


REJECTS = [Reject("log.jsonl", line, "not JSON", f"{line:064}") for line in range(5)]
ONE_SITE = cited("big.example", verbatim=30) + cited(missing=2, http_403=6, too_short=2)


@pytest.fixture(scope="module")
def usual_store(tmp_path_factory):
    """Samples that are judged here and never published leave the recent nights as they are."""
    store = Store(tmp_path_factory.mktemp("usual"))
    published(store, USUAL)
    return store


@pytest.mark.parametrize(
    ("citations", "rejects", "warned", "wider_bounds"),
    [
        (USUAL * 3, [], {"volume"}, {"max_volume_ratio": 3}),
        (cited("big.example", missing=10), [], {"volume"}, {"min_volume_ratio": 0.25}),
        (USUAL, REJECTS, {"rejects"}, {"max_reject_rise": 0.2}),
        (ONE_SITE, [], {"one_site"}, {"max_site_share": 0.8}),
        (
            cited(missing=20, too_short=20, http_403=30),
            [],
            {"share_on_page", "share_not_on_page", "share_unreadable", "share_refused"},
            {"max_share_shift": 0.8},
        ),
    ],
)
def test_unusual_night_warns_within_bounds_that_are_settings(usual_store, citations, rejects, warned, wider_bounds):
    sample = judged(usual_store, citations, extra_items=rejects)
    results = evaluate(soft_expectations(usual_store, QualitySettings(), sample))
    assert failures(results) == warned
    assert not any(result.hard for result in results)
    assert not failures(evaluate(soft_expectations(usual_store, QualitySettings(**wider_bounds), sample)))


def test_site_that_always_dominates_stops_warning(store):
    first, second = published(store, ONE_SITE), judged(store, ONE_SITE)
    assert failures(evaluate(soft_expectations(store, QualitySettings(), first))) == {"one_site"}
    assert not failures(evaluate(soft_expectations(store, QualitySettings(), second)))


USING_SCIPY_AFTERWARDS = """
import sys
from citewatch.tasks.quality.engine import preload
preload()
print("scipy.stats" in sys.modules)
import scipy
from great_expectations.expectations.core.expect_column_kl_divergence_to_be_less_than import stats
print(stats.entropy([1, 0]), scipy.stats is sys.modules["scipy.stats"])
"""


@pytest.mark.slow
def test_scipy_stats_is_put_off_and_still_works_for_whoever_needs_it():
    assert subprocess.check_output([sys.executable, "-c", USING_SCIPY_AFTERWARDS], text=True) == "False\n0.0 True\n"
