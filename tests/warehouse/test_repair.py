"""One lost or damaged file, of any table: the nights and `prune` go on, and a repair leaves a store that verifies."""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import citewatch
from citewatch.demo.web import Web
from citewatch.schemas.tables import REJECTS, TABLES
from citewatch.tasks.followups.recheck import recheck_due
from citewatch.warehouse import damage
from citewatch.warehouse.store import Store
from tests.support.pages import TRUE, mixed_pairs, story
from tests.support.stores import DAY, log_row, night, night_result, query, settings_for

pytestmark = pytest.mark.slow

FIGURES = "SELECT sample, verdict, outcome, sum(citations) FROM tallies WHERE sample <= 2 GROUP BY ALL ORDER BY ALL"
EVIDENCE = "SELECT citation_id, verdict, passage FROM judgements WHERE sample <= 2 ORDER BY ALL"
PLAIN = {pa.int64(): 1, pa.string(): "x", pa.date32(): DAY, pa.timestamp("us", "UTC"): datetime(2026, 8, 1, tzinfo=UTC)}


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-20])


def flip(path, row_group=0):
    chunk = pq.ParquetFile(path).metadata.row_group(row_group).column(0)
    content = bytearray(path.read_bytes())
    content[(chunk.dictionary_page_offset or chunk.data_page_offset) + chunk.total_compressed_size - 1] ^= 0xFF
    path.write_bytes(content)


def settings_of(store, web):
    return settings_for(store, web, fetch=web.fetch_settings(max_wait_s=0))


def rows_of(web, number):
    return [log_row(*pair, DAY + timedelta(number)) for pair in mixed_pairs(web, f"night{number}")]


def run_night(store, web, number, *others):
    rows = [row for each in (number, *others) for row in rows_of(web, each)]
    return night_result(store, settings_of(store, web), rows, DAY + timedelta(number))


def path_of(store, table_name):
    return Path(store.folder.path(store.snapshot().files_of(table_name)[0].path))


def repair(store):
    return citewatch.verify(store=store.folder.location, repair=True)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("original") / "store")
    with Web() as web:
        for number in (0, 1):
            run_night(store, web, number)
        yield store, web


@pytest.fixture
def filled(original, tmp_path):
    return Store(shutil.copytree(original[0].folder.root, tmp_path / "copy")), original[1]


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
def test_nights_and_prune_go_on_and_a_repair_leaves_a_store_that_verifies(original, tmp_path, table):
    web = original[1]
    for spoil in (Path.unlink, cut_short, flip):
        store = Store(shutil.copytree(original[0].folder.root, tmp_path / spoil.__name__))
        figures, evidence = query(store, FIGURES), query(store, EVIDENCE)
        if not store.snapshot().files_of(table.name):  # two plain nights give this table no row
            store.commit(
                "test", [store.write_rows(table, [{each.name: PLAIN.get(each.type) for each in table.schema}])]
            )
        spoil(path_of(store, table.name))

        if spoil is flip:  # once a file is set aside, the kind of damage makes no difference
            result = run_night(store, web, 2, 0)  # the first night's log is read again
            assert (result.sample, result.citations, result.is_published, result.exit_status) == (3, 4, True, 3)
            assert "store_damaged" in [alert.key for alert in result.alerts]
            assert "lost or damaged" in Path(result.dashboard).read_text()
        assert citewatch.prune(store=store.folder.location).files_damaged == 1
        assert citewatch.verify(store=store.folder.location).exit_status == 3

        found = repair(store)
        assert (found.problems, found.incomplete_samples) == ([], [1] if table.name == "citations" else [])
        assert ("Gone for good" in found.repairs[0]) == (not table.derived)
        assert query(store, "SELECT table_name FROM losses WHERE path IS NOT NULL") == [(table.name,)]
        assert query(store, FIGURES) == figures
        assert query(store, EVIDENCE) == evidence or table.name == "citations"
        assert len(list(Path(store.folder.root).glob("damaged/*/*"))) == (spoil is not Path.unlink)


@pytest.mark.parametrize("table_name", ["citations", "all_judgements"])
def test_a_night_whose_rows_are_lost_gives_no_figure_until_they_are_restored(filled, table_name):
    store, web = filled
    (file,) = (file for file in store.snapshot().files_of(table_name) if file.ranges["sample"] == [2, 2])
    path = Path(store.folder.path(file.path))
    aside = path.rename(path.with_suffix(".away"))
    result = run_night(store, web, 1)
    assert (result.exit_status, result.not_on_page_rate.share, result.unfetched_urls) == (3, None, 0)
    aside.rename(path)
    result = run_night(store, web, 1)
    assert (result.damaged_files, result.not_on_page_rate.share) == ([], 0.5)


def test_a_sample_whose_row_is_lost_keeps_its_number_and_gets_its_row_back(filled):
    store, web = filled
    row = "SELECT * EXCLUDE (frozen_at, ignored) FROM samples WHERE sample = 2"  # no other table has these
    before = query(store, row)
    store.folder.delete(store.snapshot().files_of("samples")[-1].path)
    assert run_night(store, web, 2).sample == 3
    assert repair(store).problems == []
    assert query(store, row) == before
    result = run_night(store, web, 3)
    assert (result.sample, result.damaged_files, result.stopped_by, result.rechecks_failed) == (4, [], [], None)
    assert ("store_damaged", "recovered") in [(alert.key, alert.state) for alert in result.alerts]


def test_judgements_whose_pages_have_expired_are_gone_and_their_counts_stay(filled):
    store, _ = filled
    figures = query(store, FIGURES)
    citewatch.prune(store=store.folder.location, keep_days=0)
    path_of(store, "all_judgements").unlink()
    found = repair(store)
    assert (found.problems, found.incomplete_samples, query(store, FIGURES)) == ([], [1, 2], figures)
    assert "Sample 1 is incomplete for good" in found.repairs[1]


def test_sound_row_groups_are_saved_and_a_changed_one_is_not_believed(filled):
    store, _ = filled
    groups = [pa.RecordBatch.from_pylist([{"sample": 1, "cause": cause}], REJECTS.schema) for cause in "abc"]
    store.commit("test", [store.write(REJECTS, groups)])
    flip(path_of(store, "rejects"), row_group=1)
    assert "2 of 3 rows saved. Gone for good: 1 row of `rejects`." in repair(store).repairs[0]
    assert query(store, "SELECT cause FROM rejects ORDER BY cause") == [("a",), ("c",)]


def test_damage_that_the_quick_check_misses_is_found_when_it_is_met(filled, monkeypatch):
    store, web = filled
    monkeypatch.setattr(damage, "_QUICK_BYTES_A_TABLE", 0)
    path = path_of(store, "all_tallies")
    path.write_bytes(path.read_bytes()[:-4] + b"????")
    flip(path_of(store, "pages"))
    assert citewatch.prune(store=store.folder.location).files_damaged == 2
    path = path_of(store, "all_gate_results")
    path.write_bytes(path.read_bytes()[:-4] + b"????")
    result = run_night(store, web, 2)
    assert (result.is_published, len(result.damaged_files)) == (True, 3)


def test_storage_that_does_not_answer_is_no_damage(filled, monkeypatch):
    store, _ = filled
    before = store.snapshot()

    def refuse(*_):
        raise OSError(16, "Please reduce your request rate.")  # what s3fs makes of S3's SlowDown

    monkeypatch.setattr(damage, "is_as_committed", refuse)
    assert not damage.set_aside_damaged(store, thorough=True)
    with pytest.raises(citewatch.CitewatchError, match="reduce your request rate"):
        repair(store)
    assert store.snapshot() == before


def test_an_erased_page_stays_away_when_the_record_of_its_erasure_is_lost(store, web):
    settings, url = settings_of(store, web), story(web, "http://private.test/")
    night(store, settings, [log_row(url, TRUE)])
    citewatch.prune(store=store.folder.location, erase_urls=[url])
    path_of(store, "erasures").unlink()
    assert "erasures" in run_night(store, web, 1).rechecks_failed
    assert repair(store).problems == []
    recheck_due(store, settings, DAY, budget=None, everything=True)
    assert len(web.visits_to(url)) == 1
