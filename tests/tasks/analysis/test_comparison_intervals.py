import random

import pytest
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from citewatch.schemas.summaries import Rate
from citewatch.tasks.analysis.comparison import difference, net_change


def rate(count, of):
    return Rate(count, of, count / of, *proportion_confint(count, of, method="wilson"))


@pytest.mark.parametrize("counts", [(56, 70, 48, 80), (0, 10, 0, 20), (10, 10, 0, 20), (33, 513, 60, 490)])
def test_difference_is_newcombes(counts):
    found = difference(rate(*counts[:2]), rate(*counts[2:]))
    assert (found.low, found.high) == pytest.approx(confint_proportions_2indep(*counts, method="newcomb"))


def test_side_without_data_gives_no_difference():
    assert difference(rate(1, 10), Rate()) is net_change(Rate(), Rate()) is None


@pytest.mark.parametrize(("gain", "loss"), [(0.02, 0.02), (0.10, 0.01), (0.40, 0.40)])
def test_interval_of_the_net_change_covers_the_truth(gain, loss):
    draw, rates, covered = random.Random(1), [rate(count, 150) for count in range(151)], 0
    for _ in range(1000):
        moves = draw.choices("gl=", [gain, loss, 1 - gain - loss], k=150)
        net = net_change(rates[moves.count("g")], rates[moves.count("l")])
        covered += net.low <= gain - loss <= net.high
    assert 930 <= covered <= 995
