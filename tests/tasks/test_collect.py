import psutil
import pytest

import citewatch
from citewatch.schemas.errors import BadInputError
from citewatch.tasks.collect import readers_started_early
from tests.support.commands import is_alive, wait_until
from tests.support.pages import TRUE, story
from tests.support.stores import log_row, night, query, settings_for


def readers():
    children = filter(is_alive, psutil.Process().children())
    return [child for child in children if "reader_process" in " ".join(child.cmdline())]


def test_an_early_reader_serves_the_first_stream_and_a_later_one_starts_its_own(store, web):
    settings = settings_for(store, web)
    with readers_started_early(settings.read, pages=1):
        assert len(readers()) == 1
        night(store, settings, [log_row(story(web, "http://a.test/"), TRUE)])
        assert readers() == []
        night(store, settings, [log_row(story(web, "http://b.test/"), TRUE)])
    assert query(store, "SELECT verdict FROM judgements") == [("on_page",)] * 2


def test_a_reader_that_died_while_it_waited_costs_no_page(store, web):
    settings = settings_for(store, web)
    with readers_started_early(settings.read, pages=1):
        (waiting,) = readers()
        waiting.kill()
        wait_until(lambda: not is_alive(waiting))
        night(store, settings, [log_row(story(web, "http://a.test/"), TRUE)])
    assert query(store, "SELECT verdict FROM judgements") == [("on_page",)]


def test_a_bad_log_leaves_no_early_reader_behind(tmp_path):
    (tmp_path / "empty.jsonl").touch()
    with pytest.raises(BadInputError):
        citewatch.check(tmp_path / "empty.jsonl")
    assert readers() == []
