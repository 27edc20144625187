"""A store of each released format opens whole. The fixtures are never written again.

`store-format-1` was written by the first release: two nights, an erasure, a re-check, a backfill, a delivered alert,
reviews and a rejudge. `store-format-1.json` has that release's answer to a query of each table and documented view.
"""

import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

import citewatch
from citewatch.warehouse.commit_log import FORMAT
from citewatch.warehouse.store import Store
from tests.support.pages import mixed_pairs
from tests.support.stores import files_with, log_row, night, query, settings_for

FIXTURES = Path(__file__).parent.parent / "fixtures"
RELEASED = json.loads((FIXTURES / "store-format-1.json").read_text())
RELEASED_ROWS = {sql: sorted(map(json.dumps, answer["rows"])) for sql, answer in RELEASED.items()}


@pytest.fixture
def store(tmp_path):
    return Store(shutil.copytree(FIXTURES / "store-format-1", tmp_path / "store"))


def answers(store):
    """Today's rows for each of those queries, in the columns that were released."""

    def plain(value):
        return sha256(value).hexdigest() if isinstance(value, bytes) else str(value)

    def rows(sql):
        result = connection.sql(sql).select(*(f'"{name}"' for name in RELEASED[sql]["columns"]))
        return sorted(json.dumps(row, default=plain) for row in result.fetchall())

    with citewatch.connect(store=store.folder.location) as connection:
        return {sql: rows(sql) for sql in RELEASED}


def contents(store):
    return {path: path.is_file() and path.read_bytes() for path in Path(store.folder.root).rglob("*")}


def problems(store):
    return citewatch.verify(store=store.folder.location).problems


def test_every_earlier_format_has_a_fixture():
    assert all((FIXTURES / f"store-format-{number}").is_dir() for number in range(1, FORMAT))


def test_commands_that_only_read_show_an_older_store_whole_and_leave_it_as_it_is(store, tmp_path):
    before, at = contents(store), {"store": store.folder.location}
    assert answers(store) == RELEASED_ROWS
    assert problems(store) == []
    assert citewatch.review(sample=1, **at)
    assert citewatch.compare(checks=("first", "latest"), **at)
    assert citewatch.prune(keep_days=0, erase_sites=["news.test"], dry_run=True, **at).bodies_erased
    citewatch.export(out=tmp_path / "record.csv", **at)
    assert files_with("wire.test", Path(citewatch.report(out=tmp_path / "dashboard", **at)).parent)
    assert contents(store) == before


@pytest.mark.parametrize("write", [Store.migrate, lambda store: citewatch.prune(store=store.folder.location)])
def test_migration_and_compaction_change_no_row(store, write):
    write(store)
    assert store.snapshot().format == FORMAT
    assert answers(store) == RELEASED_ROWS
    assert problems(store) == []


def test_an_older_store_takes_another_night_and_its_files_merge_with_the_new_ones(store, web):
    sample = night(store, settings_for(store, web), [log_row(*pair) for pair in mixed_pairs(web)])
    assert store.snapshot().format == FORMAT
    assert query(store, "SELECT count(DISTINCT verdict) FROM tallies WHERE sample = ?", sample) == [(4,)]
    assert problems(store) == []
    now = answers(store)
    for name in ("citations", "fetches", "judgements", "archived_judgements", "tallies", "alerts"):
        assert set(RELEASED_ROWS[f"FROM {name}"]) <= set(now[f"FROM {name}"]), name

    assert citewatch.prune(store=store.folder.location).files_compacted
    assert answers(store) == now
    flagged = "SELECT DISTINCT sample FROM deciding_fetches WHERE passing_failure IS NOT NULL"
    assert query(store, flagged) == [(sample,)]
    assert citewatch.prune(store=store.folder.location, erase_sites=["news.test"]).bodies_erased
    assert problems(store) == []
