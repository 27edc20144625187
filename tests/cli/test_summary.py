import json

import pytest

import citewatch
from tests.support.monitoring import alerted, cited, judged
from tests.support.stores import settings_for


@pytest.fixture
def four_days(store):
    """Two good days, two bad ones, and a fifth that has not passed the quality gate."""
    good = cited(labels={"model": "old"}, verbatim=19, missing=1)
    bad = cited("wiki.example", {"model": "<b>new"}, missing=10) + cited(http_404=5, http_403=5)
    for citations in (good, good, good + bad, good + bad):
        alerted(store, settings_for(store), citations)
    judged(store, cited(missing=50))


def test_a_period_has_its_figures_their_change_and_what_is_behind_them(invoke, four_days):
    period = ("summary", "--store", "store", "--last", "2d", "--to", "2026-08-04", "--by", "model")
    summary = json.loads(invoke(*period, "--json")[1])
    counts = {name: (summary[name]["count"], summary[name]["of"]) for name in summary["changes"]}
    assert counts == {
        "not_on_page_rate": (22, 60),
        "snippet_rate": (0, 0),
        "unreadable_share": (20, 80),
        "dead_link_rate": (10, 70),
    }
    assert (summary["first_day"], summary["citations"], summary["before"]["citations"]) == ("2026-08-03", 80, 40)
    assert summary["changes"]["not_on_page_rate"]["value"] == pytest.approx(22 / 60 - 2 / 40)
    assert {value: each["not_on_page_rate"]["share"] for value, each in summary["by"].items()} == {
        "<b>new": 1,
        "old": 0.05,
    }
    assert [each["name"] for each in summary["worst_labels"]] == ["model=<b>new", "model=old"]
    assert summary["alerts"][0]["is_open"]
    assert "Quotes not on the page: wiki.example (20 of 20)" in invoke(*period)[1]
    assert "### `model=<b>new`: 20 citations" in invoke(*period, "--markdown")[1]

    empty = invoke("summary", "--store", "store", "--from", "2026-08-05", "--to", "2026-08-05")[1]
    assert "there is no rate. The newest are of 2026-08-04." in empty
    with pytest.raises(citewatch.BadInputError, match="They have: model"):
        invoke(*period[:-1], "modle")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"last": "0d"}, "like 7d"),
        ({"last": "7d", "first_day": "2026-08-01"}, "either"),
        ({"first_day": "2026-08-02", "last_day": "2026-08-01"}, "is after the last"),
    ],
)
def test_a_period_that_cannot_be_is_refused(given, message):
    with pytest.raises(citewatch.BadInputError, match=message):
        citewatch.summary(**given)
