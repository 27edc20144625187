"""Texts in the log, files in folders and named private hosts, through the night's own steps."""

from dataclasses import replace
from datetime import timedelta

import pytest

import citewatch
from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.schemas.errors import BadInputError
from citewatch.tasks.fetch.archives.archive_client import archive_base
from citewatch.tasks.followups.backfill import backfill_from_archive
from citewatch.tasks.followups.recheck import recheck_due
from citewatch.tasks.followups.rejudge import judge_again
from citewatch.tasks.ingest.freeze import freeze
from citewatch.warehouse.prune import erase, sweep
from citewatch.warehouse.verify import verify
from tests.support.archives import Wayback
from tests.support.pages import INVENTED, TRUE, story
from tests.support.pdfs import lines, pdf
from tests.support.stores import (
    DAY,
    close_sample,
    files_with,
    judge,
    log_row,
    night,
    night_result,
    query,
    settings_for,
    write_log,
)

TEXT = f"Timetable. {TRUE}"
OTHER_TEXT = "The timetable stays as it is until the new boat has been delivered."
WIKI = "http://wiki.test/ferries"
LIKE_A_WALL = f"<html><title>404 Not Found</title><h1>Sign in to continue</h1><input type=password><p>{TRUE}"


def logged(url, text, quote=TRUE):
    return replace(log_row(url, quote), document=text)


def outcomes(store):
    return sorted(query(store, "SELECT url, outcome FROM judgements"))


def test_each_row_is_judged_against_its_own_text_with_no_fetch(store, web):
    web.serve(WIKI, Resource("Gone", 404))
    rows = [logged(url, text) for url in (WIKI, "doc-7") for text in (TEXT, OTHER_TEXT)]
    result = night_result(store, settings_for(store, web), rows)
    assert outcomes(store) == [("doc-7", "missing"), ("doc-7", "verbatim"), (WIKI, "missing"), (WIKI, "verbatim")]
    assert (web.visits, result.stopped_by, verify(store).problems) == ([], [], [])
    assert query(store, "SELECT (SELECT count(*) FROM bodies), (SELECT count(*) FROM links)") == [(2, 0)]
    assert freeze(store, rows, DAY).sample is None


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (LIKE_A_WALL, "verbatim"),
        (f'{{"answer": "{TRUE}"}}', "verbatim"),
        (TRUE.replace("two evening", "[two evening](https://ferries.test/times)"), "verbatim"),
        (f"<p>{TRUE.replace('two', '<b>two</b>')}</p>", "verbatim"),
        ("<html><script>start()</script></html>", "too_little_text"),
        (TRUE, "same_text"),
    ],
)
def test_a_logged_text_has_no_floor_and_no_wall_under_any_judge(store, text, outcome):
    judge(store, settings_for(store), [logged("doc-7", text)])
    assert outcomes(store) == [("doc-7", outcome)]
    assert judge_again(store, settings_for(store, read={"min_page_chars": 5000})) == (1, 0, 0)
    assert outcomes(store) == [("doc-7", outcome)]


def test_a_text_outlasts_a_kill_after_the_freeze_and_can_be_erased_there(store):
    freeze(store, [logged("doc-7", TEXT), logged("doc-8", OTHER_TEXT)], DAY)
    assert erase(store, url="doc-8", dry_run=False).bodies == 1
    sweep(store, 0, dry_run=False, writers_stopped=True)
    night(store, settings_for(store), [])
    assert outcomes(store) == [("doc-7", "verbatim"), ("doc-8", "no_document")]
    assert files_with(OTHER_TEXT, store.folder.location) == []


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "kb").mkdir()
    (folder / "a.html").write_text(LIKE_A_WALL)
    (folder / "a.md").write_text(TRUE.replace("two", "*two*"))
    (folder / "a.pdf").write_bytes(pdf([lines(TRUE)]))
    (folder / "a.txt").write_text(TEXT, encoding="utf-16")
    return folder


def test_check_reads_short_files_of_each_format(folder, tmp_path):
    urls = ["a.html", "a.md", (folder / "a.pdf").as_uri(), "a.txt"]
    log = write_log(tmp_path / "log.jsonl", [*((url, TRUE) for url in urls), ("b.md", TRUE), ("a.md", INVENTED)])
    found = {(each.url, each.outcome) for each in citewatch.check(log, documents=folder).judgements}
    assert found == {*((url, "verbatim") for url in urls), ("b.md", "no_document"), ("a.md", "missing")}


def test_the_inline_check_reads_texts_files_and_alternatives(folder, web):
    rows = [{"url": WIKI, "quote": TRUE, "chunk": text} for text in (TEXT, OTHER_TEXT)] + [
        {"url": "a.md", "quote": TRUE}
    ]
    lacking, having = web.serve("http://one.test/", article(INVENTED)), story(web, "http://two.test/")
    answer = f'The company says "{TRUE}" [1][2]\n\n[1]: {lacking}\n[2]: {having}'
    fetch = web.fetch_settings(documents=folder)
    with citewatch.Checker(deadline_s=60, fetch=fetch, document_field="chunk", quotes_in_answers=True) as checker:
        assert [(each.outcome, each.link_health) for each in checker.check(rows)] == [
            (outcome, "neither") for outcome in ("verbatim", "missing", "verbatim")
        ]
        assert web.visits == []
        assert [(each.url, each.outcome) for each in checker.check(answer) if each.quote] == [(lacking, "verbatim")]


def test_an_id_never_becomes_a_link(store):
    judge(store, settings_for(store), [logged("javascript:start()", TEXT)])
    assert query(store, "SELECT passage, passage_link FROM judgements") == [(TRUE, None)]


def test_a_misspelt_folder_leaves_the_sample_to_the_next_run(store, folder):
    with pytest.raises(BadInputError, match="no such folder"):
        night(store, settings_for(store, fetch={"documents": f"{folder}s"}), [log_row("a.md", TRUE)])
    night(store, settings_for(store, fetch={"documents": folder}), [])
    assert outcomes(store) == [("a.md", "verbatim")]


def test_rechecks_read_files_again_if_they_can_and_leave_logged_texts(store, folder):
    settings = settings_for(store, fetch={"documents": folder})
    close_sample(store, judge(store, settings, [log_row("a.md", TRUE), logged("a.md", TEXT), logged("doc-7", TEXT)]))
    (folder / "a.md").write_text(OTHER_TEXT)
    for chosen, urls in ((settings_for(store), 0), (settings, 1)):
        assert recheck_due(store, chosen, DAY + timedelta(1), budget=None, everything=True).urls == urls
    histories = query(store, "SELECT url, history, link_rot FROM drift ORDER BY ALL")
    assert histories == [("a.md", "held", False), ("a.md", "removed", False), ("doc-7", "held", False)]


def test_a_sample_of_logged_texts_does_not_stay_due(store):
    settings, later = settings_for(store), DAY + timedelta(1)
    close_sample(store, judge(store, settings, [logged("doc-7", TEXT)]))
    assert [recheck_due(store, settings, later, budget=budget).more_is_due for budget in (0, 5, 0)] == [
        True,
        False,
        False,
    ]


def test_repair_judges_each_text_again_for_its_own_citation(store):
    settings = settings_for(store)
    night(store, settings, [logged("doc-7", TEXT), logged("doc-7", OTHER_TEXT)])
    for file in store.snapshot().files_of("all_judgements"):
        store.folder.delete(file.path)
    citewatch.verify(repair=True, config=settings)
    assert query(store, "SELECT outcome FROM all_judgements ORDER BY outcome") == [("missing",), ("verbatim",)]


def test_no_archive_or_public_form_names_a_private_host_whatever_the_settings_are_by_then(store, web):
    named = web.fetch_settings(allow_private=False, private_hosts=["wiki.test"])
    rows = [
        log_row(story(web, WIKI), TRUE),
        log_row("http://wiki.test/dead", None),
        logged("http://kb.test/7", TEXT),
        *(log_row(url, TRUE) for url in ("http://named-today.test/", "http://news.test/")),
    ]
    judge(store, settings_for(store, fetch=named), rows)
    hidden = {(row["role"], row["name"]) for row in store.public().stand_ins}
    assert hidden == {(role, name) for role in ("host", "site") for name in ("kb.test", "wiki.test")}
    web.serve("/web/", "The archive's own front page")
    wayback, today = Wayback(web), web.fetch_settings(private_hosts=["named-today.test"])
    web.visits.clear()
    backfill_from_archive(store, settings_for(store, fetch=today), archive_base(wayback.base))
    asked = " ".join(visit.path for visit in web.visits)
    assert [name for name in ("news", "wiki", "kb.", "named") if name in asked] == ["news"]


def test_public_forms_hide_a_host_that_was_cited_before_it_was_named(store, web, tmp_path):
    rows = [log_row(story(web, url), TRUE) for url in (WIKI, "http://news.test/")]
    close_sample(store, judge(store, settings_for(store, web), rows))
    named = settings_for(store, fetch=web.fetch_settings(private_hosts=["wiki.test"]))
    citewatch.export(tmp_path / "record.csv", config=named)
    citewatch.report(out=tmp_path / "dashboard", public=True, config=named)
    for form in ([tmp_path / "record.csv"], (tmp_path / "dashboard").rglob("*.*")):
        shown = b"".join(file.read_bytes() for file in form)
        assert (b"news.test" in shown, b"wiki.test" in shown) == (True, False)
