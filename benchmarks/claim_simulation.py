"""A seeded simulation of how often the interval of `unsupported_rate` covers the true rate.

Run it as `python -m benchmarks.claim_simulation`. The tests run the same cells with fewer trials.
"""

import argparse
from itertools import product
from typing import NamedTuple

import numpy as np

from citewatch.tasks.analysis.prediction_powered import prediction_powered_rate

CLAIMS = 2000
SITES = 300
CORRELATION = 0.1  # between two claims that cite one site
# How far the scores of unsupported claims lie from the others', in standard deviations: an AUC of 0.92, and of 0.5.
JUDGES = {"good": 2.0, "useless": 0.0}
CELLS = list(product(JUDGES, (0.02, 0.10, 0.25), (30, 200)))


class Coverage(NamedTuple):
    covered: float
    too_low: float  # the whole interval lay under the true rate, which is false calm
    bias: float
    width: float


def simulate(judge: str, rate: float, reviews: int, trials: int, seed: int = 0, sites: int = SITES) -> Coverage:
    """Each trial has new sites, which differ in popularity, in their true rate and in how the judge leans."""
    chance = np.random.default_rng(seed)
    popularity = 1 / (np.arange(sites) + 4)
    site = chance.choice(sites, (trials, CLAIMS), p=popularity / popularity.sum())
    spread = 1 / CORRELATION - 1
    site_rate = np.take_along_axis(chance.beta(rate * spread, (1 - rate) * spread, (trials, sites)), site, axis=1)
    lean = np.take_along_axis(chance.normal(0, 0.4, (trials, sites)), site, axis=1)
    answers = (chance.random(site.shape) < site_rate).astype(float)
    predictions = 1 / (1 + np.exp(-1.5 * (JUDGES[judge] * answers + lean + chance.normal(-1, 0.92, site.shape))))
    answers[:, reviews:] = np.nan  # the claims are in random order
    rates = map(prediction_powered_rate, answers, predictions, site)
    share, low, high = np.array([(each.share, each.low, each.high) for each in rates]).T
    return Coverage(
        np.mean((low <= rate) & (rate <= high)), np.mean(high < rate), share.mean() - rate, np.mean(high - low)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sites", type=int, default=SITES)
    options = vars(parser.parse_args())
    print("judge    true rate  reviews  covered  too low  bias, points  mean width, points")
    for judge, rate, reviews in CELLS:
        covered, too_low, bias, width = simulate(judge, rate, reviews, **options)
        print(
            f"{judge:<9}{rate:>9.0%}{reviews:>9}{covered:>9.1%}{too_low:>9.1%}{bias * 100:>+14.2f}{width * 100:>20.1f}"
        )


if __name__ == "__main__":
    main()
