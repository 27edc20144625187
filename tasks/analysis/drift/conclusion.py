"""What the data say of drift, in one sentence. Only re-checks can call something drift."""

from citewatch.schemas.drift import AgeTrend, Paired
from citewatch.schemas.verdicts import Kind
from citewatch.schemas.wording import counted, percent
from citewatch.tasks.analysis.drift.inference import ONE_SIDED_LEVEL


def conclusion(paired: Paired, by_age: AgeTrend, kind: Kind) -> str:
    return _from_pairs(paired, kind) if paired.pairs else _from_ages(by_age, kind, paired.other_judge)


def _from_pairs(paired: Paired, kind: Kind) -> str:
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
