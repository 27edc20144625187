import shutil
from datetime import timedelta

import pytest

import citewatch
from citewatch.demo.articles import article
from citewatch.demo.web import Resource, Web
from citewatch.tasks.followups.recheck import recheck_due
from citewatch.tasks.publish.dashboard import publish_dashboard
from citewatch.warehouse.store import Store
from tests.support.browser import expect
from tests.support.claims import claim_night, claim_row, claim_rows
from tests.support.pages import INVENTED, TRUE
from tests.support.stores import DAY, files_with, settings_for

MARKUP = '<img src=x onerror="window.ran=1"> The ferry company will add 47 evening crossings.'


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    """A night whose 32 claims are all reviewed, one of them stale, and a later night with one claim."""
    store = Store(tmp_path_factory.mktemp("claims"))
    small = claim_rows(0, 1, path="small", model="small", opened="false")
    marked = claim_row("http://marked.test/", MARKUP, model="small", opened="true")
    blocked = claim_row("http://blocked.test/", TRUE)
    claim_night(store, [*claim_rows(30, 0, model="large", opened="true"), *small, marked, blocked])
    with Web() as web:
        web.serve("http://site3.test/", article(INVENTED))
        web.serve("http://site4.test/", Resource("Forbidden", 403))
        recheck_due(store, settings_for(store, web), DAY, budget=None, everything=True)
    drawn = citewatch.review_claims(store=store.folder.location)
    answers = [each.answered("supported" if each.claim == TRUE else "unsupported") for each in drawn]
    citewatch.record_claim_reviews(answers, store=store.folder.location)
    claim_night(store, claim_rows(1, 0, DAY + timedelta(1)), DAY + timedelta(1))
    return store.folder.root


@pytest.fixture
def store(reviewed, tmp_path):
    return Store(shutil.copytree(reviewed, tmp_path / "store"))


def test_public_forms_hold_no_claims(store, tmp_path):
    publish_dashboard(store, settings_for(store), str(tmp_path / "private"))
    publish_dashboard(store, settings_for(store), str(tmp_path / "public"), public=True, days=(DAY, DAY))
    for suffix in ("csv", "jsonl", "parquet"):
        citewatch.export(tmp_path / f"public/record.{suffix}", store=store.folder.location)
    for words in (TRUE, INVENTED, "the figure 47"):
        assert files_with(words, tmp_path / "private")
        assert files_with(words, tmp_path / "public") == []


def test_erased_passages_leave_the_dashboard(store):
    publish_dashboard(store, settings_for(store))
    assert files_with("the figure 47", store.folder.url("dashboard"))
    citewatch.prune(erase_urls=["http://marked.test/"], config=settings_for(store))
    assert files_with("the figure 47", store.folder.url("dashboard")) == []


@pytest.mark.slow
def test_claims_come_least_supported_first_and_the_rate_keeps_to_its_days(store, visit):
    page = visit(publish_dashboard(store, settings_for(store)))
    part = page.locator("#claims")
    expect(page.locator("#unsupported-rate")).to_contain_text("no data")
    expect(part).to_contain_text("Another period: 6.2% of the 32 claims of 2026-08-01")

    page.evaluate("location.hash = 'night=2026-08-01&list=needs_review'")
    expect(part).to_be_focused()
    expect(page.locator("#unsupported-rate strong")).to_have_text("6.3%")
    for words in ("2 of 32 claims", "unreadable 1", "1 claim: the supporting passage"):
        expect(part).to_contain_text(words)
    for facet, row in (
        ("label.model", "small2 of 2"),
        ("label.opened", "never opened1 of 1"),
        ("site", "marked.test1 of 1"),
    ):
        expect(part.locator(f"[data-breakdown='{facet}']")).to_contain_text(row)
    claims = part.locator(".claim")
    expect(claims).to_have_count(5)
    expect(claims.first).to_contain_text(INVENTED)
    for words in (MARKUP, TRUE, "the figure 47", "http://marked.test/"):
        expect(claims.nth(1)).to_contain_text(words)

    part.get_by_role("button", name="small", exact=True).click()
    expect(claims).to_have_count(2)
    page.go_back()
    part.get_by_role("button", name="Stale only").click()
    expect(claims).to_have_count(1)
    expect(claims).to_contain_text("This has since left http://site3.test/")
