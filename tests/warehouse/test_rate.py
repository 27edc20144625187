"""The SQL macros, against scipy and statsmodels."""

import duckdb
import numpy as np
import pytest
from scipy.stats import binomtest
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from citewatch.schemas.settings import AlertSettings
from citewatch.tasks.analysis.nights import nights_until, recent_nights
from citewatch.tasks.analysis.standing import weigh
from citewatch.warehouse.statements import statement
from tests.support.monitoring import cited, judged, published


@pytest.fixture(scope="module")
def rate():
    """The rate of sites given as (hits, trials)."""
    with duckdb.connect() as connection:
        connection.execute(statement("macros/rate"))
        sql = "SELECT rate(site[1], site[2]) FROM unnest(?::BIGINT[][]) AS sites (site)"
        yield lambda sites: connection.execute(sql, [sites]).fetchone()[0]


@pytest.mark.parametrize(("count", "of"), [(33, 513), (0, 20), (20, 20), (1, 1), (1, 100_000)])
def test_interval_on_one_site_is_wilsons(rate, count, of):
    found, expected = rate([(count, of)]), binomtest(count, of).proportion_ci(method="wilson")
    assert (found["count"], found["of"], found["design_effect"]) == (count, of, 1)
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected), abs=1e-12)


@pytest.mark.parametrize("sites", [2, 10, 300])
def test_design_effect_is_the_cluster_robust_variance_over_the_binomial(rate, sites):
    chance = np.random.default_rng(sites)
    sizes = chance.integers(1, 40, sites)
    site = np.repeat(np.arange(sites), sizes)
    failed = (chance.random(len(site)) < np.linspace(0, 0.8, sites)[site]).astype(float)
    fit = OLS(failed, np.ones(len(site))).fit(cov_type="cluster", cov_kwds={"groups": site})
    effect = fit.bse[0] ** 2 / (failed.var() / len(site))
    found = rate([(int(failed[site == n].sum()), int(size)) for n, size in enumerate(sizes)] + [(0, 0)])
    assert effect > 1
    assert found["design_effect"] == pytest.approx(effect)
    expected = proportion_confint(failed.sum() / effect, len(site) / effect, method="wilson")
    assert (found["low"], found["high"]) == pytest.approx(expected)


def test_sites_that_are_alike_do_not_narrow_the_interval(rate):
    assert rate([(1, 10)] * 5) == rate([(5, 50)])


@pytest.mark.parametrize("sites", [[], [(0, 0)]])
def test_no_trials_is_no_data(rate, sites):
    assert rate(sites) == {"count": 0, "of": 0, "share": None, "low": None, "high": None, "design_effect": 1}


@pytest.mark.parametrize(("failed", "is_proven"), [(12, False), (14, True)])
def test_alert_bounds_are_one_sided_wilson_and_newcombes_difference(store, failed, is_proven):
    published(store, cited("one.example", missing=8, verbatim=192))
    second = judged(store, cited("one.example", missing=failed, verbatim=100 - failed))
    with recent_nights(store, AlertSettings(), nights_until(store, second)) as night:
        weighed = weigh(night, AlertSettings(), [])
    evidence = next(each for each in weighed if each.subject[:3] == ("not_on_page", "quote", "all"))
    for floor, counts in ((evidence.night_floor, (failed, 100)), (evidence.pool_floor, (failed + 8, 300))):
        assert floor == pytest.approx(binomtest(*counts, alternative="greater").proportion_ci(0.99, "wilson").low)
    low, _ = confint_proportions_2indep(failed, 100, 8, 200, method="newcomb", alpha=0.005)
    assert (evidence.proven_rise > 0) == (low > 0) == is_proven
