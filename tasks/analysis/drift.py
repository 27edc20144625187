"""Tests whether pages drift, that is, lose quotes that they once had, and puts the result into words.

Only re-checks can show drift. DuckDB does the sums. The wording holds no text from a log or a page.
"""

import math
from collections.abc import Iterator
from statistics import NormalDist

from citewatch.schemas.drift import AgeTrend, DriftReport, LinkRot, PairedDrift, QuoteHistory, Rechecked, RemovedQuote
from citewatch.schemas.settings import Settings
from citewatch.schemas.summaries import AgeBucket, Rate
from citewatch.schemas.verdicts import Kind
from citewatch.schemas.wording import counted, percent, rate_in_words
from citewatch.tasks.analysis.summary import with_rates
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views

ONE_SIDED_LEVEL = 0.025
POWER = 0.8
_LEAST_SITES = 20  # the variance between fewer sites is mostly noise

_NORMAL = NormalDist()
_Z_TO_DETECT = _NORMAL.inv_cdf(1 - ONE_SIDED_LEVEL) + _NORMAL.inv_cdf(POWER)


def drift_report(store: Store, settings: Settings) -> DriftReport:
    """Runs both tests, and counts link rot, the histories of quotes and the quotes that were removed."""
    with store.views() as views:
        kind = Kind(views.row("reports/drift/kind")["kind"])
        views.execute("reports/drift/count_by_age", edges=list(settings.drift.age_edges_days))
        by_age = age_trend(views, kind)
        samples = {
            row["sample"] for row in views.rows("reports/drift/window", citations=settings.drift.window_citations)
        }
    with store.views(samples) as views:
        views.execute("reports/drift/find_pairs")
        views.execute("reports/drift/find_histories")
        paired = paired_result(views, kind)
        histories = {row["history"]: row["citations"] for row in views.rows("reports/drift/histories", kind=kind.value)}
        return DriftReport(
            conclusion=conclusion(paired, by_age, kind),
            kind=kind,
            by_age=by_age,
            paired=paired,
            link_rot=LinkRot(
                Rate(**views.row("reports/drift/link_rot")["rate"]),
                {row["reason"]: row["citations"] for row in views.rows("reports/drift/link_rot_reasons")},
            ),
            histories={history.value: histories.get(history, 0) for history in QuoteHistory},
            removed=[
                RemovedQuote(**row) for row in views.rows("reports/drift/removed", limit=settings.drift.removed_quotes)
            ],
            window_samples=len(samples),
        )


def age_trend(views: Views, kind: Kind) -> AgeTrend:
    """Tests whether older citations are on their page less often. It reads the temporary table `age_counts`."""
    buckets = [AgeBucket(**with_rates(row)) for row in views.rows("reports/drift/age_buckets", kind=kind.value)]
    if len(buckets) < 2:
        return AgeTrend(buckets)
    fit = views.row("reports/drift/age_trend", kind=kind.value)
    fall, error = fit["fall"], fit["standard_error"]
    return AgeTrend(buckets, fall, 2 * _NORMAL.cdf(-abs(fall) / error), _if_possible(_Z_TO_DETECT * error, 1))


def paired_result(views: Views, kind: Kind) -> PairedDrift:
    """McNemar's test with a clustered variance, from the temporary table `pairs`."""
    sums = views.row("reports/drift/paired", kind=kind.value, least_sites=_LEAST_SITES)
    pairs, lost, gained = sums["pairs"], Rate(**sums["lost"]), Rate(**sums["gained"])
    if not pairs:
        return PairedDrift(other_judge=sums["other_judge"])
    net = lost.count - gained.count
    # The continuity correction is the size of one unit's change: a single rewritten site proves nothing.
    p_value = _NORMAL.cdf((sums["step"] - net) / math.sqrt(sums["variance"])) if sums["variance"] else 1.0
    changes = lost.count + gained.count
    group_size = max(sums["quotes_per_page"] or 1, sums["variance"] / changes if changes else 1)
    return PairedDrift(
        pairs=pairs,
        lost=lost,
        gained=gained,
        net_loss=net / pairs,
        p_value=p_value,
        smallest_detectable=_if_possible(_detectable_losses(group_size, gained.count) / pairs, lost.of / pairs),
        clustered_by=sums["clustered_by"],
        other_judge=sums["other_judge"],
        is_drift=p_value < ONE_SIDED_LEVEL,
    )


def _detectable_losses(group_size: float, gains: int) -> float:
    """The fewest lost quotes that the paired test would find, if quotes are lost in groups of `group_size`.

    Each gain is taken as noise that also causes one loss. So k groups are found when k - 1 = z * sqrt(k + noise),
    which is solved here for k.
    """
    noise, z_squared = 2 * gains / group_size, _Z_TO_DETECT**2
    return group_size * (1 + z_squared / 2 + math.sqrt(z_squared * (1 + noise) + z_squared**2 / 4))


def _if_possible(share: float, greatest: float) -> float | None:
    return share if share <= greatest else None


def conclusion(paired: PairedDrift, by_age: AgeTrend, kind: Kind) -> str:
    """What the tests show, in one sentence."""
    return _from_pairs(paired, kind) if paired.pairs else _from_ages(by_age, kind, paired.other_judge)


def _from_pairs(paired: PairedDrift, kind: Kind) -> str:
    changes = (
        f"of {counted(paired.pairs, kind)} read twice, {paired.lost.count:,} left the page "
        f"and {paired.gained.count:,} appeared"
    )
    limit = (
        "these are too few to rule out drift of any size"
        if paired.smallest_detectable is None
        else f"the smallest drift that these data could show is {_percent(paired.smallest_detectable)}"
    )
    if paired.is_drift:
        finding = f"Pages drift: {changes}, a net loss of {_percent(paired.net_loss)}"
        return f"{finding}; {limit}." if paired.smallest_detectable else f"{finding}."
    chance = ", which could be chance" if paired.lost.count > paired.gained.count else ""
    return f"No drift is shown: {changes}{chance}; {limit}."


def _from_ages(by_age: AgeTrend, kind: Kind, other_judge: int) -> str:
    why = "until `citewatch rejudge` gives both fetches one judge" if other_judge else "until pages are re-checked"
    opening = f"Drift is unknown {why}"
    if by_age.fall is None or by_age.p_value is None:
        return f"{opening}: so far no drift of any size could have shown."
    limit = (
        "there are too few to show a fall of any size"
        if by_age.smallest_detectable is None
        else f"the smallest fall that could show is {_points(by_age.smallest_detectable)}"
    )
    if by_age.p_value >= 2 * ONE_SIDED_LEVEL:
        return f"{opening}: older {kind}s are not shown to be on the page less often, and {limit}."
    gap = f"{_points(abs(by_age.fall))} {'less' if by_age.fall > 0 else 'more'} often"
    return f"{opening}: older {kind}s are on the page {gap}, which a change in the product could explain, and {limit}."


def _percent(share: float | None) -> str:
    return percent(share, 1 if (share or 0) >= 0.01 else 2)


def _points(share: float) -> str:
    return f"{share * 100:.1f} points"


def round_lines(rechecked: Rechecked) -> Iterator[str]:
    """What a round of re-checks did, for the terminal and for Prefect."""
    if rechecked.urls:
        yield (
            f"Re-checked {counted(rechecked.citations, 'citation')} on {counted(rechecked.urls, 'page')} "
            f"({rechecked.not_modified:,} not modified)."
        )
    if rechecked.unfetched_urls:
        yield f"Our own network is down: {counted(rechecked.unfetched_urls, 'page')} could not be fetched, still due."
    elif rechecked.more_is_due:
        yield "More is due, but the day's budget is spent."
    elif not rechecked.urls:
        yield "Nothing is due. `citewatch recheck --all` fetches everything again."


def drift_lines(report: DriftReport) -> Iterator[str]:
    yield report.conclusion
    if histories := {history: count for history, count in report.histories.items() if count}:
        yield f"Histories: {_listed(histories)}"
    if not (report.paired.pairs or report.paired.other_judge) and histories.keys() & {"removed", "appeared"}:
        yield "The test needs a nightly fetch and a re-check. `citewatch compare` pairs captures with live pages."
    rot = report.link_rot
    if rot.rate.of:
        yield f"Link rot, counted apart: {rate_in_words(rot.rate)}" + (
            f": {_listed(rot.reasons)}" if rot.reasons else ""
        )
    if report.paired.other_judge:
        left_out = counted(report.paired.other_judge, "pair")
        yield f"Left out: {left_out} read by two versions of the judge. `citewatch rejudge` brings them in."


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
