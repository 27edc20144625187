import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from citewatch.schemas.log_rows import Reject
from citewatch.schemas.tables import ALL_TALLIES, ALL_TOMBSTONES, CITATIONS
from citewatch.tasks.quality.gate import validate_and_publish
from citewatch.tasks.samples import open_samples
from tests.support.monitoring import cited, judged, published
from tests.support.stores import query, settings_for

USUAL = cited(verbatim=30, missing=2, http_403=6, too_short=2)


def failures(results):
    return {result.expectation for result in results if not result.passed}


def hard_results(store, sample):
    return [result for result in validate_and_publish(store, settings_for(store), sample) if result.hard]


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
        (lambda rows: rows.clear(), {"classes_add_up", "one_judgement_each"}),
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
        (lambda rows: rows.pop(), {"sample_hash", "classes_add_up", "one_judgement_each"}),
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


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        ({"citations": 99}, {"classes_add_up"}),
        ({"outcome": "verbatim"}, {"valid_classes"}),
        ({"outcome": None}, {"valid_classes"}),
        ({"verdict": "not_on_page", "outcome": "missing"}, {"only_readable_in_rate"}),
    ],
)
def test_faulty_tallies_fail_though_the_judgements_are_sound(store, change, failed):
    sample = published(store, USUAL)
    with store.views() as views:
        rows = views.connection.table("all_tallies").to_arrow_table().to_pylist()
    next(row for row in rows if row["verdict"] == "unreadable").update(change)
    old = [file.path for file in store.snapshot().files_of("all_tallies")]
    store.commit("tamper", [store.write_rows(ALL_TALLIES, rows)], remove=old)
    assert failures(hard_results(store, sample)) == failed


def test_only_a_sample_that_passes_is_published(store):
    faulty, sound = judged(store, USUAL, archive=False), judged(store, USUAL)
    hard_results(store, faulty), hard_results(store, sound)
    assert query(store, "SELECT sample, sum(citations) FROM tallies GROUP BY ALL") == [(sound, 40)]


def test_values_that_great_expectations_observed_are_stored(store):
    """Only Great Expectations counts these rows, so this fails if it is replaced by a stub."""

    def spoil(rows):
        rows.pop()
        rows[0].update(page_unreadable="paywall")
        for row in rows[1:4]:
            row.update(outcome="missing")

    hard_results(store, judged(store, USUAL, tamper=spoil))
    observed = {name: json.loads(seen) for name, seen in query(store, "SELECT expectation, observed FROM gate_results")}
    assert observed["classes_add_up"] == {"tallied": 39}
    assert observed["one_judgement_each"] == {"judgements": 39, "repeated": 0}
    assert observed["valid_classes"] == {"unknown": 3, "null": 0, "unknown_tallies": 3, "null_tallies": 0}
    assert observed["only_readable_in_rate"] == {"unreadable_in_rate": 1, "in_rate": 32}
    assert observed["one_site"] == {"share": pytest.approx(1 / 39, abs=1e-6)}


REJECTS = [Reject("log.jsonl", line, "not JSON", f"{line:064}") for line in range(5)]
ONE_SITE = cited("big.example", verbatim=30) + cited(missing=2, http_403=6, too_short=2)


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
def test_unusual_night_warns_within_bounds_that_are_settings(store, citations, rejects, warned, wider_bounds):
    published(store, USUAL)
    sample = judged(store, citations, extra_items=rejects)
    assert failures(validate_and_publish(store, settings_for(store), sample)) == warned
    assert open_samples(store) == []
    assert not failures(validate_and_publish(store, settings_for(store, quality=wider_bounds), sample))


def test_site_that_always_dominates_stops_warning(store):
    first, second = judged(store, ONE_SITE), judged(store, ONE_SITE)
    assert failures(validate_and_publish(store, settings_for(store), first)) == {"one_site"}
    assert not failures(validate_and_publish(store, settings_for(store), second))
