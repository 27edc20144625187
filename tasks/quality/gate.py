"""The quality gate. It is the only way by which a sample's counts are published."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime

from citewatch.schemas.comparisons import Restatement
from citewatch.schemas.quality import GateResult
from citewatch.schemas.settings import Settings
from citewatch.schemas.summaries import Rate
from citewatch.schemas.tables import ALL_GATE_RESULTS, ALL_TALLIES
from citewatch.tasks.quality.engine import evaluate, preload
from citewatch.tasks.quality.hard import hard_expectations
from citewatch.tasks.quality.soft import soft_expectations
from citewatch.warehouse.store import Store

__all__ = ["hard_results", "preload", "restate_counts", "validate_and_publish"]


def validate_and_publish(store: Store, settings: Settings, sample: int) -> list[GateResult]:
    """Checks a live sample, and publishes its counts if every hard expectation holds. A repeat commits nothing."""
    results = hard_results(store, sample) + evaluate(soft_expectations(store, settings.quality, sample))
    now, files = datetime.now(UTC), []
    with store.views(sample) as views:
        if set(results) != {GateResult(**row) for row in views.rows("steps/quality/recorded")}:
            rows = [{"sample": sample, "checked_at": now} | asdict(each) for each in results]
            files.append(store.write_rows(ALL_GATE_RESULTS, rows))
        is_due = views.rows("steps/samples/open") or views.rows("steps/rejudge/outdated_samples")
        if is_due and all(each.passed for each in results if each.hard):
            files.append(store.write(ALL_TALLIES, views.batches("steps/samples/new_tallies", now=now)))
    store.commit("validate", files)
    return results


def restate_counts(store: Store, settings: Settings) -> Iterator[Restatement]:
    """Takes through the gate each closed sample that was judged again after its counts were published."""
    with store.views() as views:
        outdated = views.rows("steps/rejudge/outdated_samples")
    for row in outdated:
        before = _published_rate(store, row["sample"])
        results = validate_and_publish(store, settings, row["sample"])
        stopped_by = [each for each in results if each.hard and not each.passed]
        yield Restatement(**row, before=before, after=_published_rate(store, row["sample"]), stopped_by=stopped_by)


def _published_rate(store: Store, sample: int) -> Rate:
    with store.views(sample) as views:
        return Rate(**views.row("steps/rejudge/published_rate")["rate"])


def hard_results(store: Store, sample: int) -> list[GateResult]:
    """Checks a live sample against the hard expectations, and records nothing."""
    return evaluate(hard_expectations(store, sample))
