import shutil
from pathlib import Path

from citewatch.schemas.replies import Reply
from citewatch.tasks.analysis.summary import summarise, totals_of
from citewatch.tasks.ingest.freeze import freeze
from citewatch.warehouse.store import Store
from tests.support.monitoring import cited, judged, published
from tests.support.pasts import QUOTE, WITH_QUOTE, job, noon, past_night, reply
from tests.support.stores import DAY, close_sample, log_row, query, record, settings_for

WEB = "https://a.example/page"
HEALTH = {
    "dead": [
        *((WEB, why) for why in ("http_404", "http_410", "soft_404", "parked_domain", "no_such_host")),
        *((url, "bad_url") for url in ("http://[", "HTTPS://", "http:/a.example", "https//a.example")),
        ("https://a.internal.example/b.local", "no_such_host"),
    ],
    "alive": [(WEB, why) for why in (None, "paywall", "consent_wall", "too_little_text", "unsupported_type")],
    "neither": [
        *((WEB, why) for why in ("http_403", "http_429", "http_503", "bot_wall", "timeout", "robots_disallowed")),
        *((url, "bad_url") for url in ("s3://bucket/a", "mailto:a@b.example", "docs/a.md", "httpd/conf.md")),
        *((url, "no_such_host") for url in ("http://wiki/a", "https://wiki.acme.internal:8443")),
        ("http://127.0.0.1/", "private_address"),
        ("file:///docs/a.md", None),
    ],
}


def test_each_outcome_is_dead_alive_or_neither(store):
    with store.views() as views:
        for health, cases in HEALTH.items():
            for case in cases:
                assert views.ask("SELECT link_health(?, ?::TEXT)", case).fetchone() == (health,), case


def test_url_counts_once_a_night_by_its_first_fetch_that_tells(store):
    urls = [f"https://a.example/{name}" for name in "abc"]
    past_night(store, dict(zip(urls, (404, 503, WITH_QUOTE), strict=True)), quotes=(QUOTE, None))
    past_night(store, dict(zip(urls, (403, 410, 403), strict=True)), quotes=(f"{QUOTE} Again.",))
    past_night(store, {urls[0]: WITH_QUOTE}, days=1)
    assert query(store, "SELECT day(night), url[-1], health, outcome FROM links ORDER BY ALL") == [
        (1, "a", "dead", "http_404"),
        (1, "b", "dead", "http_410"),
        (1, "c", "alive", None),
        (2, "a", "alive", None),
    ]
    rate = totals_of(store, [1, 2], ()).dead_link_rate
    assert (rate.count, rate.of) == (2, 3)


def test_redirect_to_another_scheme_is_not_dead(store):
    freeze(store, [log_row(WEB, QUOTE)], DAY)
    detail = "redirected to app://open: only http and https are fetched, not app"
    record(store, settings_for(store), [job(Reply(WEB, noon(0), failure="bad_url", detail=detail))])
    assert query(store, "SELECT health FROM links") == [("neither",)]


def test_rate_is_broken_down_by_outcome_site_and_label(store):
    gone = cited("gone.example", {"model": "new"}, http_404=3, soft_404=1, http_403=2)
    summary = summarise(store, published(store, gone + cited(labels={"model": "old"}, verbatim=5, paywall=1)), ())
    rate, links = summary.dead_link_rate, summary.links
    assert (rate.count, rate.of) == (4, 10)
    assert rate.low < 0.4 < rate.high
    assert (links.dead, links.neither) == ({"http_404": 3, "soft_404": 1}, {"http_403": 2})
    assert list(links.by_site) == ["gone.example"]
    assert {name: each.share for name, each in links.by_label["model"].items()} == {"new": 1, "old": 0}


def test_link_counts_only_once_it_has_passed_the_gate(store):
    past_night(store, {WEB: 503})
    record(store, settings_for(store), [job(reply(WEB, 404, days=1))])
    judged(store, cited(http_404=2))
    assert query(store.published(), "SELECT health FROM links") == [("neither",)]
    close_sample(store, 1)
    assert query(store.published(), "SELECT health FROM links") == [("dead",)]


def test_store_of_the_first_release_has_its_dead_links(tmp_path):
    store = Store(shutil.copytree(Path(__file__).parent.parent / "fixtures/store-format-1", tmp_path / "store"))
    rates = [summarise(store.published(), sample, ()).dead_link_rate for sample in (1, 2)]
    assert [(rate.count, rate.of) for rate in rates] == [(0, 4), (1, 2)]
