"""The two tests for drift, and the smallest drift that each could have found. DuckDB does the sums."""

import math
from statistics import NormalDist

from citewatch.schemas.drift import AgeTrend, Paired
from citewatch.schemas.summaries import AgeBucket, Rate
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.analysis.summary import with_rates
from citewatch.warehouse.views import Views

ONE_SIDED_LEVEL = 0.025
POWER = 0.8
_LEAST_SITES = 20  # the variance between fewer sites is mostly noise

_NORMAL = NormalDist()
_Z_TO_DETECT = _NORMAL.inv_cdf(1 - ONE_SIDED_LEVEL) + _NORMAL.inv_cdf(POWER)


def age_trend(views: Views, kind: Kind) -> AgeTrend:
    """From the temporary table `age_counts`."""
    buckets = [AgeBucket(**with_rates(row)) for row in views.rows("reports/drift/age_buckets", kind=kind.value)]
    if len(buckets) < 2:
        return AgeTrend(buckets)
    fit = views.row("reports/drift/age_trend", kind=kind.value)
    fall, error = fit["fall"], fit["standard_error"]
    return AgeTrend(buckets, fall, 2 * _NORMAL.cdf(-abs(fall) / error), _if_possible(_Z_TO_DETECT * error, 1))


def paired_result(views: Views, kind: Kind) -> Paired:
    """McNemar's test with a clustered variance, from the temporary table `pairs`."""
    sums = views.row("reports/drift/paired", kind=kind.value, least_sites=_LEAST_SITES)
    pairs, lost, gained = sums["pairs"], Rate(**sums["lost"]), Rate(**sums["gained"])
    if not pairs:
        return Paired(other_judge=sums["other_judge"])
    net = lost.count - gained.count
    # The continuity correction is the size of one unit's change: a single rewritten site proves nothing.
    p_value = _NORMAL.cdf((sums["step"] - net) / math.sqrt(sums["variance"])) if sums["variance"] else 1.0
    changes = lost.count + gained.count
    lump = max(sums["quotes_per_page"] or 1, sums["variance"] / changes if changes else 1)
    return Paired(
        pairs=pairs,
        lost=lost,
        gained=gained,
        net_loss=net / pairs,
        p_value=p_value,
        smallest_detectable=_if_possible(_detectable_losses(lump, gained.count) / pairs, lost.of / pairs),
        clustered_by=sums["clustered_by"],
        other_judge=sums["other_judge"],
        is_drift=p_value < ONE_SIDED_LEVEL,
    )


def _detectable_losses(lump: float, gains: int) -> float:
    """Quotes go `lump` at a time. Each gain shows noise, which loses as many as it gains.

    So k lumps are found when k - 1 = z * sqrt(k + noise), which is solved here for k.
    """
    noise, z_squared = 2 * gains / lump, _Z_TO_DETECT**2
    return lump * (1 + z_squared / 2 + math.sqrt(z_squared * (1 + noise) + z_squared**2 / 4))


def _if_possible(share: float, greatest: float) -> float | None:
    return share if share <= greatest else None
