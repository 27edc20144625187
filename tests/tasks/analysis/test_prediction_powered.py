import numpy as np
import pytest

from benchmarks.claim_simulation import CELLS, simulate
from citewatch.tasks.analysis.prediction_powered import prediction_powered_rate


def rate_of(answers, predictions, sites=None):
    unreviewed = [np.nan] * (len(predictions) - len(answers))
    sites = range(len(predictions)) if sites is None else sites
    return prediction_powered_rate(
        np.array([*answers, *unreviewed], float), np.array(predictions, float), np.array(sites)
    )


@pytest.mark.parametrize(("judge", "rate", "reviews"), CELLS)
def test_the_interval_covers_the_true_rate(judge, rate, reviews):
    assert simulate(judge, rate, reviews, trials=600).covered >= 0.93


@pytest.mark.parametrize(("answer", "expected"), [(0, (0, 0, 0.1413)), (1, (1, 0.8587, 1))])
def test_reviews_that_all_agree_still_have_an_interval(answer, expected):
    rate = rate_of([answer] * 30, np.linspace(0, 1, 500))
    assert (rate.share, rate.low, rate.high) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "predictions", [[0.4] * 500, [0, 1, 1, 1] * 125, [1, 0, 0, 0] * 10], ids=["flat", "backwards", "all"]
)
def test_judge_gets_no_weight_if_it_tells_nothing_or_all_is_reviewed(predictions):
    assert rate_of([1, 0, 0, 0] * 10, predictions).share == 0.25


def test_good_judge_corrects_an_unlucky_sample_and_narrows_the_interval():
    answers = [1, 0, 0, 0] * 25
    alone, helped = rate_of(answers, [0] * 2100), rate_of(answers, answers + [1, 0, 0, 0, 0] * 400)
    assert helped.share == pytest.approx(0.2, abs=0.005)
    assert helped.high - helped.low < (alone.high - alone.low) / 2


def test_hits_on_few_sites_widen_the_interval_and_one_site_is_no_cluster():
    answers, flat = [1] * 20 + [0] * 80, [0] * 100
    spread, bunched, single = (
        rate_of(answers, flat, sites) for sites in (np.arange(100) % 10, np.arange(100) // 10, flat)
    )
    assert (spread.design_effect, single.design_effect) == pytest.approx((1, 1), abs=0.03)
    assert bunched.design_effect > 10
