import json
from urllib.parse import parse_qs

import pytest

from citewatch.demo.web import Resource
from citewatch.schemas.alerts import Alert
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings import Settings
from citewatch.tasks.alerts.delivery import deliver_owed, send_unrecorded
from citewatch.tasks.alerts.targets import check_targets
from tests.support.monitoring import alerted, cited
from tests.support.stores import files_with, settings_for


def test_an_alert_is_posted_with_its_figures_until_it_is_accepted_and_then_no_more(store, web, tmp_path):
    settings = settings_for(store, webhook=web.serve("/s3cret", Resource(status=503)))
    alerted(
        store, settings, cited(verbatim=30) + cited("wiki.example", {"model": "a&b"}, missing=4) + cited(missing=26)
    )
    web.serve("/s3cret", Resource(status=204))
    deliver_owed(store, settings)
    deliver_owed(store, settings)
    refused, posted = (json.loads(visit.body) for visit in web.visits)
    assert refused == posted
    assert (posted["key"], posted["state"], posted["day"]) == ("threshold:quote", "raised", "2026-08-01")
    assert list(posted["rate"]) == ["count", "of", "share", "low", "high"]
    assert (posted["rate"]["count"], posted["rate"]["of"]) == (30, 60)
    assert posted["sites"][0] == {"name": "wiki.example", "count": 4, "of": 4}
    assert posted["labels"] == [{"name": "model=a&b", "count": 4, "of": 4}]
    assert (
        posted["link"]
        == f"{(tmp_path / 'store/dashboard/index.html').as_uri()}#night=2026-08-01&list=not_on_page&kind=quote"
    )
    assert files_with("s3cret", store.folder.root) == []


@pytest.mark.parametrize(
    ("citations", "filters"),
    [
        (cited("wiki.example", missing=10), {"list": "not_on_page", "kind": "quote", "site": "wiki.example"}),
        (cited(labels={"model": "a&b"}, missing=10), {"list": "not_on_page", "kind": "quote", "label.model": "a&b"}),
        (cited(http_403=200), {"list": "unreadable", "kind": "quote"}),
        (cited(http_404=100), {"list": "dead_link"}),
    ],
    ids=["site", "label", "unreadable", "dead links"],
)
def test_the_link_opens_the_failures_behind_the_alert(store, citations, filters):
    settings = settings_for(store, alerts={"dashboard_url": "https://watch.example/#old"})
    address, _, fragment = alerted(store, settings, cited(verbatim=150) + citations).alerts[0].link.partition("#")
    assert address == "https://watch.example/"
    assert {name: value for name, (value,) in parse_qs(fragment).items()} == {"night": "2026-08-01"} | filters


def test_the_token_that_opens_the_dashboard_reaches_the_targets_and_nothing_else(store, web):
    address = "https://watch.example/?sig=s3cret"
    settings = settings_for(store, webhook=web.serve("/hook", "ok"), alerts={"dashboard_url": address})
    result = alerted(store, settings, cited(verbatim=30, missing=30))
    (posted,) = (json.loads(visit.body) for visit in web.visits)
    assert posted["link"].startswith(f"{address}#night=")
    assert posted["link"] in posted["body"]
    assert ("s3cret" in repr(result.alerts), files_with("s3cret", store.folder.root)) == (False, [])


@pytest.mark.parametrize(
    ("reply", "cause"), [(Resource(status=302), "HTTP 302"), (Resource(delay_s=1), "no answer came")]
)
def test_a_redirect_or_silence_is_no_delivery(web, reply, cause):
    settings = Settings(webhook=web.serve("/hook", reply), alerts={"timeout_s": 0.5})
    assert cause in send_unrecorded(settings, Alert("key", "Title", "Body"))[0]


@pytest.mark.parametrize("url", ["s3cret", "json://127.0.0.1/s3cret", "http:///s3cret", "http://127.0.0.1:s3cret/"])
def test_a_bad_webhook_is_refused_without_showing_it(url):
    with pytest.raises(BadInputError, match="webhook 1") as refusal:
        check_targets(Settings(webhook=url))
    assert "s3cret" not in str(refusal.value)
