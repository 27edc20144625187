"""Estimates a share from a reviewed random sample and a judge's predictions for all.

The estimate is that of PPI++ (Angelopoulos, Duchi and Zrnic, 2023). A useless judge gets no weight, and leaves the
reviews' own share. The interval is Wilson's on the effective sample size, so reviews that find nothing still have one.
"""

from math import copysign, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from citewatch.schemas.summaries import Rate

_Z = NormalDist().inv_cdf(0.975)
# A few reviews may happen to hold none of the judge's mistakes, so this many are assumed beside those seen.
_UNSEEN_MISTAKES = 1

Numbers = NDArray[np.float64]
Sites = NDArray[np.int64]


def prediction_powered_rate(answers: Numbers, predictions: Numbers, sites: Sites) -> Rate:
    """Each array has one value an item. An answer is 1 for a hit, 0 for none, and NaN where nobody reviewed.

    Predictions lie from 0 to 1, and sites are numbered from 0. It takes two reviews or more.
    In the result, `count` and `of` are the reviews' own, and `of / design_effect` is the effective sample size.
    """
    is_reviewed = ~np.isnan(answers)
    found, reviews = answers[is_reviewed], int(is_reviewed.sum())
    weight = _weight(found, predictions, is_reviewed)
    residuals = found - weight * predictions[is_reviewed]
    others = weight * predictions[~is_reviewed] if weight else np.zeros(1)
    share = min(max(float(residuals.mean() + others.mean()), 0.0), 1.0)

    influence = np.zeros(len(answers))  # what each item adds to the estimate's error
    influence[is_reviewed] = (residuals - residuals.mean()) / reviews
    influence[~is_reviewed] = (others - others.mean()) / len(others)
    variance = _variance(influence, sites, is_reviewed) + _UNSEEN_MISTAKES * (weight / reviews) ** 2
    # The variance was measured at the reviews' own share, so that is the share to hold it against.
    size = float(found.var(ddof=1)) / variance if found.var() else reviews
    return Rate(int(found.sum()), reviews, share, _wilson(share, size, -_Z), _wilson(share, size, _Z), reviews / size)


def _weight(found: Numbers, predictions: Numbers, is_reviewed: NDArray[np.bool_]) -> float:
    """The weight of the predictions that makes the estimate vary least, from 0 to 1."""
    if not np.ptp(predictions):
        return 0.0
    covariance = ((found - found.mean()) * predictions[is_reviewed]).sum() / (len(found) - 1)
    return float(np.clip(covariance / predictions.var() * (1 - is_reviewed.mean()), 0, 1))


def _variance(influence: Numbers, sites: Sites, is_reviewed: NDArray[np.bool_]) -> float:
    """The variance between sites, and at least that of independent items.

    Few or uneven sites tell the former poorly, so it is widened by as much as Student's t is wider than z.
    """
    independent = float(influence @ influence)
    sizes, by_site = np.bincount(sites[is_reviewed]), np.bincount(sites, influence)
    if (count := int(np.count_nonzero(sizes))) < 2:
        return independent
    freedom = float(sizes.sum() ** 2 / (sizes @ sizes))
    t_over_z = 1 + (_Z**2 + 1) / (4 * freedom) + (5 * _Z**4 + 16 * _Z**2 + 3) / (96 * freedom**2)
    return max(independent, float(by_site @ by_site) * count / (count - 1) * t_over_z**2)


def _wilson(share: float, size: float, z: float) -> float:
    """The lower end for a negative z, the upper for a positive, with the continuity correction that few hits need."""
    share += copysign(0.5 / size, z)
    if not 0 < share < 1:
        return float(z > 0)
    spread = z * sqrt(share * (1 - share) / size + z * z / (4 * size * size))
    return (share + z * z / (2 * size) + spread) / (1 + z * z / size)
