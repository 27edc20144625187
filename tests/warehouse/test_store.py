import errno
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.tables import REJECTS
from citewatch.warehouse import commit_log
from citewatch.warehouse.store import ConflictError, Store
from tests.support.stores import query


def rejects_file(store, *causes, sample=1):
    return store.write_rows(REJECTS, [{"sample": sample, "cause": cause} for cause in causes])


def causes(store):
    return [cause for (cause,) in query(store, "SELECT cause FROM rejects ORDER BY cause")]


def test_a_file_counts_only_once_it_is_committed(store):
    file = rejects_file(store, "a")
    assert causes(store) == []
    store.commit("test", [file])
    assert causes(Store(store.folder.location)) == ["a"]


def test_a_commit_of_nothing_is_not_written(store):
    store.commit("test", [rejects_file(store, "a")], cursors={"source": "1"})
    store.commit("test", [rejects_file(store)], cursors={"source": "1"})
    assert store.snapshot().number == 1


def test_racing_writers_all_commit(store):
    def commit(number):
        own = Store(store.folder.location)
        own.commit("test", [rejects_file(own, f"{number:02}")])

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(commit, range(40)))
    assert causes(store) == [f"{number:02}" for number in range(40)]
    assert store.snapshot().number == 40


def test_a_reader_keeps_its_snapshot(store):
    store.commit("test", [rejects_file(store, "a")])
    with store.views() as views:
        store.commit("test", [rejects_file(store, "b")])
        assert views.connection.execute("SELECT cause FROM rejects").fetchall() == [("a",)]


def test_a_file_cannot_be_removed_twice(store):
    old = rejects_file(store, "a")
    store.commit("test", [old])
    store.commit("test", [rejects_file(store, "b")], remove=[old.path])
    with pytest.raises(ConflictError):
        store.commit("test", [rejects_file(store, "c")], remove=[old.path])
    assert causes(store) == ["b"]


def test_a_commit_worked_out_from_a_changed_table_is_refused(store):
    before = store.snapshot()
    store.commit("test", [rejects_file(store, "a")])
    with pytest.raises(ConflictError):
        store.commit("test", [rejects_file(store, "b")], unless_changed=(REJECTS, before))


def test_a_checkpoint_stands_for_the_commits_before_it(store, monkeypatch):
    monkeypatch.setattr(commit_log, "CHECKPOINT_EVERY", 3)
    for cause in "abcd":
        store.commit("test", [rejects_file(store, cause)], cursors={cause: cause})
    Path(store.folder.path(commit_log.commit_name(2))).write_text("not read any more")
    assert Store(store.folder.location).snapshot() == store.snapshot()


def test_narrowed_views_do_not_open_other_samples_files(store):
    first, second = rejects_file(store, "a", sample=1), rejects_file(store, "b", sample=2)
    store.commit("test", [first, second])
    store.folder.delete(first.path)
    with store.views(2) as views:
        assert views.connection.execute("SELECT cause FROM rejects").fetchall() == [("b",)]
    with pytest.raises(CitewatchError, match="citewatch verify"):
        causes(store)


@pytest.mark.parametrize("name", ["a [b] *c", "day=1", "it's", "größe %20"])
def test_any_folder_name_will_do(tmp_path, name):
    store = Store(tmp_path / name)
    store.commit("test", [rejects_file(store, "a")])
    assert query(store, "SELECT * FROM rejects") == [(1, None, None, None, "a")]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_text(json.dumps({"format": 99})), "format 99.*Upgrade citewatch"),
        (lambda path: path.write_text('{"format": 1, "num'), "0000000001.json is damaged"),
        (Path.unlink, "0000000001.json is missing"),
    ],
)
def test_a_log_that_cannot_be_trusted_is_refused(store, damage, message):
    store.commit("test", [rejects_file(store, "a")])
    store.commit("test", [rejects_file(store, "b")])
    damage(Path(store.folder.path(commit_log.commit_name(1))))
    with pytest.raises(CitewatchError, match=message):
        Store(store.folder.location).snapshot()


def test_a_folder_without_a_store_is_named(tmp_path):
    with pytest.raises(BadInputError, match="holds no store"):
        Store.existing(tmp_path)


@pytest.mark.parametrize(("code", "message"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "read-only")])
def test_a_failed_write_is_explained_and_leaves_nothing(store, monkeypatch, code, message):
    store.commit("test", [rejects_file(store, "a")])
    files = sorted(Path(store.folder.root).rglob("*"))

    def fail(_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(CitewatchError, match=message):
        store.commit("test", [rejects_file(store, "b")])
    with pytest.raises(CitewatchError, match=message):
        store.commit("test", cursors={"source": "1"})
    assert sorted(Path(store.folder.root).rglob("*")) == files


@pytest.mark.parametrize("wanted", [set(), {2}, {1, 2, 4}, {1, 3, 5, 9}])
def test_views_narrow_to_a_set_of_samples(store, wanted):
    for sample in range(1, 6):
        store.commit("test", [rejects_file(store, "a cause", sample=sample)])
    with store.views(wanted) as views:
        assert {sample for (sample,) in views.ask("SELECT sample FROM rejects").fetchall()} == wanted - {9}
