"""The quality gate, which stands between a judged sample and its publication."""

from dataclasses import asdict
from datetime import UTC, datetime

from citewatch.schemas.quality import GateResult
from citewatch.schemas.settings import Settings
from citewatch.schemas.tables.monitoring import ALL_GATE_RESULTS
from citewatch.tasks.quality.engine import evaluate, preload
from citewatch.tasks.quality.hard import hard_expectations
from citewatch.tasks.quality.soft import soft_expectations
from citewatch.warehouse.store import Store

__all__ = ["hard_results", "preload", "validate"]


def validate(store: Store, settings: Settings, sample: int) -> list[GateResult]:
    """Checks a live sample, and records the results unless they are the ones in force."""
    results = hard_results(store, sample) + evaluate(soft_expectations(store, settings.quality, sample))
    with store.views(sample) as views:
        recorded = {GateResult(**row) for row in views.rows("steps/quality/recorded")}
    if set(results) != recorded:
        check = {"sample": sample, "checked_at": datetime.now(UTC)}
        store.commit("validate", [store.write_rows(ALL_GATE_RESULTS, [check | asdict(each) for each in results])])
    return results


def hard_results(store: Store, sample: int) -> list[GateResult]:
    """Checks a live sample against the hard expectations, and records nothing."""
    return evaluate(hard_expectations(store, sample))
