"""A store of each released format opens whole. The fixtures are never written again."""

import shutil
from pathlib import Path

import pytest

import citewatch
from citewatch.warehouse.commit_log import FORMAT
from citewatch.warehouse.store import Store
from tests.support.pages import mixed_pairs
from tests.support.stores import log_row, night, query, settings_for

FIXTURES = Path(__file__).parent.parent / "fixtures"
HISTORIES = "SELECT history, count(*) FROM drift GROUP BY ALL ORDER BY ALL"
VERDICTS = "SELECT verdict, count(*) FROM judgements GROUP BY ALL ORDER BY ALL"


@pytest.fixture
def first_format(tmp_path):
    """Two nights, a re-check, a backfill, an alert, reviews and an erasure."""
    return Store(shutil.copytree(FIXTURES / "store-format-1", tmp_path / "store"))


def test_every_earlier_format_has_a_fixture():
    assert all((FIXTURES / f"store-format-{number}").is_dir() for number in range(1, FORMAT))


def test_the_first_format_reads_as_it_was_written(first_format):
    location = first_format.folder.location
    assert citewatch.verify(store=location).problems == []
    assert query(first_format, VERDICTS) == [("not_on_page", 4), ("on_page", 3), ("refused", 2), ("unreadable", 1)]
    assert query(first_format, HISTORIES) == [("held", 4), ("removed", 1), ("unknown", 6)]
    assert query(first_format, "SELECT found_at FROM twins") == [("http://wire.test/lamp",)]
    for name, rows in {"archived_judgements": 11, "reviews": 2, "alerts": 1, "tombstones": 1, "rejects": 1}.items():
        assert query(first_format, f"SELECT count(*) FROM {name}") == [(rows,)], name
    assert "3 of 3" in Path(citewatch.report(store=location)).read_text()


def test_the_first_format_takes_another_night(first_format, web):
    night(first_format, settings_for(first_format, web), [log_row(*pair) for pair in mixed_pairs(web)])
    assert query(first_format, VERDICTS) == [("not_on_page", 5), ("on_page", 4), ("refused", 3), ("unreadable", 2)]
    assert citewatch.verify(store=first_format.folder.location).problems == []
