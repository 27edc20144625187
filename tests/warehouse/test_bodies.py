from pathlib import Path

import pytest

from citewatch.schemas.tables import BODIES, PAGES, table
from citewatch.warehouse import bodies
from citewatch.warehouse.bodies import INDEX, ArchivedBodies, read_bodies
from citewatch.warehouse.data_files import take_rows
from tests.support.pages import mixed_pairs
from tests.support.stores import log_row, night, query, settings_for


@pytest.fixture(autouse=True)
def always_rewritten(monkeypatch):
    monkeypatch.setattr(bodies, "_FILES_WORTH_A_REWRITE", 1)


def archive(store, *hashes):
    file = store.write_rows(BODIES, [{"body_sha256": name, "body": b"page"} for name in hashes])
    store.commit("test", [file])
    return file


def lacking(store):
    return ArchivedBodies(store).lacking(["a", "b", "c"])


def test_an_empty_archive_lacks_everything(store):
    assert lacking(store) == ["a", "b", "c"]


def test_an_indexed_file_is_not_opened_and_a_newer_one_is(store):
    indexed = archive(store, "a")
    assert lacking(store) == ["b", "c"]
    store.folder.delete(indexed.path)
    archive(store, "c")
    assert lacking(store) == ["b"]


def test_a_body_that_left_the_store_is_lacking_though_the_index_has_it(store):
    old = archive(store, "a", "b")
    assert lacking(store) == ["c"]
    store.commit("test", remove=[old.path])
    assert lacking(store) == ["a", "b", "c"]


def test_rows_are_taken_once_and_with_null_for_a_column_that_their_file_lacks(store):
    older = table(PAGES.name, "", PAGES.schema.field("fetch_id"), PAGES.schema.field("text"))
    file = store.write_rows(older, [{"fetch_id": name, "text": str(n)} for n, name in enumerate("abb")])
    wanted = {("b",), ("c",)}
    rows = list(take_rows(store.folder, file, ["fetch_id"], wanted, ["title", "text"]))
    assert (rows, wanted) == ([{"fetch_id": "b", "title": None, "text": "1"}], {("c",)})


def change_a_key(path):
    key = bodies._key("a")
    path.write_bytes(path.read_bytes().replace(key, bodies._key("b")))


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("PAR1"), change_a_key])
def test_a_lost_or_damaged_index_is_made_again(store, damage):
    archive(store, "a")
    lacking(store)
    index = Path(store.folder.path(INDEX))
    sound = index.read_bytes()
    damage(index)
    assert lacking(store) == ["b", "c"]
    assert index.read_bytes() == sound


def test_an_index_that_cannot_be_written_stops_nothing(store):
    archive(store, "a")
    Path(store.folder.path(INDEX)).parent.touch()
    assert lacking(store) == ["b", "c"]


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("cut off")])
def test_a_lost_data_file_is_named_and_passed_over_until_it_is_restored(store, caplog, damage):
    archive(store, "a")
    path = Path(store.folder.path(archive(store, "b").path))
    sound = path.read_bytes()
    damage(path)
    assert lacking(store) == ["b", "c"]
    assert str(path) in caplog.text
    assert dict(read_bodies(store, ["a", "b"])) == {"a": b"page"}
    path.write_bytes(sound)
    assert lacking(store) == ["c"]


def test_a_lost_data_file_does_not_stop_later_nights(store, web, monkeypatch):
    monkeypatch.setattr(bodies, "_FILES_WORTH_A_REWRITE", 32)
    night(store, settings_for(store, web), [log_row(*pair) for pair in mixed_pairs(web, "first")])
    for file in store.snapshot().files_of(BODIES.name):
        store.folder.delete(file.path)
    night(store, settings_for(store, web), [log_row(*pair) for pair in mixed_pairs(web, "second")])
    assert query(store, "SELECT sum(citations) FROM tallies WHERE sample = 2") == [(4,)]
