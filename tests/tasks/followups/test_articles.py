"""Whether the article changed with a removed quote."""

import pytest

from citewatch.demo.web import Resource
from citewatch.tasks.followups.backfill import backfill_from_warcs
from citewatch.tasks.followups.recheck import recheck_due
from tests.support.archives import http, warc_record, write_warc
from tests.support.pasts import QUOTE, WITH_QUOTE, WITHOUT_QUOTE, later, past_night
from tests.support.reading import sentence
from tests.support.stores import query, settings_for

CHANGES = "SELECT history, article_changed FROM drift"
HANGING_READABILITY = """
import time
from citewatch.tasks.read import page

page.article_text = lambda html: time.sleep(600)
"""


def test_a_text_file_is_all_article(store, web):
    text = " ".join(map(sentence, range(20)))
    url = web.serve("http://notes.test/", Resource(text, headers={"content-type": "text/plain"}))
    past_night(store, {url: f"{text} {QUOTE}"})
    recheck_due(store, settings_for(store, web), later(1), budget=None)
    assert query(store, CHANGES) == [("removed", True)]


def test_a_removal_that_a_backfill_shows_is_compared_too(store, tmp_path):
    past_night(store, {"http://news.test/": WITHOUT_QUOTE})
    warc = write_warc(tmp_path / "a.warc", warc_record("http://news.test/", http(WITH_QUOTE), -2))
    backfill_from_warcs(store, settings_for(store), [warc])
    assert query(store, CHANGES) == [("removed", True)]


@pytest.mark.slow
def test_a_page_on_which_readability_hangs_is_left_unknown(store, web, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(HANGING_READABILITY)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    past_night(store, {web.serve("http://news.test/", WITHOUT_QUOTE): WITH_QUOTE})
    recheck_due(store, settings_for(store, web, read={"deadline_s": 2}), later(1), budget=None)
    assert query(store, CHANGES) == [("removed", None)]
