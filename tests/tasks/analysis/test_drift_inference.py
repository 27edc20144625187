import numpy as np
import pyarrow as pa
import pytest
from statsmodels.stats.contingency_tables import Table, mcnemar

from benchmarks.drift_simulation import WORLDS, simulate, trial, with_stated_drift
from citewatch.schemas.drift import AgeTrend, PairedDrift
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.analysis.drift import age_trend, conclusion, paired_result

ON, OFF = "on_page", "not_on_page"


def paired_of(store, pairs):
    """Each pair is a site, a page, and its two verdicts."""
    names = ("site", "url", "first_verdict", "later_verdict")
    rows = [dict(zip(names, map(str, pair), strict=True), kind="quote", same_judge=True) for pair in pairs]
    with store.views() as views:
        views.attach("pairs", pa.Table.from_pylist(rows))
        return paired_result(views, Kind.QUOTE)


def apart(verdicts):
    return [(n, n, *pair) for n, pair in enumerate(verdicts)]


def test_independent_pairs_give_mcnemars_test(store):
    paired = paired_of(store, apart([(ON, OFF)] * 15 + [(OFF, ON)] * 5 + [(ON, ON)] * 480))
    assert paired.p_value == pytest.approx(mcnemar([[480, 15], [5, 0]], exact=False).pvalue / 2)
    assert conclusion(paired, AgeTrend([]), Kind.QUOTE) == (
        "Pages drift: of 500 quotes read twice, 15 left the page and 5 appeared, a net loss of 2.0%; "
        "the smallest drift that these data could show is 3.0%."
    )


@pytest.mark.parametrize(
    ("pairs", "is_drift", "unit"),
    [
        (apart([(ON, ON)] * 300) + [("big", f"big/{n}", ON, OFF) for n in range(50)], False, "site"),
        ([("only", n, ON, OFF if n < 30 else ON) for n in range(200)], True, "page"),
        (apart([(OFF, ON)] * 50 + [(ON, ON)] * 50), False, "site"),
        (apart([(ON, OFF)] * 5), False, "page"),
        (apart([(ON, OFF)] * 6), True, "page"),
    ],
    ids=["one site is rewritten", "there is one site", "quotes appear", "five losses", "six losses"],
)
def test_drift_takes_losses_in_several_places(store, pairs, is_drift, unit):
    paired = paired_of(store, pairs)
    assert (paired.is_drift, paired.clustered_by) == (is_drift, unit)


def test_the_audits_ages_give_the_cochran_armitage_test_and_no_claim(store):
    found, judged = (143, 244, 76), (158, 268, 87)
    counts = {"from_days": [0, 8, 15], "to_days": [7, 14, None], "found": found, "judged": judged}
    with store.views() as views:
        views.attach("age_counts", pa.table(counts | {"kind": ["quote"] * 3, "site": ["a.test"] * 3}))
        trend = age_trend(views, Kind.QUOTE)
    reference = Table([found, np.subtract(judged, found)]).test_ordinal_association()
    assert trend.p_value == pytest.approx(reference.pvalue, abs=0.005)
    assert conclusion(PairedDrift(), trend, Kind.QUOTE) == (
        "Drift is unknown until pages are re-checked: older quotes are not shown to be on the page less often, "
        "and the smallest fall that could show is 10.9 points."
    )


def test_planted_drift_is_found():
    assert simulate(WORLDS["5% of pages lose the quote"], trials=10).called_drift >= 0.9


def test_a_product_that_improved_falls_with_age_and_is_not_called_drift(store):
    chance = np.random.default_rng(0)
    with store.views() as views:
        results = [trial(views, WORLDS["the product improved"], chance) for _ in range(20)]
    assert sum(trend.fall > 0 and trend.p_value < 0.05 for _, trend in results) >= 8
    assert sum(paired.is_drift for paired, _ in results) <= 1
    assert all(conclusion(PairedDrift(), trend, Kind.QUOTE).startswith("Drift is unknown") for _, trend in results)


def test_the_smallest_drift_that_is_stated_is_mostly_found():
    world = WORLDS["nothing changes"]
    stated = simulate(world, trials=5).smallest_detectable
    assert 0.6 <= simulate(with_stated_drift(world, stated), trials=15).called_drift < 1
