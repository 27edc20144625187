"""The Checker with its real reader processes."""

import asyncio

import psutil
import pytest

import citewatch
from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from tests.support.commands import wait_until
from tests.support.pages import INVENTED, SWELLING_HTML, TRUE, story
from tests.support.pdfs import pdf

ENDLESS_PDFS = """
import pathlib, time
from citewatch.tasks.read import pdf

def pdf_text(body):
    pathlib.Path(__file__).with_name("reading").touch()
    time.sleep(600)

pdf.pdf_text = pdf_text
"""


def test_a_page_that_swells_costs_that_page_only_and_no_process_outlives_the_checker(web):
    citations = [
        (web.serve("http://news.test/swells", SWELLING_HTML), TRUE),
        (story(web, "http://news.test/"), TRUE),
        (story(web, "http://news.test/"), INVENTED),
        (web.serve("http://news.test/a.txt", Resource(f"{TRUE}\n\n" * 20, 200, {"content-type": "text/plain"})), TRUE),
        (web.serve("http://news.test/a.pdf", pdf([])), TRUE),
        (web.serve("http://news.test/noted", article(TRUE.replace("crossings", "crossings<sup>1</sup>"))), TRUE),
    ]
    before = set(psutil.Process().children())
    with citewatch.Checker(fetch=web.fetch_settings(), deadline_s=120) as checker:
        judgements = checker.check([{"url": url, "quote": quote} for url, quote in citations])
    outcomes = ["reader_failed", "verbatim", "missing", "verbatim", "pdf_without_text", "split"]
    assert [each.outcome for each in judgements] == outcomes
    assert "memory" in judgements[0].note
    assert set(psutil.Process().children()) == before


@pytest.mark.slow
@pytest.mark.parametrize(("processes", "pdfs", "pdf_deadline_s"), [(2, 3, 600), (1, 1, 2)])
def test_long_pdfs_hold_up_no_other_page(web, tmp_path, monkeypatch, processes, pdfs, pdf_deadline_s):
    (tmp_path / "sitecustomize.py").write_text(ENDLESS_PDFS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    long_ones = [{"url": web.serve(f"http://news.test/{n}.pdf", pdf([])), "quote": TRUE} for n in range(pdfs)]

    async def ask(checker):
        waiting = asyncio.create_task(checker.acheck(long_ones, deadline_s=pdf_deadline_s))
        await asyncio.to_thread(wait_until, (tmp_path / "reading").exists)
        (judgement,) = await checker.acheck({"url": story(web, "http://news.test/"), "quote": TRUE}, deadline_s=60)
        waiting.cancel()
        return judgement.display

    with citewatch.Checker(fetch=web.fetch_settings(), read={"processes": processes, "deadline_s": 600}) as checker:
        assert asyncio.run(ask(checker)) == "verified"
