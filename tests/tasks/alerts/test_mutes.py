import json
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

import citewatch
from citewatch.tasks.alerts.delivery import deliver_owed
from tests.support.monitoring import alerted, cited
from tests.support.stores import night, settings_for

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("reader_here")]  # each test builds several nights

KEY = "threshold:quote"
GOOD, BAD = cited(verbatim=60), cited(labels={"model": "m"}, verbatim=30, missing=30)


@pytest.fixture
def settings(store, web):
    return settings_for(store, webhook=web.serve("/hook", "ok"))


def received(web):
    return [f"{each['state']} {each['key']}" for each in (json.loads(visit.body) for visit in web.visits_to("/hook"))]


@pytest.mark.parametrize(
    ("steps", "messages"),
    [
        ("mute bad", []),
        ("mute bad end", ["raised"]),
        ("mute bad expire", ["raised"]),
        ("bad mute expire", ["raised", "raised"]),
        ("mute end bad", ["raised"]),
        ("mute bad good good end", []),
        ("bad mute good good", ["raised"]),
        ("bad mute good good end", ["raised", "recovered"]),
    ],
)
def test_what_is_sent_around_a_mute(store, web, settings, steps, messages):
    actions = {"mute": {"length": "7d"}, "end": {"end": True}, "expire": {"length": "0.001s"}}
    for step in steps.split():
        if step in actions:
            citewatch.mute(KEY, config=settings, **actions[step])
        else:
            assert alerted(store, settings, BAD if step == "bad" else GOOD).exit_status == (step == "bad")
    deliver_owed(store, settings)
    deliver_owed(store, settings)
    assert received(web) == [f"{state} {KEY}" for state in messages]


def test_a_recovery_is_sent_after_a_mute_that_outlasts_the_retries(store, web, settings, monkeypatch):
    days = settings.alerts.retry_days + 10
    alerted(store, settings, BAD)
    citewatch.mute(KEY, length=f"{days}d", config=settings)
    for _ in range(2):
        alerted(store, settings, GOOD)
    later = SimpleNamespace(now=lambda zone: datetime.now(zone) + timedelta(days + 1))
    monkeypatch.setattr("citewatch.tasks.alerts.mutes.datetime", later)
    deliver_owed(store, settings)
    assert received(web) == [f"raised {KEY}", f"recovered {KEY}"]


def test_a_muted_site_does_not_silence_another_that_shares_its_message(store, web, settings):
    citewatch.mute("site:quote:a.example", length="1d", config=settings)
    sites = cited("a.example", missing=10) + cited("b.example", missing=10)
    (alert,) = alerted(store, settings, cited(verbatim=200) + sites).alerts
    assert (alert.key, bool(alert.muted_until)) == ("site:quote:a.example", True)
    assert received(web) == ["raised site:quote:b.example"]


def test_mutes_are_listed_and_on_the_dashboard_until_they_end(store, settings):
    night(store, settings, [])
    page = Path(store.folder.root, "dashboard/index.html")
    citewatch.mute("no_citations", length="1d", config=settings)
    citewatch.mute("site:quote:<b>", length="1d", config=settings)
    assert [each.key for each in citewatch.mute(config=settings)] == ["no_citations", "site:quote:<b>"]
    assert (page.read_text().count("muted until"), "site:quote:&lt;b&gt;" in page.read_text()) == (2, True)
    assert len(citewatch.mute("no_citations", end=True, config=settings)) == page.read_text().count("muted until") == 1


@pytest.mark.parametrize(
    ("key", "given", "message"),
    [
        ("treshold:quote", {"length": "7d"}, "Did you mean threshold:quote"),
        ("threshold", {"length": "7d"}, "Did you mean threshold:quote"),
        (KEY, {"length": "7"}, "such as 30m"),
        (KEY, {}, "either --for or --end"),
        (None, {"end": True}, "Give a KEY"),
    ],
)
def test_a_mute_that_would_silence_nothing_is_refused(store, settings, key, given, message):
    with pytest.raises(citewatch.BadInputError, match=message):
        citewatch.mute(key, config=settings, **given)
    assert store.snapshot().number == 0
