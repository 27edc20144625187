import csv
import mimetypes
from pathlib import Path

import pytest

import citewatch
from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.tasks.publish.dashboard import post_notice, publish_dashboard
from tests.support.browser import expect
from tests.support.published import ALTERED, ARABIC, FIRST_NIGHT, FORMULA, MARKUP, NEXT_DAY, SCRIPT_URL, TRUE, add_night
from tests.support.stores import log_row, settings_for

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def index(two_nights_to_read, tmp_path_factory):
    out = str(tmp_path_factory.mktemp("out"))
    return Path(publish_dashboard(two_nights_to_read, settings_for(two_nights_to_read), out))


def open_evidence(page, words):
    page.fill("#search", words)
    expect(page.locator(".failure")).to_have_count(1)
    page.click(".failure")
    expect(page.locator("#evidence .facts")).to_be_visible()
    return page.locator("#evidence")


def test_the_latest_nights_figures(visit, index):
    page = visit(index)
    for selector, words in [
        ("#not-on-page-rate", "50.00% not on the page 5 of 10 quotes"),
        ("#open-range", "between 41.7% and 58.3%"),
        ("#without-artefacts", "50.00% (5 of 10"),
        ("#blocking-sites", "blocked.test HTTP 403 1 of 1"),
        ("#attribution", "Too short to judge 1"),
        ("#unread-links", "1 link with no quote could not be read"),
        ("#movement", "Up 30.00 points from 20.00% (1 of 5"),
        ("#movement", "bad.test 0.0 → 4 +40.00"),
        ("#movement", "site0.test 2.0 → 0 −20.00"),
        ("#movement", "large 0.0 → 4 +40.00"),
        ("#breakdowns", "large 4 of 4"),
        ("#breakdowns", "small 1 of 6"),
        ("#breakdowns", "<b>bold</b> 1 of 1"),
        ("#breakdowns", "never opened 1 of 1"),
        ("#breakdowns", "finder 1 of 1"),
        ("#breakdowns", "private-customer 5 of 10"),
        ("#breakdowns", "en 5 of 10"),
        ("#breakdowns", "bad.test 4 of 4"),
        ("#link-health", "HTTP 403"),
    ]:
        expect(page.locator(selector)).to_contain_text(words, use_inner_text=True)


def test_the_sites_behind_a_change_add_up_to_it(visit, store):
    add_night(store, [log_row("http://good.test/", TRUE)])
    add_night(store, [log_row(f"http://bad{n}.test/", ALTERED, NEXT_DAY) for n in range(8)])
    movement = visit(publish_dashboard(store, settings_for(store))).locator("#movement")
    expect(movement).to_contain_text("Up 100.00 points")
    expect(movement.get_by_text("+12.50")).to_have_count(5)
    expect(movement).to_contain_text("All other sites+37.50")
    expect(movement).not_to_contain_text("All other outcomes")


def test_the_charts_have_each_night_and_the_threshold(visit, index):
    page = visit(index)
    expect(page.locator(".failure")).to_have_count(5)
    charts = page.locator(".chart").evaluate_all("charts => charts.map(chart => chart.data[2])")
    assert charts[0]["x"] == ["2026-08-01", "2026-08-02"]
    assert [chart["y"] for chart in charts[:2]] == [[1 / 5, 5 / 10], [0, 2 / 12]]
    assert page.locator(".chart").first.evaluate("chart => chart.layout.shapes[0].y0") == 0.10
    expect(page.get_by_text("10% threshold", exact=True)).to_be_visible()


def test_filters(visit, index):
    page = visit(index)
    for choices, search, count in [
        ({}, "ZEBRAS violet", 1),
        ({}, "private-ref-6", 1),
        ({}, "no such words", 0),
        ({"site": "bad.test"}, "", 4),
        ({"site": "bad.test", "label.model": "large"}, "", 3),
        ({"label.model": "small"}, "", 1),
        ({"outcome": "altered"}, "lorries", 1),
        ({"label.provider": "finder"}, "", 1),
        ({"list": "unreadable"}, "", 2),
        ({"list": "broken_link"}, "", 1),
        ({"night": "2026-08-01"}, "", 1),
    ]:
        page.evaluate("location.hash = ''")
        expect(page.locator(".failure")).to_have_count(5)
        for name, value in choices.items():
            page.select_option(f"select[name='{name}']", value)
        page.fill("#search", search)
        expect(page.locator("#failure-count")).to_have_text(f"{count} listed")
        expect(page.locator(".failure")).to_have_count(count)


def test_evidence_opens_by_keyboard_and_by_its_link(visit, index):
    page = visit(index)
    page.fill("#search", "lorries")
    expect(page.locator(".failure")).to_have_count(1)
    page.focus(".failure")
    page.keyboard.press("Enter")
    evidence = page.locator("#evidence")
    expect(evidence.locator("blockquote del")).to_have_text("4.2")
    expect(evidence.locator("blockquote ins")).to_have_text("42")
    expect(evidence.locator("h3", has_text="Reader view")).to_be_visible()
    expect(evidence.locator(".archived mark")).to_contain_text(["4.2 million lorries"] * 2)
    for words in ("Shown 2 times", "private-ref-5", "private-ref-6", "Never there", "first check"):
        expect(evidence).to_contain_text(words)
    assert evidence.locator("a").first.get_attribute("href") == "http://bad.test/private-path/altered"
    expect(visit(page.url).locator("#evidence blockquote ins")).to_have_text("42")
    page.keyboard.press("Escape")
    expect(page.locator(".failure")).to_be_focused()


def test_text_from_logs_and_pages_stays_text(visit, index):
    page = visit(index)
    evidence = open_evidence(page, "markup")
    expect(evidence.locator("blockquote").first).to_have_text(MARKUP)
    expect(evidence.locator(".archived")).to_contain_text(["<script>window.ran = 1</script>"] * 2)
    assert page.locator("main img, main script").count() == 0
    page.click("#close")
    page.click("button[name=clear]")
    page.select_option("select[name=list]", "unreadable")
    expect(open_evidence(page, "javascript")).to_contain_text(SCRIPT_URL)
    assert evidence.locator("a").count() == 0


def test_the_download_has_the_filtered_rows_and_no_formula(visit, index):
    page = visit(index)
    page.select_option("select[name=site]", "bad.test")
    with page.expect_download() as download:
        page.click("#download")
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        quotes = [row["quote"] for row in csv.DictReader(file)]
    assert download.value.suggested_filename == "citewatch-not_on_page-quotes-2026-08-02-site-bad.test.csv"
    assert len(quotes) == 4
    assert {MARKUP, f"'{FORMULA}"} <= set(quotes)


def test_it_fits_a_phone_and_turns_quotes_right_to_left(visit, index):
    page = visit(index, viewport={"width": 340, "height": 700})
    quote = open_evidence(page, "arabic").locator("blockquote").first
    expect(quote).to_have_text(ARABIC)
    expect(quote).to_have_css("direction", "rtl")
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    assert page.locator("#evidence").evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")


def test_the_theme_follows_the_system_until_it_is_switched(visit, index):
    page = visit(index, color_scheme="dark")
    expect(page.locator(".failure")).to_have_count(5)
    colours = "[getComputedStyle(document.body).color, document.querySelector('.chart').data.at(-1).line.color]"
    dark = page.evaluate(colours)
    page.click("#theme")
    light = page.evaluate(colours)
    by_itself = visit(index, color_scheme="light")
    expect(by_itself.locator(".failure")).to_have_count(5)
    assert light == by_itself.evaluate(colours)
    assert all(one != other for one, other in zip(dark, light, strict=True))


def test_it_works_from_a_web_server(visit, index, web):
    for path in index.parent.rglob("*.*"):
        kind = {"Content-Type": mimetypes.guess_type(path)[0]}
        web.serve(f"/board/{path.relative_to(index.parent)}", Resource(path.read_bytes(), headers=kind))
    expect(open_evidence(visit(web.url("/board/index.html")), "arabic")).to_contain_text(ARABIC)


def test_caps_are_told_and_a_long_list_has_pages(visit, store):
    add_night(store, [log_row(f"http://bad.test/{n % 13}", ALTERED, ref=str(n)) for n in range(26)])
    caps = {"max_failures": 12, "max_responses": 1, "max_page_chars": 50, "max_table_rows": 1}
    page = visit(publish_dashboard(store, settings_for(store, dashboard=caps)))
    expect(page.locator("#omitted")).to_contain_text("1 more")
    page.click("#next")
    expect(page.locator(".failure")).to_have_count(2)
    page.locator(".failure").first.click()
    expect(page.locator("#evidence")).to_contain_text("dashboard.max_responses")
    expect(page.locator("#evidence")).to_contain_text("dashboard.max_page_chars")


def test_the_public_list_and_the_first_pages_have_no_errors(visit, store):
    expect(visit(post_notice(store, settings_for(store), "Stopped.")).locator("#notice")).to_be_visible()
    add_night(store, FIRST_NIGHT)
    page = visit(publish_dashboard(store, settings_for(store), public=True))
    expect(page.locator(".failure .words")).to_have_text("site0.test")
    expect(page.locator(".chart .errorbar")).to_have_count(3)


def test_a_page_that_was_published_anew_asks_for_a_reload(visit, two_nights):
    index = publish_dashboard(two_nights, settings_for(two_nights))
    page = visit(index, errors_expected=True)
    expect(page.locator(".failure")).to_have_count(5)
    publish_dashboard(two_nights, settings_for(two_nights, dashboard={"public": True}))
    page.locator(".failure").first.click()
    expect(page.locator("#evidence")).to_contain_text("reload the page")


@pytest.mark.parametrize(
    ("paragraphs", "quote"),
    [
        ([TRUE], TRUE),
        ([TRUE], ALTERED),
        (
            [TRUE, "Its well-known deck, built in 1931 & 1932, is to close."],
            f"{TRUE} Its well-known deck, built in 1931",
        ),
    ],
    ids=["verbatim", "closest", "across paragraphs"],
)
def test_a_passage_link_scrolls_the_live_page_to_the_passage(browser, web, paragraphs, quote):
    filler = [f"Paragraph {n} tells of the weather over the harbour, and of nothing else." for n in range(150)]
    url = web.serve("/story", article(*filler, *paragraphs, *filler))
    (judgement,) = citewatch.check(url=url, quote=quote, allow_private=True).judgements
    with browser.new_page() as page:
        page.goto(url)
        expect(page.get_by_text(TRUE)).not_to_be_in_viewport()
    with browser.new_page() as page:
        page.goto(judgement.passage_link)
        expect(page.get_by_text(TRUE)).to_be_in_viewport()


@pytest.mark.parametrize(
    ("now", "standing"),
    [("2026-08-02T09:00:00Z", "✓ Not over the threshold"), ("2026-08-05T09:00:00Z", "! Not up to date")],
)
def test_a_dashboard_that_is_opened_days_later_has_no_tick(store, visit, now, standing):
    add_night(store, [log_row(f"http://site{n}.test/", TRUE) for n in range(20)])
    page = visit(publish_dashboard(store, settings_for(store)))
    page.clock.set_fixed_time(now)
    page.reload()
    expect(page.locator("#standing")).to_have_text(standing)


def test_the_list_has_the_failures_of_all_the_samples_of_a_night(store, visit):
    for site in ("one", "two"):
        add_night(store, [log_row(f"http://{site}.test/", ALTERED)])
    expect(visit(publish_dashboard(store, settings_for(store))).locator("#failure-count")).to_have_text("2 listed")
