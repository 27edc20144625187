"""The first commit to an older store migrates it, on a disk and on a real S3 server."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pyarrow as pa
import pytest

import citewatch
from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.tables import REJECTS, Table
from citewatch.warehouse import commit_log, views
from citewatch.warehouse.store import Store
from tests.support.s3 import s3_server
from tests.support.stores import query

FIXTURE = Path(__file__).parents[1] / "fixtures" / "store-format-1"
REWRITE = "SELECT * REPLACE (line + 100 AS line) FROM old_rows;\n"  # applied twice, it would show

KILLED = f"""
import os, signal, sys
from citewatch.warehouse import commit_log, views
from citewatch.warehouse.store import Store

statement, append = views.statement, commit_log.append
views.statement = lambda name: {REWRITE!r} if name == "rewrite" else statement(name)
commit_log.MIGRATIONS[2] = {{"rejects": "rewrite"}}

def die(*arguments):
    if sys.argv[2] == "after":
        append(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)

commit_log.append = die
Store(sys.argv[1]).commit("test", cursors={{"source": "1"}})
"""


@pytest.fixture(params=["disk", pytest.param("s3", marks=pytest.mark.slow)])
def place(request, tmp_path):
    if request.param == "disk":
        yield tmp_path / "store"
    else:
        with s3_server() as server:
            yield f"s3://{server.bucket}/store"


@pytest.fixture
def old(place, monkeypatch):
    """A store of format 1, with a migration that rewrites a table."""
    statement = views.statement
    monkeypatch.setattr(views, "statement", lambda name: REWRITE if name == "rewrite" else statement(name))
    monkeypatch.setitem(commit_log.MIGRATIONS, 2, {"rejects": "rewrite"})
    store = Store(place)
    for path in FIXTURE.rglob("*.*"):
        store.folder.create(path.relative_to(FIXTURE).as_posix(), path.read_bytes())
    return store


def migrations_in(store):
    entries = [json.loads(store.folder.read(f"log/{name}")) for name in store.folder.names_in("log")]
    return [(entry["operation"], len(entry["add"])) for entry in entries if entry["format"] == 2]


def assert_whole(store):
    assert query(store, "SELECT line FROM rejects") == [(112,)]
    assert citewatch.verify(store=store.folder.location).problems == []


def test_of_racing_writers_one_migrates_and_all_commit(old, monkeypatch):
    assert_whole(old)
    append, all_have_read = commit_log.append, Barrier(3, timeout=60)

    def append_together(folder, after, operation, *changes):
        if operation == "migrate":
            all_have_read.wait()
        return append(folder, after, operation, *changes)

    monkeypatch.setattr(commit_log, "append", append_together)
    files = len(old.folder.names_in("data/rejects"))
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda name: Store(old.folder.location).commit("test", cursors={name: "1"}), "abc"))
    assert migrations_in(old) == [("migrate", 1), *[("test", 0)] * 3]
    assert len(old.folder.names_in("data/rejects")) == files + 1
    assert_whole(old)


@pytest.mark.parametrize(("moment", "format_left"), [("before", 1), ("after", 2)])
def test_a_kill_around_the_migrations_commit_loses_nothing(old, moment, format_left):
    killed = subprocess.run([sys.executable, "-c", KILLED, old.folder.location, moment], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert old.snapshot().format == format_left
    assert_whole(old)
    old.commit("test", cursors={"source": "1"})
    assert migrations_in(old) == [("migrate", 1), ("test", 0)]
    assert_whole(old)


def test_the_column_of_a_later_release_is_passed_over_by_readers_and_never_dropped(store):
    later = Table(REJECTS.name, "", REJECTS.schema.append(pa.field("advice", pa.string())))
    store.commit("test", [store.write_rows(table, [{"cause": "a", "advice": "b"}]) for table in (REJECTS, later)])
    assert query(store, "SELECT cause FROM rejects") == [("a",), ("a",)]
    with pytest.raises(CitewatchError, match="`advice` of a later release"):
        citewatch.prune(store=store.folder.location)
    assert store.snapshot().number == 1
