from pathlib import Path

import pytest

import citewatch
from citewatch.schemas.tables import TABLES
from citewatch.warehouse.data_files import row_groups
from tests.support.pages import mixed_pairs
from tests.support.stores import log_row, night, settings_for


@pytest.fixture
def filled(store, web):
    night(store, settings_for(store, web), [log_row(*pair) for pair in mixed_pairs(web)])
    assert citewatch.verify(store=store.folder.location).problems == []
    return store


def problems(store):
    found = citewatch.verify(store=store.folder.location)
    assert found.exit_status == 3
    return "\n".join(found.problems)


def test_a_missing_and_a_changed_file_are_named(filled):
    missing, changed = (
        Path(filled.folder.path(filled.snapshot().files_of(name)[0].path)) for name in ("pages", "bodies")
    )
    missing.unlink()
    changed.write_bytes(changed.read_bytes()[:-1] + b"x")
    assert f"{missing} is missing" in problems(filled)
    assert f"{changed} has changed" in problems(filled)


@pytest.mark.parametrize(
    ("table_name", "change", "message"),
    [
        ("citations", lambda rows: [row | {"quote": "other"} for row in rows], "no longer give the hash"),
        ("citations", lambda rows: rows[1:], "4 citations were frozen, and 3 are stored"),
        ("bodies", lambda rows: [row | {"body": b"other"} for row in rows], "does not have that hash"),
        ("bodies", lambda rows: rows[1:], "neither archived nor tombstoned: 1"),
        ("fetches", lambda rows: rows[1:], "whose fetch is not archived"),
        ("all_tallies", lambda rows: rows[1:], "add up to 3, not 4"),
        ("all_judgements", lambda rows: [row | {"verdict": "on_page"} for row in rows], "differ from its judgements"),
    ],
)
def test_wrong_rows_are_found_even_in_files_that_were_committed(filled, table_name, change, message):
    (table,) = (table for table in TABLES if table.name == table_name)
    (file,) = filled.snapshot().files_of(table_name)
    rows = [row for group in row_groups(filled.folder, file) for row in group.to_pylist()]
    filled.commit("tamper", [filled.write_rows(table, change(rows))], remove=[file.path])
    assert message in problems(filled)
