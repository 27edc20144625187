from dataclasses import replace
from datetime import timedelta

import pytest

from citewatch import rejudge
from citewatch.demo.articles import article
from citewatch.schemas.alerts import Standing
from citewatch.schemas.judgements import Review
from citewatch.schemas.replies import Purpose
from citewatch.tasks.alerts.night import alert_failure, send_alerts
from citewatch.tasks.analysis.audit import record
from citewatch.tasks.analysis.headline import summarise_night
from citewatch.tasks.analysis.summary import summarise
from citewatch.tasks.followups.twins.search import find_twins
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.publish.dashboard import post_alerts, publish_dashboard
from citewatch.tasks.publish.dashboard.words import lead_sentence
from citewatch.warehouse.prune import erase
from tests.support.monitoring import result_of
from tests.support.published import (
    FIRST_NIGHT,
    INVENTED,
    NEXT_DAY,
    SECOND_NIGHT,
    TRUE,
    add_night,
    evening,
    id_of,
    judge,
    texts,
)
from tests.support.stores import DAY, close_sample, files_with, log_row, settings_for

pytestmark = pytest.mark.slow

LATER = NEXT_DAY + timedelta(days=7)


@pytest.fixture(scope="module")
def index(two_nights_to_read, tmp_path_factory):
    return publish_dashboard(two_nights_to_read, settings_for(two_nights_to_read), str(tmp_path_factory.mktemp("out")))


@pytest.mark.parametrize(
    ("selector", "words"),
    [
        ("#lead", "5 of the 10 quotes that we could check were not on their pages: 50.00%"),
        ("#not-on-page-rate", "50.00% not on the page 5 of 10 quotes"),
        ("#unreadable-share", "16.67% could not be read 2 of 12 quotes"),
        ("#dead-link-rate", "0.00% dead 0 of 11 URLs"),
        ("#by-age", "0 to 7 days 9 of 15"),
    ],
)
def test_the_headline_is_in_the_html_itself(index, selector, words):
    assert words in texts(index, selector)[0]


def test_the_page_names_its_sample(index, two_nights_to_read):
    summary = summarise(two_nights_to_read, 2, ())
    assert texts(index, "#sample-sha256") == [summary.sample_sha256]


@pytest.mark.parametrize(
    ("standing", "threshold", "ending"),
    [
        (Standing.UNDER, 0.6, "within the 60% threshold."),
        (Standing.OVER_UNPROVEN, 0.455, "over the 45.5% threshold but without enough evidence for an alert."),
        (Standing.INCONCLUSIVE, 0.6, "but that is too few to hold against the 60% threshold."),
        (Standing.OVER, 0.1, "50.00%, over the 10% threshold."),
        (Standing.OVER, 0.6, "and recent nights together are over the 60% threshold."),
    ],
)
def test_the_sentence_tells_the_standing(two_nights_to_read, standing, threshold, ending):
    night = summarise_night(two_nights_to_read, settings_for(two_nights_to_read), 2)
    assert lead_sentence(replace(night, standing=standing), threshold).endswith(ending)


@pytest.mark.parametrize(
    ("url", "quote", "words"),
    [
        ("http://blocked.test/", TRUE, "no page could be read"),
        ("http://site.test/", None, "1 link and no quotes"),
        ("http://site.test/", "Too short.", "too short to judge"),
    ],
)
def test_a_night_with_no_rate_says_no_data_and_never_zero(store, url, quote, words):
    add_night(store, [log_row(url, quote)])
    index = publish_dashboard(store, settings_for(store))
    assert words in texts(index, "#lead")[0]
    assert texts(index, "#not-on-page-rate") == ["no data"]


def test_an_empty_store_gets_a_page_with_no_figures(store):
    assert "no figures" in texts(publish_dashboard(store, settings_for(store)), "#lead")[0]


def test_an_open_sample_is_named_and_not_shown(store):
    add_night(store, FIRST_NIGHT)
    add_night(store, SECOND_NIGHT, close=False)
    index = publish_dashboard(store, settings_for(store))
    assert "1 of the 5 quotes" in texts(index, "#lead")[0]
    assert "2 August 2026 is not shown" in texts(index, "#unpublished")[0]
    assert files_with("bad.test", store.folder.path("dashboard")) == []


def test_an_empty_night_shows_its_alert_over_the_last_figures(two_nights):
    settings = settings_for(two_nights, threshold=0.9)
    index = publish_dashboard(two_nights, settings)
    (alert,) = send_alerts(two_nights, settings, LATER, result_of(two_nights, settings, 2, is_new=False))
    post_alerts(two_nights, settings)
    assert alert.title in texts(index, "#alerts")[0]
    posted = two_nights.folder.read("dashboard/index.html")
    publish_dashboard(two_nights, settings)
    assert two_nights.folder.read("dashboard/index.html") == posted


def test_a_failed_run_is_shown_over_the_last_figures(two_nights):
    index = publish_dashboard(two_nights, settings_for(two_nights))
    alert_failure(settings_for(two_nights), LATER, "The disk is full.")
    post_alerts(two_nights, settings_for(two_nights))
    assert "The nightly run failed" in texts(index, "#alerts")[0]
    assert "5 of 10 quotes" in texts(index, "#not-on-page-rate")[0]


def test_dead_links_over_their_limit_take_the_tick_away(store):
    good = [log_row(f"http://site{n}.test/", TRUE) for n in range(20)]
    dead = [log_row(f"http://gone{n}.test/", None) for n in range(30)]
    add_night(store, good + dead)
    index = publish_dashboard(store, settings_for(store))
    assert texts(index, "#standing") == ["▲ Over a limit"]
    assert "Dead links are over their limit: 60.00% (30 of 50" in texts(index, "#headline")[0]


def test_reviews_stand_beside_the_headline(two_nights):
    found, altered, invented = (id_of(SECOND_NIGHT[n]) for n in (0, 5, 7))
    record(two_nights, [Review(found, True), Review(altered, True), Review(invented, True)])
    record(two_nights, [Review(invented, False, "It is in an image.")])
    index = publish_dashboard(two_nights, settings_for(two_nights))
    assert texts(index, "#audit") == ["not on page: 1 wrong of 2 reviewed on page: 0 wrong of 1 reviewed"]
    assert "50.00%" in texts(index, "#not-on-page-rate")[0]


def test_a_removed_quote_is_shown_until_its_url_is_erased(two_nights):
    removed = FIRST_NIGHT[3]
    judge(two_nights, 1, [removed], evening(LATER), article(TRUE.replace("4.2", "9.9")), Purpose.RECHECK)
    index = publish_dashboard(two_nights, settings_for(two_nights))
    assert "List the 1 quote that was removed" in texts(index, "#removed")[0]
    assert "then lost 1 of 1" in texts(index, "#paired")[0]
    assert files_with("9.9 million", two_nights.folder.path("dashboard"))
    publish_dashboard(two_nights, settings_for(two_nights), public=True)
    assert files_with("9.9 million", two_nights.folder.path("public-dashboard")) == []

    erase(two_nights, url=removed.url, dry_run=False)
    publish_dashboard(two_nights, settings_for(two_nights))
    assert files_with(removed.url, two_nights.folder.path("dashboard")) == []


def test_archives_are_shown_apart(two_nights):
    judge(two_nights, 2, [SECOND_NIGHT[11]], evening(DAY), purpose=Purpose.BACKFILL)
    old = [log_row("http://old.test/", INVENTED, DAY - timedelta(days=300))]
    sample = freeze(two_nights, old, LATER, archive_only=True).sample
    judge(two_nights, sample, old, old[0].cited_at, purpose=Purpose.BACKFILL)
    index = publish_dashboard(two_nights, settings_for(two_nights))
    assert "0.00% (0 of 1" in texts(index, "#archived-unreadable")[0]
    assert "100.00% (1 of 1" in texts(index, ".archive-only")[0]
    assert "5 of 10 quotes" in texts(index, "#not-on-page-rate")[0]
    assert texts(index, "#unpublished") == []


def test_a_twin_still_counts_as_a_failure(store):
    rows = [log_row("http://cited.test/", INVENTED), log_row("http://copy.test/", TRUE)]
    sample = freeze(store, rows, DAY).sample
    judge(store, sample, rows[:1], evening(DAY))
    judge(store, sample, rows[1:], evening(DAY), article(TRUE, INVENTED))
    close_sample(store, sample)
    publish_dashboard(store, settings_for(store))
    find_twins(store, settings_for(store), sample)
    index = publish_dashboard(store, settings_for(store))
    assert "1 of the 2 quotes" in texts(index, "#lead")[0]
    assert files_with('"found_at":"http://copy.test/"', store.folder.path("dashboard"))


def test_a_rejudge_that_restates_rates_says_so(index, two_nights):
    assert texts(index, "#restated") == []
    restated = rejudge(config=settings_for(two_nights, read={"min_page_chars": 100_000})).dashboard
    assert "The rates of 2 samples were restated" in texts(restated, "#restated")[0]
