"""The soft expectations: a sample should look like the recent ones. They only warn."""

from collections.abc import Iterator
from statistics import median

from citewatch.schemas.settings import QualitySettings
from citewatch.schemas.verdicts import Verdict
from citewatch.schemas.wording import counted, percent
from citewatch.tasks.quality.engine import Expectation
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row


def soft_expectations(store: Store, bounds: QualitySettings, sample: int) -> list[Expectation]:
    with store.views((0, sample)) as views:
        recent = [row["sample"] for row in views.rows("steps/samples/live")][-bounds.recent_nights - 1 :]
    with store.views((min(recent, default=sample), sample)) as views:
        profiles = {row["sample"]: row for row in views.rows("steps/quality/profiles", sample=sample)}
    night = profiles.pop(sample, None)
    return list(_compare(night, list(profiles.values()), bounds)) if night else []


def _compare(night: Row, earlier: list[Row], bounds: QualitySettings) -> Iterator[Expectation]:
    def usual(name: str) -> float:
        return float(median(row[name] for row in earlier)) if earlier else 0.0

    if earlier:
        least, most = (usual("citations") * ratio for ratio in (bounds.min_volume_ratio, bounds.max_volume_ratio))
        seen = f"The sample has {counted(night['citations'], 'citation')}"
        message = f"{seen}; recent nights suggest {least:,.0f} to {most:,.0f}."
        yield _between("volume", night["citations"], least, most, message)
    most = usual("rejected") + bounds.max_reject_rise
    yield _share("rejects", "Rejected log rows", night["rejected"], 0, most)
    if night["citations"] < bounds.min_citations:
        return
    most = max(bounds.max_site_share, usual("top_site_share") + bounds.max_share_shift)
    yield _share("one_site", f"Citations of the most cited site, {night['top_site']}", night["top_site_share"], 0, most)
    for verdict in Verdict if earlier else ():
        least, most = usual(verdict) - bounds.max_share_shift, usual(verdict) + bounds.max_share_shift
        yield _share(f"share_{verdict}", f"Citations with the verdict {verdict}", night[verdict], least, most)


def _share(name: str, what: str, share: float, least: float, most: float) -> Expectation:
    expected = f"{percent(max(least, 0), 1)} to {percent(min(most, 1), 1)}"
    return _between(name, share, least, most, f"{what}: {percent(share, 1)}, where {expected} is expected.")


def _between(name: str, value: float, least: float, most: float, message: str) -> Expectation:
    test = "ExpectColumnMaxToBeBetween", {"column": "value", "min_value": least, "max_value": most}
    return Expectation(name, False, [{"value": value}], [test], message)
