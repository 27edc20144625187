import re
from datetime import date
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

import citewatch
from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.tables import CITATIONS, REJECTS, TABLES
from tests.support.stores import query

SQL = Path(__file__).parents[2] / "warehouse" / "sql"


def reject(store, cause="a", sample=1):
    file = store.write_rows(REJECTS, [{"sample": sample, "cause": cause}])
    store.commit("test", [file])
    return Path(store.folder.path(file.path))


def test_every_table_and_view_of_an_empty_store_answers(store):
    with store.views() as views:
        for table in TABLES:
            assert views.connection.table(table.name).columns == table.schema.names
        for view in (SQL / "views").iterdir():
            assert views.ask(f"FROM {view.stem}").fetchall() == []


def test_views_open_at_one_time_keep_their_own_rows(store, tmp_path):
    reject(store, "a", 1)
    file = reject(store, "b", 2)
    with store.views(1) as first, store.views(2) as second:
        first.attach("outside", pa.table({"cause": ["c"]}))
        second.attach("outside", file)
        both = "SELECT rejects.cause, outside.cause FROM rejects, outside"
        assert [views.ask(both).fetchall() for views in (first, second)] == [[("a", "c")], [("b", "b")]]
    with pytest.raises(duckdb.CatalogException):
        query(store, "FROM outside")


def test_no_statement_leaves_anything_in_the_shared_database():
    lasting = re.compile(r"CREATE (OR REPLACE )?(TABLE|VIEW|MACRO)")
    paths = [path for folder in ("steps", "reports") for path in (SQL / folder).rglob("*.sql")]
    elsewhere = {"index_create.sql", "judgements_for_users.sql"}  # in SQLite, and in a user's own database
    assert {path.name for path in paths if lasting.search(path.read_text())} == elsewhere


def test_views_narrow_to_days(store):
    days = [date(2026, 8, day) for day in (1, 2, 3)]
    store.commit("test", [store.write_rows(CITATIONS, [{"day": day} for day in days])])
    with store.views(days=(days[1], days[1])) as views:
        assert views.ask("SELECT day FROM citations").fetchall() == [(days[1],)]


def test_only_unlimited_views_have_the_machines_memory(store):
    settings = "SELECT current_setting('memory_limit'), current_setting('TimeZone')"
    default, _ = duckdb.connect().execute(settings).fetchone()
    for unlimited in (False, True, False):
        with store.views(unlimited=unlimited) as views:
            memory, zone = views.ask(settings).fetchone()
        assert (memory == default, zone) == (unlimited, "UTC")


def test_a_users_connection_lists_the_tables_and_lends_them_to_its_cursors(store):
    reject(store)
    with citewatch.connect(store=store.folder.location) as connection:
        assert connection.cursor().execute("SELECT cause FROM rejects").fetchall() == [("a",)]
        assert {("rejects",), ("judgements",)} <= set(connection.execute("SHOW TABLES").fetchall())
        listed = connection.execute("SELECT table_name, column_name FROM information_schema.columns").fetchall()
        assert ("judgements", "verdict") in listed


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda path: path.write_text("cut off"),
        lambda path: path.write_bytes(b"PAR1" + b"\xff" * 100 + path.read_bytes()[104:]),
    ],
    ids=["lost", "cut off", "overwritten"],
)
def test_a_file_that_cannot_be_read_is_damage_to_the_store(store, damage):
    reject(store)
    damage(reject(store))
    with pytest.raises(CitewatchError, match="citewatch verify"):
        query(store, "FROM rejects")


@pytest.mark.parametrize("sql", ["SELECT $unbound", "SELECT error('ours')", "FROM read_csv('/no/such/file.csv')"])
def test_a_wrong_statement_is_no_damage_to_the_store(store, sql):
    reject(store)
    with pytest.raises(duckdb.Error):
        query(store, sql)
    with pytest.raises(BadInputError):
        citewatch.sql(sql, store=store.folder.location)
