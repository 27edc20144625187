"""From a figure of any period to the rows behind it. All these tests read one dashboard."""

import re
import shutil
from datetime import timedelta
from pathlib import Path

import pytest

import citewatch
from citewatch.demo.articles import article
from citewatch.schemas.dashboard_links import dashboard_fragment
from citewatch.schemas.replies import Purpose
from citewatch.schemas.summaries import Rate
from citewatch.schemas.verdicts import Kind
from citewatch.schemas.wording import percent
from citewatch.tasks.analysis.summary import totals_of
from citewatch.tasks.ingest.freeze import freeze
from citewatch.warehouse.store import Store
from tests.support.browser import expect
from tests.support.published import (
    ALTERED,
    FIRST_NIGHT,
    INVENTED,
    NEXT_DAY,
    TRUE,
    add_night,
    add_two_nights,
    evening,
    id_of,
    judge,
)
from tests.support.stores import DAY, close_sample, files_with, log_row, query

pytestmark = pytest.mark.slow

THIRD_DAY, LAST_DAY = DAY + timedelta(days=9), DAY + timedelta(days=10)
ACCENTED = "L’été dernier, the café’s owner said that Zebras juggle beneath the enormous frozen waterfalls."
SECRET = "s3cr3tT0kenValue"
THIRD_NIGHT = [log_row(f"http://many{n}.test/", TRUE, THIRD_DAY, source="web") for n in range(30)]
ONCE_ALIVE = [log_row(THIRD_NIGHT[29].url, quote, LAST_DAY, ref=ref) for quote, ref in [(TRUE, "one"), (None, "two")]]
LAST_NIGHT = [
    *(log_row(f"http://many{n % 9}.test/{n}", TRUE, LAST_DAY, source="web") for n in range(24)),
    *(log_row(f"http://bad.test/{n}", INVENTED, LAST_DAY, source="R&D app", model="large") for n in range(6)),
    *(log_row("http://many1.test/cafe", ACCENTED, LAST_DAY, ref=f"ref-{n:02}", line=n) for n in range(25)),
    *(log_row(f"http://bad.test/s{n}", INVENTED, LAST_DAY, kind=Kind.SNIPPET, model="large") for n in range(3)),
    log_row(f"http://signed.test/a?token={SECRET}", ALTERED, LAST_DAY - timedelta(days=1)),
    log_row("http://blocked.test/", TRUE, LAST_DAY, source="web"),
    log_row(f"http://gone.test/never?sig={SECRET}", None, LAST_DAY, source="web"),
]
SETTINGS = {"dashboard": {"evidence_samples": 3}}


@pytest.fixture(scope="module")
def four_nights(tmp_path_factory):
    store = add_two_nights(Store(tmp_path_factory.mktemp("four-nights")))
    third = add_night(store, THIRD_NIGHT)
    last = freeze(store, LAST_NIGHT + ONCE_ALIVE, LAST_DAY).sample
    judge(store, last, LAST_NIGHT, evening(LAST_DAY))
    for row in ONCE_ALIVE:
        judge(store, last, [row], evening(LAST_DAY), page=None)
    close_sample(store, last)
    judge(store, third, THIRD_NIGHT[:23], evening(LAST_DAY), article(TRUE.replace("4.2", "9.9")), Purpose.RECHECK)
    judge(store, third, THIRD_NIGHT[28:29], evening(LAST_DAY), None, Purpose.RECHECK)
    return store


@pytest.fixture(scope="module")
def index(four_nights):
    return Path(citewatch.report(store=four_nights.folder.location, **SETTINGS))


def listed(page, count):
    expect(page.locator("#failure-count")).to_have_text(f"{count} listed")


def in_words(rate, noun):
    return f"{rate.count} of {rate.of} {noun}; 95% interval {percent(rate.low)} to {percent(rate.high)}"


def test_any_periods_figures_are_those_of_the_rate_macro(visit, index, four_nights):
    page = visit(index)
    for choose, samples in [
        (lambda: page.get_by_text("Last 30 days").click(), [1, 2, 3, 4]),
        (lambda: page.get_by_text("Last 7 days").click(), [3, 4]),
        (lambda: page.select_option("select[name=night]", str(NEXT_DAY)), [2]),
        (lambda: (page.fill("[name=to]", str(THIRD_DAY)), page.press("[name=to]", "Enter")), [2, 3]),
        (lambda: page.get_by_text("Latest night", exact=True).click(), [4]),
    ]:
        choose()
        totals = totals_of(four_nights, samples, ())
        rate = totals.not_on_page_rate
        expect(page.locator("#headline")).to_contain_text(f"{totals.citations} citations")
        expect(page.locator("#not-on-page-rate")).to_contain_text(in_words(rate, "quotes"))
        expect(page.locator("#unreadable-share")).to_contain_text(in_words(totals.headline.unreadable, "quotes"))
        expect(page.locator("#dead-link-rate")).to_contain_text(in_words(totals.dead_link_rate, "URLs"))


def test_the_pages_intervals_are_the_macros_at_the_edges_too(visit, index, four_nights):
    page = visit(index)
    for sites in (
        [(0, 5)],
        [(3, 9)],
        [(4, 4), (2, 2)],
        [(0, 4), (0, 7)],
        [(1, 10), (1, 10)],
        [(90, 99), (0, 500), (2, 7)],
    ):
        sql = "SELECT rate(site[1], site[2]) FROM (SELECT unnest(?) AS site)"
        rate = Rate(**query(four_nights, sql, [list(site) for site in sites])[0][0])
        rows = [{"site": at, "hit": hit, "n": k if hit else n - k} for at, (k, n) in enumerate(sites) for hit in (0, 1)]
        ours = page.evaluate("rows => citewatch.counts.rate(rows, row => row.hit)", rows)
        assert (ours["low"], ours["high"]) == pytest.approx((rate.low, rate.high), abs=1e-12)


_FOLLOW_EVERY_ROW = """async (state) => {
    await citewatch.address.go(state);
    for (const details of document.querySelectorAll("details")) details.open = true;
    const rows = [...document.querySelectorAll("tr.leads")].map(row => [row.querySelector("a").hash, row.innerText]);
    const followed = [];
    for (const [hash, text] of rows) {
        await citewatch.address.go(Object.fromEntries(new URLSearchParams(hash.slice(1))), { replace: true });
        followed.push([hash, text, document.getElementById("failure-count").textContent]);
    }
    return followed;
}"""


def test_every_row_leads_to_as_many_failures_as_it_counts(visit, index):
    page = visit(index)
    period = {"from": str(NEXT_DAY), "to": str(LAST_DAY)}
    states = [{}, period, {"kind": "snippet"}, {"list": "dead_link"}, period | {"list": "unreadable"}]
    followed = [row for state in states for row in page.evaluate(_FOLLOW_EVERY_ROW, state)]
    assert len(followed) > 100
    for link, text, count in followed:
        assert count == re.search(r"(?:\t|→ )(\d+)(?: of |\t|$)", text)[1] + " listed", (link, text)


def test_two_clicks_lead_to_the_responses_and_back_undoes_each(visit, index):
    page = visit(index)
    listed(page, 8)
    page.locator("#breakdowns tr", has_text="R&D app").locator("td").first.click()
    listed(page, 6)
    expect(page.locator("#failures")).to_be_in_viewport()
    page.locator(".failure").first.click()
    expect(page.locator("#evidence")).to_contain_text("log.jsonl:1")
    expect(visit(page.url).locator("#evidence")).to_contain_text(INVENTED)
    page.go_back()
    expect(page.locator("#evidence")).to_be_hidden()
    page.get_by_role("link", name="Method").click()
    listed(page, 6)
    page.locator("#search").press_sequentially("test/3")
    listed(page, 1)
    page.go_back()
    listed(page, 6)
    page.go_back()
    listed(page, 8)


def test_an_alerts_link_opens_at_its_failures(visit, index):
    page = visit(index, dashboard_fragment(LAST_DAY, failures="not_on_page", labels={"source": "R&D app"}))
    listed(page, 6)
    expect(page.locator(".failure").first).to_be_in_viewport()
    page.goto(index.as_uri() + dashboard_fragment(LAST_DAY, failures="not_on_page", kind="snippet", site="bad.test"))
    listed(page, 3)


def test_the_chart_ends_at_the_headline_shows_thin_nights_apart_and_opens_a_night(visit, index):
    page = visit(index)
    listed(page, 8)
    chart = page.locator(".chart").first
    thin, full = chart.evaluate("chart => chart.data.slice(2)")
    assert (thin["x"], thin["marker"]["symbol"]) == ([str(DAY), str(NEXT_DAY)], "circle-open")
    assert full["y"] == [0, 8 / 32]
    page.get_by_text("Show by day of citation").first.click()
    expect(page.get_by_text("Show all nights").first).to_be_visible()
    assert chart.evaluate("chart => chart.data[2].y") == [1]
    page.go_back()
    expect(chart.locator(".point")).to_have_count(4)
    point = chart.locator(".point").nth(1).bounding_box()
    page.mouse.click(point["x"] + point["width"] / 2, point["y"] + point["height"] / 2, delay=50)
    expect(page.locator("#lead")).to_contain_text("5 of the 10 quotes")
    assert page.url.endswith(f"#night={NEXT_DAY}")


def test_a_dead_link_has_its_last_good_fetch_its_text_and_its_responses(visit, index):
    page = visit(index)
    page.locator("#dead-link-rate a").click()
    listed(page, 2)
    page.locator(".failure", has_text="many29.test").click()
    for words in (f"Last good fetch{THIRD_DAY} 23:00", "Rotted", "Shown 2 times", "one", "two", "only the page has"):
        expect(page.locator("#evidence")).to_contain_text(words)
    page.keyboard.press("Escape")
    page.locator(".failure", has_text="gone.test/never?sig=***").click()
    expect(page.locator("#evidence")).to_contain_text("we have never read this page")
    page.keyboard.press("Escape")
    page.locator("#link-rot a").click()
    page.locator(".failure", has_text="many28.test").click()
    expect(page.locator("#evidence .archived")).to_contain_text(TRUE)


def test_all_removed_quotes_are_listed_with_before_and_after(visit, index):
    page = visit(index)
    page.locator("#removed a").click()
    listed(page, 23)
    page.locator(".failure").first.click()
    expect(page.locator("#evidence blockquote")).to_contain_text(["4.2 million", "9.9 million"])


def test_search_ignores_apostrophes_and_accents_and_finds_every_response(visit, index):
    page = visit(index)
    for words in ("l'ete cafe's", "CAFÉ‘S", "ref-24"):
        page.fill("#search", "")
        listed(page, 8)
        page.fill("#search", words)
        listed(page, 1)


def test_evidence_that_is_no_longer_published_says_what_it_was_and_the_command_brings_it(
    visit, index, four_nights, tmp_path
):
    command = f"citewatch report --from {DAY} --to {DAY} --store {four_nights.folder.location}"
    link = f"#night={DAY}&list=not_on_page&evidence={DAY}/{id_of(FIRST_NIGHT[4])}/missing/site0.test"
    page = visit(index, link)
    for words in ("Not on the page: missing", "site0.test", "1 August 2026", command):
        expect(page.locator("#evidence")).to_contain_text(words)
    expect(page.locator("#omitted")).to_contain_text(command)
    expect(page.locator("#lead")).to_contain_text("1 of the 5 quotes")

    settings = {"store": four_nights.folder.location, "dashboard": {"evidence_samples": 1, "history_days": 1}}
    asked = citewatch.report(out=tmp_path, first_day=DAY, last_day=DAY, **settings)
    listed(visit(asked), 1)
    expect(visit(asked, link).locator("#evidence")).to_contain_text(INVENTED)
    expect(visit(asked, f"#from={DAY}&to={LAST_DAY}").locator("#headline")).to_contain_text("Left out: 2 nights")


def test_a_link_by_sample_and_citation_opens_the_evidence(visit, index):
    expect(visit(index, f"#evidence/4/{id_of(LAST_NIGHT[24])}").locator("#evidence")).to_contain_text(INVENTED)


@pytest.mark.parametrize(("lost", "told_in"), [("failures-*-list-0.js", "#omitted"), ("counts-*.js", "#headline")])
def test_what_fails_to_load_says_so_and_leaves_no_old_rows(visit, index, tmp_path, lost, told_in):
    copy = shutil.copytree(index.parent, tmp_path / "copy")
    page = visit(copy / "index.html", f"#night={NEXT_DAY}", errors_expected=True)
    listed(page, 5)
    for path in copy.rglob(lost):
        path.unlink()
    page.get_by_text("Latest night", exact=True).click()
    expect(page.locator(told_in)).to_contain_text("could not be loaded")
    expect(page.locator(".failure")).to_have_count(0)
    expect(page.locator("#download")).to_be_disabled()


def test_a_fragment_is_only_text(visit, index):
    markup = "<img src=x onerror=window.ran=1>"
    page = visit(index, f"#night=nonsense&list=__proto__&site={markup}&label.{markup}=1&evidence={markup}/{markup}")
    expect(page.locator("#evidence")).to_contain_text(markup)
    listed(page, 0)


def test_no_file_holds_a_urls_secret(index):
    assert files_with("token=***", index.parent)
    assert files_with(SECRET, index.parent) == []


def test_it_is_usable_on_a_phone_and_by_keyboard(visit, index):
    page = visit(index, viewport={"width": 390, "height": 800})
    listed(page, 8)

    def tab_to(text):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent").startswith(text):
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab does not reach {text}")

    tab_to("Last 7 days")
    expect(page.locator("#headline")).to_contain_text("in 2 nights")
    tab_to("altered")
    listed(page, 1)
    tab_to(ALTERED)
    expect(page.locator("#evidence .archived").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#evidence").evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")
    page.keyboard.press("Escape")
    expect(page.locator(".failure")).to_be_focused()
