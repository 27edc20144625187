"""The quality gate. It is the only way by which a sample's counts are published."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from operator import itemgetter

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from citewatch.schemas.identities import sample_sha256
from citewatch.schemas.results import GateResult, Restatement
from citewatch.schemas.settings import QualitySettings, Settings
from citewatch.schemas.summaries import Rate
from citewatch.schemas.tables import ALL_GATE_RESULTS, ALL_TALLIES
from citewatch.tasks.quality.archive import lost_bodies
from citewatch.tasks.samples import load_counts
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, Views


def validate_and_publish(store: Store, settings: Settings, sample: int) -> list[GateResult]:
    """Checks a live sample, and publishes its counts if every hard expectation holds. A repeat commits nothing.

    The counts are made anew for a sample that is open, or was judged again. Otherwise the published ones are checked.
    """
    usual = _usual(store, settings.quality.recent_nights, sample)
    now, files = datetime.now(UTC), []
    with store.views(sample) as views:
        is_due = bool(views.rows("steps/samples/open") or views.rows("steps/rejudge/outdated_samples"))
        load_counts(views, sample, anew=is_due)
        results = _validate(store, views, usual, settings.quality)
        rows = [asdict(each) | {"observed": orjson.dumps(each.observed).decode()} for each in results]
        if sorted(rows, key=itemgetter("expectation")) != views.rows("steps/quality/recorded"):
            check = {"sample": sample, "checked_at": now}
            files.append(store.write_rows(ALL_GATE_RESULTS, [check | row for row in rows]))
        if is_due and all(each.passed for each in results if each.hard):
            files.append(store.write(ALL_TALLIES, views.batches("steps/samples/new_tallies", now=now)))
    store.commit("validate", files)
    return results


def restate_counts(store: Store, settings: Settings, samples: set[int] | None = None) -> Iterator[Restatement]:
    """Takes through the gate each closed sample, of these or of all, that has judgements newer than its counts."""
    with store.views(samples) as views:
        outdated = views.rows("steps/rejudge/outdated_samples")
    for row in outdated:
        before = _published_rate(store, row["sample"])
        results = validate_and_publish(store, settings, row["sample"])
        stopped_by = [each for each in results if each.hard and not each.passed]
        yield Restatement(**row, before=before, after=_published_rate(store, row["sample"]), stopped_by=stopped_by)


def _published_rate(store: Store, sample: int) -> Rate:
    with store.views(sample) as views:
        return Rate(**views.row("steps/rejudge/published_rate")["rate"])


def _usual(store: Store, nights: int, sample: int) -> Row:
    with store.views((0, sample - 1)) as views:
        recent = [row["sample"] for row in views.rows("steps/samples/live")][-nights:]
    with store.views(set(recent)) as views:
        return views.row("steps/quality/usual")


def _validate(store: Store, views: Views, usual: Row, bounds: QualitySettings) -> list[GateResult]:
    # Great Expectations takes seconds to import, and only runs that reach the gate need it.
    from citewatch.tasks.quality.expectations import Frame, evaluate, hard_expectations, soft_expectations

    judgements = views.batches("steps/quality/judgement_rows").read_all()
    pages = judgements["page"]
    lost, damaged = lost_bodies(store, set(pages.unique().to_pylist()) - {None, ""})
    is_lost = pc.is_in(pages, pa.array(["", *lost], pa.string()))
    sample = views.row("reports/summary/sample")
    sample |= {
        "sha256_now": sample_sha256(row["citation_id"] for row in views.stream("steps/quality/citation_ids")),
        "rated": sum(row["not_on_page"]["of"] for row in views.rows("reports/summary/rates")),
        "rejected_share": sample["rejected"] / (sample["citations"] + sample["duplicates"] + sample["rejected"]),
    }
    frames: dict[Frame, pa.Table] = {
        "judgements": judgements.drop_columns("page").append_column("page_is_lost", is_lost),
        "tallies": views.batches("steps/quality/tally_rows").read_all(),
        "sample": pa.Table.from_pylist([sample]),
    }
    hard = hard_expectations(frames, damaged if lost else [])
    return evaluate(frames, [*hard, *soft_expectations(frames, usual, bounds)])
