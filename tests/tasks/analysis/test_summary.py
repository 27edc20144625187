import pytest
from scipy.stats import binomtest

from citewatch.schemas.summaries import Rate
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.analysis.summary import summarise
from tests.support.monitoring import cited, judged


def test_only_judged_quotes_enter_the_rate_and_unreadable_pages_leave_a_range_open(store):
    def flag_artefacts(rows):
        for row in [row for row in rows if row["verdict"] == "not_on_page"][:8]:
            row["artefact"] = True

    quotes = cited("one.example", verbatim=463, split=17, mostly_missing=30, missing=3, http_403=120, too_short=9)
    summary = summarise(store, judged(store, quotes + cited(kind=Kind.SNIPPET, missing=7), tamper=flag_artefacts), ())
    rate, rates = summary.not_on_page_rate, summary.headline
    assert (summary.kind, rate.count, rate.of) == (Kind.QUOTE, 33, 513)
    assert (rate.low, rate.high) == pytest.approx(tuple(binomtest(33, 513).proportion_ci(method="wilson")))
    assert (rates.without_artefacts.count, rates.without_artefacts.of) == (25, 513)
    assert (rates.unreadable.count, rates.unreadable.of) == (120, 633)
    assert (rates.at_least, rates.at_most) == pytest.approx((33 / 633, 153 / 633))
    assert summary.rates[Kind.SNIPPET].not_on_page.share == 1
    assert sum(summary.verdicts.values()) == sum(summary.outcomes.values()) == summary.citations


def test_failures_on_one_site_widen_the_interval(store):
    spread, clustered = (
        summarise(store, judged(store, cited(verbatim=90) + cited(site, missing=10)), ()).not_on_page_rate
        for site in (None, "one.example")
    )
    assert clustered.low < spread.low < spread.share == clustered.share < spread.high < clustered.high


def test_no_readable_page_is_no_data_and_never_zero(store):
    summary = summarise(store, judged(store, cited(http_403=3)), ())
    assert summary.not_on_page_rate == Rate()
    assert (summary.headline.at_least, summary.headline.at_most) == (0, 1)
