import runpy

import pyarrow.parquet as pq
import pytest

from citewatch.schemas.replies import Purpose
from citewatch.tasks.checks.table import CHECKS
from citewatch.tasks.collect import collect
from citewatch.tasks.fetch.origins import ORIGINS, UrlPlan
from citewatch.tasks.fetch.stored import StoredPlan
from citewatch.tasks.followups.first_fetch import fetch_and_judge
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.jobs import Cited
from citewatch.warehouse.views import rows_of
from tests.support.pages import TRUE, story
from tests.support.stores import DAY, log_row, query, settings_for

NEW_CHECK = """
from citewatch.schemas.tables import CITATION_ID, COUNT, SAMPLE, TEXT, column, table
from citewatch.tasks.checks.table import CHECKS, Check

WORDS = table("words", "", SAMPLE, CITATION_ID, column("words", COUNT, ""), column("verdict", TEXT, ""))

def count_words(pages, settings):
    return [
        [
            cited._asdict() | {"words": len(each.page.visible.text.split()), "verdict": judged.get("verdict")}
            for cited, judged in zip(each.job.citations, each.rows.get("quote", [{}]))
        ]
        for each in pages
    ]

CHECKS.append(Check("words", WORDS, count_words))
"""

NEW_ORIGIN = """
from datetime import UTC, datetime

from citewatch.demo.articles import article
from citewatch.schemas.replies import Reply
from citewatch.tasks.fetch.origins import ORIGINS, Origin
from citewatch.tasks.jobs import Job

async def from_the_url_itself(plan, store, settings):
    for url, citations in plan.citations.items():
        reply = Reply(url, datetime.now(UTC), 200, body=article(url.removeprefix("text:")).encode(), origin="url")
        yield Job(reply, citations, plan.purpose)

ORIGINS.insert(0, Origin(lambda url, cited, settings: url.startswith("text:"), from_the_url_itself))
"""


@pytest.fixture
def add_file(tmp_path, monkeypatch):
    """Runs a source file here, and in each reader process that starts afterwards."""
    checks, origins = list(CHECKS), list(ORIGINS)

    def add(source):
        (tmp_path / "sitecustomize.py").write_text(source)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        runpy.run_path(str(tmp_path / "sitecustomize.py"))

    yield add
    CHECKS[:], ORIGINS[:] = checks, origins


def counted_words(store):
    (file,) = store.snapshot().files_of("words")
    (row,) = pq.read_table(store.folder.url(file.path)).to_pylist()
    return row["words"] > len(TRUE.split()), row["verdict"]


def first_fetch(store, settings, *urls):
    fetch_and_judge(store, settings, freeze(store, [log_row(url, TRUE) for url in urls], DAY).sample)


def test_a_new_check_is_one_file_and_one_line(store, web, add_file):
    add_file(NEW_CHECK)
    first_fetch(store, settings_for(store, web), story(web, "http://a.test/"))
    assert counted_words(store) == (True, "on_page")


def test_a_new_origin_is_one_file_and_one_line(store, web, add_file):
    add_file(NEW_ORIGIN)
    first_fetch(store, settings_for(store, web), story(web, "http://a.test/"), f"text:{TRUE}")
    judged = query(store, "SELECT f.origin, verdict FROM judgements JOIN fetches AS f USING (fetch_id) ORDER BY ALL")
    assert judged == [("live", "on_page"), ("url", "on_page")]


def test_pages_can_be_stored_unchecked_and_one_check_run_on_them_later(store, web, add_file):
    settings, cited = settings_for(store, web), Cited(1, "a citation", TRUE)
    collect(store, settings, UrlPlan("Fetched", Purpose.FIRST, {story(web, "http://a.test/"): [cited]}), checks=[])
    add_file(NEW_CHECK)
    with store.views() as views:
        (fetch,) = rows_of(views.ask("FROM fetches"))
    collect(
        store,
        settings,
        StoredPlan("Checked", [fetch | {"citations": [cited._asdict()], "further": None}], 1),
        checks=["words"],
    )
    assert counted_words(store) == (True, None)
    assert query(store, "SELECT (SELECT count(*) FROM fetches), (SELECT count(*) FROM all_judgements)") == [(1, 0)]
    assert len(web.page_visits) == 1


def test_our_own_outage_is_given_back_and_not_recorded(store, web, closed_port):
    settings = settings_for(store, fetch=web.fetch_settings(proxy=f"http://127.0.0.1:{closed_port}"))
    collected = collect(store, settings, UrlPlan("Fetched", Purpose.TWIN, {"http://a.test/": [Cited(1, "", TRUE)]}))
    assert (collected.pages, collected.unfetched, store.snapshot().number) == (0, ["http://a.test/"], 0)
