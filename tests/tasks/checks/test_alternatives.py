"""A quote that an answer ascribes to several pages, through the night's own steps."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest

import citewatch
from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.tasks.followups.backfill import backfill_from_warcs
from citewatch.tasks.followups.recheck import recheck_due
from citewatch.tasks.followups.rejudge import judge_again
from citewatch.tasks.ingest.freeze import freeze
from tests.support.archives import http, warc_record, write_warc
from tests.support.fetching import redirect
from tests.support.pages import INVENTED, TRUE
from tests.support.provider_logs import chat
from tests.support.stores import DAY, close_sample, judge, log_row, night, night_result, query, settings_for

URLS = ["http://one.test/", "http://two.test/", "http://three.test/"]
HAS, LACKS, GONE = article(TRUE), article(INVENTED), Resource("Gone", 404)
NEARLY = article(TRUE.replace("two", "three"))
QUOTED = "SELECT outcome, page_unreadable FROM judgements WHERE kind = 'quote'"


def cite(web, *pages, **changes):
    first, *others = map(web.serve, URLS, pages)
    return [replace(log_row(first, TRUE), alternatives=tuple(others), **changes), *(log_row(u, None) for u in others)]


@pytest.mark.parametrize(
    ("pages", "outcome", "own_page"),
    [
        ((HAS, LACKS), "verbatim", None),
        ((LACKS, LACKS, HAS), "verbatim", None),
        ((LACKS, redirect("http://moved.test/story")), "verbatim", None),
        ((LACKS, '<frameset><frame src="http://two.test/inner"></frameset>'), "verbatim", None),
        ((LACKS, NEARLY), "altered", None),
        ((HAS, GONE), "http_404", None),
        ((LACKS, HAS, GONE), "http_404", None),
        ((GONE, HAS), "http_404", "http_404"),
    ],
)
def test_any_page_confirms_and_any_unreadable_page_outweighs_the_rest(store, web, pages, outcome, own_page):
    for url in ("http://moved.test/story", "http://two.test/inner"):
        web.serve(url, HAS)
    judge(store, settings_for(store, web), cite(web, *pages))
    assert query(store, QUOTED) == [(outcome, own_page)]
    judge_again(store, settings_for(store, read={"min_page_chars": 901}))
    assert query(store, QUOTED) == [(outcome, own_page)]


def test_a_second_try_of_an_alternative_restates_the_citation(store, web):
    settings = settings_for(store, fetch=web.fetch_settings(max_wait_s=0, retries=0, backoff_s=0))
    night(store, settings, cite(web, LACKS, Resource("Back soon", 503)))
    assert query(store, QUOTED) == [("http_503", None)]
    web.serve(URLS[1], HAS)
    assert [each.sample for each in night_result(store, settings, [], DAY + timedelta(1)).restated] == [1]
    assert query(store, "SELECT verdict FROM tallies WHERE kind = 'quote'") == [("on_page",)]


@pytest.mark.parametrize(("later", "history"), [(HAS, "held"), (GONE, "held"), (LACKS, "removed")])
def test_a_recheck_looks_at_every_page(store, web, later, history):
    settings = settings_for(store, web)
    close_sample(store, judge(store, settings, cite(web, LACKS, HAS)))
    web.serve(URLS[1], later)
    recheck_due(store, settings, DAY + timedelta(1), budget=None, everything=True)
    assert query(store, "SELECT history, link_rot FROM drift WHERE kind = 'quote'") == [(history, False)]


@pytest.mark.parametrize(
    ("captured", "verdict"), [((LACKS, HAS), "on_page"), ((LACKS, LACKS), "not_on_page"), ((HAS,), "unreadable")]
)
def test_a_backfill_looks_up_every_page(store, web, tmp_path, captured, verdict):
    freeze(store, cite(web, GONE, GONE), DAY, archive_only=True)
    records = [warc_record(url, http(page)) for url, page in zip(URLS, captured, strict=False)]
    search = backfill_from_warcs(store, settings_for(store, web), [write_warc(tmp_path / "a.warc", *records)])
    assert query(store, "SELECT verdict FROM archived_judgements WHERE kind = 'quote'") == [(verdict,)]
    assert (search.failed, web.visits) == (0, [])


def test_a_guessed_tie_is_an_artefact(store, web):
    close_sample(store, judge(store, settings_for(store, web), cite(web, LACKS, LACKS, tied_by_guess=True)))
    assert query(store, "SELECT verdict, artefact FROM tallies WHERE kind = 'quote'") == [("not_on_page", True)]


def test_an_alternative_may_be_a_logged_document(tmp_path):
    chunks = [{"content": f"Notice. {text}", "filepath": f"{n}.md"} for n, text in enumerate((INVENTED, TRUE))]
    answer = chat(f'The notice says "{TRUE}" [doc1][doc2]', message={"context": {"citations": chunks}})
    (log := tmp_path / "log.json").write_text(json.dumps(answer))
    judgements = citewatch.check(log, document_field="auto", quotes_in_answers=True).judgements
    assert [(each.url, each.outcome) for each in judgements if each.quote] == [("0.md", "verbatim")]
