import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import duckdb
import pytest
from pydantic import ValidationError

from citewatch.schemas.days import refuse_future_day
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings.logs import SourceSettings
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.ingest.sources import cursors_for
from citewatch.tasks.ingest.sources.days import first_day_due
from tests.support.logs import A, rejects, rows
from tests.support.postgres import postgres_server
from tests.support.programs import free_ports
from tests.support.sources import Nights

QUERY = """SELECT url, quote, created_at, ':start' AS note  -- not :day
           FROM cited WHERE created_at >= :start AND created_at < :end AND quote NOT LIKE 'x%' ORDER BY quote;"""


@pytest.fixture(scope="module")
def postgres():
    with postgres_server() as server:
        yield server


class Database:
    def __init__(self, run, **source):
        self.run, self.source = run, source
        run("DROP TABLE IF EXISTS cited")
        run("CREATE TABLE cited (url TEXT, quote TEXT, created_at TIMESTAMPTZ)")

    def add(self, quote, day, url=A):
        self.run(f"INSERT INTO cited VALUES ('{url}', '{quote}', '2026-03-{day:02} 00:00:00+00:00')")


@pytest.fixture(params=["sqlite", "duckdb", pytest.param("postgresql", marks=pytest.mark.slow)])
def database(request, tmp_path, monkeypatch):
    if request.param == "postgresql":
        server = request.getfixturevalue("postgres")
        monkeypatch.setenv("DB_PASSWORD", server.password)
        return Database(server.run, url=server.url, password_env="DB_PASSWORD")
    path = tmp_path / "app.db"

    def run(sql):
        with closing({"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(path)) as connection:
            connection.execute(sql)
            connection.commit()

    return Database(run, url=f"{request.param}:///{path}")


def test_late_rows_and_missed_nights_are_caught_up_and_nothing_counts_twice(database, store):
    nights = Nights(query=QUERY, **database.source)

    def night(day):
        nights.pull(day)
        frozen = freeze(store, nights.items, date(2026, 3, day))
        assert nights.down == ""
        return frozen.citations, frozen.rejected

    for quote, day in (("m", 10), ("tomorrow", 11)):
        database.add(quote, day)
    database.add("no url", 10, url="")
    assert night(10) == (1, 1)
    database.add("a late row", 10)
    database.add("missed night", 13)
    assert night(20) == (3, 0)
    assert (nights.pull(21), rejects(nights.items)) == ([], [])


def test_row_that_is_14_days_late_counts_once_and_days_that_stay_the_same_are_not_passed_on(database, store):
    nights = Nights(query=QUERY, **database.source)
    for quote, day in (("a", 1), ("b", 5)):
        database.add(quote, day)
    database.add("bad", 1, url="")
    for day, late, passed_on, rejected in ((5, "", "ab", 1), (15, "", "", 0), (16, "a", "aa", 1), (17, "", "", 0)):
        if late:
            database.add(late, 1)
            database.add("bad", 1, url="")
        assert (nights.pull(day), len(rejects(nights.items))) == (list(passed_on), rejected)
        freeze(store, nights.items, date(2026, 3, day))
    with store.views() as views:
        assert views.ask("SELECT count(*) FROM occurrences").fetchone() == (3,)


def test_cursor_that_is_ahead_goes_back_to_where_it_went_ahead(database, store):
    for start in ("2026-03-01", "2027-03-01", "2027-03-02"):
        store.commit("freeze", cursors={"app": f'{{"from": "{start}", "rejects": []}}'})
    database.add("missed since", 2)
    nights = Nights(query=QUERY, **database.source)
    nights.cursors = cursors_for(store, nights.sources, date(2026, 3, 30))
    assert nights.pull(30) == ["missed since"]
    assert first_day_due(nights.cursors["app"]) == date(2026, 3, 16)


def test_day_after_tomorrow_is_refused():
    today = datetime.now(UTC).date()
    refuse_future_day(today + timedelta(1))
    with pytest.raises(BadInputError, match="in the future"):
        refuse_future_day(today + timedelta(3))


def test_first_day_reaches_back_and_a_row_without_a_time_takes_its_querys_day(database):
    database.add("a", 1)
    nights = Nights(query=QUERY.replace("created_at, ", ""), first_day=date(2026, 3, 1), **database.source)
    nights.pull()
    assert [(row.quote, row.cited_at.day) for row in rows(nights.items)] == [("a", 1)]


def test_query_cannot_write(database):
    database.add("a", 14)
    writer = Nights(query="DELETE FROM cited RETURNING url", **database.source)
    writer.pull()
    assert writer.down
    assert Nights(query="SELECT * FROM cited", **database.source).pull() == ["a"]


def test_days_of_a_source_that_was_down_from_the_start_are_caught_up(database):
    database.add("a", 5)
    database.run("ALTER TABLE cited RENAME TO away")
    nights = Nights(query=QUERY, **database.source)
    assert nights.pull(5) == []
    assert "cited" in nights.down
    database.run("ALTER TABLE away RENAME TO cited")
    assert nights.pull(20) == ["a"]


def test_error_shows_no_value_of_a_row(database):
    database.add("PRIVATE", 14)
    nights = Nights(query="SELECT CAST(quote AS INTEGER) AS n FROM cited", **database.source)
    nights.pull()
    assert "PRIVATE" not in repr(nights.items)


@pytest.mark.parametrize("password", ["SECRET", "SECRET/x"])
def test_source_that_is_down_is_reported_and_the_others_go_on(tmp_path, monkeypatch, password):
    monkeypatch.setenv("DB_URL", f"postgresql://app:{password}@127.0.0.1:{free_ports(1)[0]}/app")
    nights = Nights(
        {"name": "refused", "url_env": "DB_URL", "query": QUERY},
        {"name": "unset", "url_env": "NO_SUCH_VARIABLE", "query": QUERY},
        {"name": "missing", "url": f"sqlite:///{tmp_path}/missing.db", "query": QUERY},
        {"url": "duckdb:///:memory:", "query": f"SELECT '{A}' AS url, 'a' AS quote"},
    )
    assert nights.pull() == ["a"]
    assert [item.source for item in nights.items if hasattr(item, "cause")] == ["refused", "unset", "missing"]
    assert "NO_SUCH_VARIABLE is not set" in nights.down
    assert "SECRET" not in repr(nights.items)


@pytest.mark.slow
def test_postgresql_gives_json_columns_and_refuses_a_wrong_password(postgres, monkeypatch):
    query = f"""SELECT '[{{"url": "{A}", "quote": "a"}}]'::jsonb AS citations FROM generate_series(1, 2500)"""
    nights = Nights(url_env="DB_URL", query=query)
    monkeypatch.setenv("DB_URL", postgres.url.replace("@", f":{postgres.password}@"))
    assert nights.pull() == ["a"] * 2500
    monkeypatch.setenv("DB_URL", postgres.url.replace("@", ":SECRET@"))
    assert nights.pull() == []
    assert "password authentication failed" in nights.down
    assert "SECRET" not in repr(nights.items)


@pytest.mark.slow
def test_options_in_a_postgresql_url_reach_the_server(postgres, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", postgres.password)
    url = (
        f"postgresql:///?host=127.0.0.1&port={postgres.port}&user={postgres.user}&dbname=template1"
        "&application_name=a+b&options=-c%20search_path%3Dlogs&connect_timeout=5"
    )
    seen = "concat_ws(' ', current_database(), current_setting('application_name'), current_setting('search_path'))"
    query = f"SELECT '{A}' AS url, {seen} AS quote WHERE 3 % 2 = 1 AND :start::date = '2026-03-14'"
    assert Nights(url=url, password_env="DB_PASSWORD", query=query).pull() == ["template1 a+b logs"]


@pytest.mark.slow
def test_postgresql_without_tls_is_refused_when_the_url_requires_it(postgres):
    nights = Nights(url=f"{postgres.url}?sslmode=require", query=QUERY)
    nights.pull()
    assert "refuses SSL" in nights.down


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("channel_binding=require", "the option channel_binding in its URL is not supported"),
        ("ssl_mode=require", "the option ssl_mode in its URL is not supported"),
        ("sslmode=strict", "sslmode must be one of"),
        ("sslmode=require&sslrootcert=missing.pem", "No such file"),
        ("sslcert=missing.pem", "No such file"),
    ],
)
def test_option_in_a_postgresql_url_is_never_ignored(options, cause):
    nights = Nights(url=f"postgresql://app@127.0.0.1:{free_ports(1)[0]}/app?{options}", query=QUERY)
    nights.pull()
    assert cause in nights.down


@pytest.mark.parametrize(
    "source",
    [
        {},
        {"path": "a", "url": "https://a.example"},
        {"path": "a", "query": "SELECT 1"},
        {"url": "sqlite:///a.db"},
        {"url": "postgresql://app:SECRET@db/app", "query": "SELECT 1"},
        {"url": "https://a.example/?api_key=SECRET"},
        {"url": "https://a.example", "token_env": "sk-SECRET"},
    ],
)
def test_source_that_is_unclear_or_holds_a_secret_is_refused(source):
    with pytest.raises(ValidationError) as error:
        SourceSettings(name="app", **source)
    assert "SECRET" not in str(error.value)
