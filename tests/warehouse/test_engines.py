import duckdb
import pytest

from citewatch.warehouse.engines import Engines

DEFINITIONS = {
    "CREATE TABLE kept AS SELECT 1": "FROM kept",
    "CREATE TEMP VIEW kept AS SELECT 1": "FROM kept",
    "CREATE MACRO kept() AS 1": "SELECT kept()",
}


@pytest.fixture
def engines(store):
    return Engines(store.folder)


def setting(connection, name):
    return connection.execute("SELECT current_setting(?)", [name]).fetchone()[0]


def instance_of(connection):
    return setting(connection, "temp_directory")


@pytest.mark.parametrize(("definition", "use"), DEFINITIONS.items())
def test_the_next_borrower_gets_the_instance_and_none_of_its_definitions(engines, definition, use):
    with engines.connection(unlimited=False) as first:
        assert first.execute(definition).execute(use).fetchall() == [(1,)]
        instance = instance_of(first)
    with engines.connection(unlimited=False) as second:
        assert instance_of(second) == instance
        with pytest.raises(duckdb.CatalogException):
            second.execute(use)


def test_borrowers_at_one_time_share_no_instance(engines):
    with engines.connection(unlimited=False) as first, engines.connection(unlimited=False) as second:
        assert instance_of(first) != instance_of(second)


def test_an_instance_that_saw_an_error_is_not_lent_again(engines):
    with pytest.raises(duckdb.CatalogException), engines.connection(unlimited=False) as first:
        instance = instance_of(first)
        first.execute("FROM nowhere")
    with engines.connection(unlimited=False) as second:
        assert instance_of(second) != instance


def test_only_an_unlimited_connection_has_the_machines_memory(engines):
    default = setting(duckdb.connect(), "memory_limit")
    for unlimited in (False, True, False):
        with engines.connection(unlimited=unlimited) as connection:
            assert (setting(connection, "memory_limit") == default) == unlimited
            assert setting(connection, "TimeZone") == "UTC"
