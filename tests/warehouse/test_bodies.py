from pathlib import Path

import pytest

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.tables import BODIES
from citewatch.warehouse import bodies
from citewatch.warehouse.bodies import INDEX, ArchivedBodies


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


def test_a_damaged_data_file_is_named(store):
    file = archive(store, "a")
    Path(store.folder.path(file.path)).write_text("cut off")
    with pytest.raises(CitewatchError, match=rf"(?s){file.path}.*citewatch verify"):
        lacking(store)
