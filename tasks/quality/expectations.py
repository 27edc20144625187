"""The gate's expectations, and their evaluation by Great Expectations. Importing this takes seconds.

There is one suite for each of three frames: the sample's judgement rows, its tallies, and the sample as a single row.
An expectation has one or more tests in these suites, and holds when all of them pass.
"""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import great_expectations as gx
import great_expectations.expectations as gxe
import pyarrow as pa
from great_expectations.data_context.types import base

from citewatch.schemas.results import GateResult
from citewatch.schemas.settings import QualitySettings
from citewatch.schemas.verdicts import VERDICT_OF, Outcome, Verdict
from citewatch.schemas.wording import counted, percent
from citewatch.warehouse.views import Row

# Great Expectations is slow with a large set of values, and there are 900 `http_…` outcomes.
_NAMED_CLASSES = "|".join(f"{VERDICT_OF[outcome]}/{outcome}" for outcome in Outcome)
_CLASS_PATTERN = f"^(?:{_NAMED_CLASSES}|{Verdict.UNREADABLE}/http_[1-9][0-9][0-9])$"
_ONE_AT_A_TIME = threading.Lock()  # Great Expectations keeps its context in a global

Frame = Literal["judgements", "tallies", "sample"]


@dataclass(frozen=True)
class Expectation:
    id: str
    hard: bool
    tests: Mapping[str, tuple[Frame, gxe.Expectation]]  # by the name under which the observed value is stored
    message: Callable[[Row], str]  # from the observed values


def hard_expectations(frames: Mapping[Frame, pa.Table], damaged_files: Sequence[str]) -> Iterator[Expectation]:
    """What must be true of a sample before its figures are published."""
    (sample,) = frames["sample"].to_pylist()
    frozen, frozen_hash = sample["citations"], sample["sample_sha256"]
    yield Expectation(
        "classes_add_up",
        True,
        {"tallied": ("tallies", gxe.ExpectColumnSumToBeBetween(column="citations", **_exactly(frozen)))},
        lambda seen: (
            f"The classes must add up to the {counted(frozen, 'frozen citation')}; they add up to {seen['tallied']:,}."
        ),
    )
    yield Expectation(
        "sample_hash",
        True,
        {
            "wrong_hashes": (
                "sample",
                gxe.ExpectColumnPairValuesToBeEqual(column_A="sha256_now", column_B="sample_sha256"),
            ),
            "altered_citations": ("judgements", _never("is_altered")),
        },
        lambda seen: (
            f"The sample's hash must still be {frozen_hash[:12]}; it is {sample['sha256_now'][:12]}, "
            f"with {counted(seen['altered_citations'], 'citation')} changed since the freeze."
        ),
    )
    yield Expectation(
        "one_judgement_each",
        True,
        {  # the row count also stops an empty frame, on which every test of values passes
            "judgements": ("judgements", gxe.ExpectTableRowCountToEqual(value=frozen)),
            "repeated": ("judgements", gxe.ExpectColumnValuesToBeUnique(column="citation_id")),
        },
        lambda seen: (
            f"Each of the {counted(frozen, 'citation')} must have one judgement; there are {seen['judgements']:,}, "
            f"and {seen['repeated']:,} share their citation with another."
        ),
    )
    yield Expectation(
        "valid_classes",
        True,
        {
            "unknown": ("judgements", gxe.ExpectColumnValuesToMatchRegex(column="class", regex=_CLASS_PATTERN)),
            "null": ("judgements", gxe.ExpectColumnValuesToNotBeNull(column="class")),
            "unknown_tallies": ("tallies", gxe.ExpectColumnValuesToMatchRegex(column="class", regex=_CLASS_PATTERN)),
            "null_tallies": ("tallies", gxe.ExpectColumnValuesToNotBeNull(column="class")),
        },
        lambda seen: (
            "Each citation must have a known verdict and one of its outcomes; "
            f"{counted(seen['unknown'] + seen['null'], 'judgement')} and "
            f"{counted(seen['unknown_tallies'] + seen['null_tallies'], 'row')} of the tallies do not."
        ),
    )
    damage = f" Missing or damaged: {', '.join(damaged_files[:3])}." if damaged_files else ""
    yield Expectation(
        "pages_archived",
        True,
        {"without_page": ("judgements", _never("page_is_lost"))},
        lambda seen: (
            f"Each judged citation must have its page in the archive; {seen['without_page']:,} do not.{damage}"
        ),
    )
    rated = sample["rated"]
    yield Expectation(
        "only_readable_in_rate",
        True,
        {
            "unreadable_in_rate": ("judgements", _never("is_unreadable_in_rate")),
            "in_rate": ("judgements", gxe.ExpectColumnSumToBeBetween(column="is_in_rate", **_exactly(rated))),
        },
        lambda seen: (
            f"No unreadable page may be in the rate; it covers {counted(rated, 'citation')}, "
            f"and {seen['in_rate'] - seen['unreadable_in_rate']:,} were judged on a readable page."
        ),
    )


def soft_expectations(frames: Mapping[Frame, pa.Table], usual: Row, bounds: QualitySettings) -> Iterator[Expectation]:
    """A sample should look like the recent ones, whose medians are in `usual`. These only warn."""
    if not frames["tallies"].num_rows:
        return
    test: gxe.Expectation
    if usual["nights"]:
        fewest, most = usual["citations"] * bounds.min_volume_ratio, usual["citations"] * bounds.max_volume_ratio
        test = gxe.ExpectColumnSumToBeBetween(column="citations", min_value=fewest, max_value=most)
        suggested = f"recent nights suggest {fewest:,.0f} to {most:,.0f}"
        yield Expectation(
            "volume",
            False,
            {"citations": ("tallies", test)},
            lambda seen: f"This run has {counted(seen['citations'], 'citation')}; {suggested}.",
        )
    most = usual["rejected"] + bounds.max_reject_rise
    test = gxe.ExpectColumnMaxToBeBetween(column="rejected_share", min_value=0, max_value=most)
    yield _share("rejects", "Rejected log rows", "sample", test)
    if frames["sample"]["citations"][0].as_py() < bounds.min_citations:
        return
    most = max(bounds.max_site_share, usual["top_site_share"] + bounds.max_share_shift)
    test = gxe.ExpectColumnMaxToBeBetween(column="site_share", min_value=0, max_value=most)
    yield _share("one_site", f"Citations of the most cited site, {frames['tallies']['site'][0]}", "tallies", test)
    for verdict in Verdict if usual["nights"] else ():
        least, most = usual[verdict] - bounds.max_share_shift, usual[verdict] + bounds.max_share_shift
        test = gxe.ExpectColumnSumToBeBetween(column=verdict.value, min_value=least, max_value=most)
        yield _share(f"share_{verdict}", f"Citations with the verdict {verdict}", "tallies", test)


def _share(name: str, what: str, frame: Frame, test: Any) -> Expectation:
    expected = f"{percent(max(test.min_value, 0), 1)} to {percent(min(test.max_value, 1), 1)}"
    return Expectation(
        name,
        False,
        {"share": (frame, test)},
        lambda seen: f"{what}: {percent(seen['share'], 1)}, where {expected} is expected.",
    )


def _exactly(value: int) -> dict[str, Any]:
    return {"min_value": value, "max_value": value}


def _never(column: str) -> gxe.Expectation:
    return gxe.ExpectColumnValuesToBeInSet(column=column, value_set=[False])


def evaluate(frames: Mapping[Frame, pa.Table], expectations: Sequence[Expectation]) -> list[GateResult]:
    """Runs one suite on each frame. A test that Great Expectations could not run has failed, and observed nothing."""
    results = {}
    with _ONE_AT_A_TIME:
        for frame, rows in frames.items():
            batch = _batch_definition().get_batch({"dataframe": rows.to_pandas()})
            tests = [
                test.copy(update={"meta": {"test": f"{each.id}/{name}"}})
                for each in expectations
                for name, (tested, test) in each.tests.items()
                if tested == frame
            ]
            for result in batch.validate(gx.ExpectationSuite(frame, tests), result_format="BASIC").results:
                results[result.expectation_config.meta["test"]] = result
    return [_gate_result(each, {name: results[f"{each.id}/{name}"] for name in each.tests}) for each in expectations]


def _gate_result(expectation: Expectation, results: Mapping[str, Any]) -> GateResult:
    observed = {name: _observed(each.result) for name, each in results.items()}
    message = expectation.message({name: value or 0 for name, value in observed.items()})
    passed = all(each.success for each in results.values())
    return GateResult(expectation.id, expectation.hard, passed, message, observed)


def _observed(result: Row) -> float | None:
    """The value of a sum, a maximum or a row count, or else how many rows broke a test of values."""
    value = result.get("observed_value", result.get("unexpected_count"))
    if value is None:
        return None
    return int(value) if value == int(value) else round(float(value), 6)


@cache
def _batch_definition() -> Any:
    config = base.DataContextConfig(
        analytics_enabled=False,
        progress_bars=base.ProgressBarsConfig(globally=False),
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
    )
    source = gx.get_context(mode="ephemeral", project_config=config).data_sources.add_pandas("citewatch")
    return source.add_dataframe_asset("rows").add_batch_definition_whole_dataframe("whole")
