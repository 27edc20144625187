"""Has Great Expectations decide whether each expectation holds."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from citewatch.schemas.quality import GateResult
from citewatch.warehouse.views import Row

_ONE_AT_A_TIME = threading.Lock()  # Great Expectations keeps its context in a global


@dataclass(frozen=True)
class Expectation:
    """It holds when `rows` meets every test. No test holds on missing data."""

    id: str
    hard: bool
    rows: Sequence[Row]
    tests: Sequence[tuple[str, dict[str, Any]]]  # a class of Great Expectations, and its arguments
    message: str


def preload() -> None:
    """Imports Great Expectations and makes its context, which takes seconds."""
    with _ONE_AT_A_TIME:
        _frames()


def evaluate(expectations: Sequence[Expectation]) -> list[GateResult]:
    with _ONE_AT_A_TIME:
        return [GateResult(each.id, each.hard, _holds(each), each.message) for each in expectations]


def _holds(expectation: Expectation) -> bool:
    frames = _frames()  # it makes the first import
    import great_expectations as gx
    import pandas as pd

    tests = list(expectation.tests)
    columns = {name for _, given in tests for key, name in given.items() if key.startswith("column")}
    if any("Values" in name for name, _ in tests):  # such a test passes on an empty frame and on nulls
        tests.append(("ExpectTableRowCountToBeBetween", {"min_value": 1}))
        tests += [("ExpectColumnValuesToNotBeNull", {"column": column}) for column in sorted(columns)]
    batch = frames.get_batch({"dataframe": pd.DataFrame(list(expectation.rows), columns=sorted(columns))})
    suite = gx.ExpectationSuite(expectation.id, [getattr(gx.expectations, name)(**given) for name, given in tests])
    return bool(batch.validate(suite, result_format="BOOLEAN_ONLY").success)


@cache
def _frames() -> Any:
    with _scipy_stats_put_off():
        import great_expectations as gx
    from great_expectations.data_context.types import base

    config = base.DataContextConfig(
        analytics_enabled=False,
        progress_bars=base.ProgressBarsConfig(globally=False),
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
    )
    source = gx.get_context(mode="ephemeral", project_config=config).data_sources.add_pandas("citewatch")
    return source.add_dataframe_asset("counts").add_batch_definition_whole_dataframe("whole")


@contextmanager
def _scipy_stats_put_off() -> Iterator[None]:
    """It is a third of Great Expectations' import, and none of our tests needs it. A stand-in loads it on use."""
    scipy, stand_in = vars(import_module("scipy")), ModuleType("scipy.stats")
    vars(stand_in)["__getattr__"] = lambda name: getattr(import_module("scipy.stats"), name)
    scipy.setdefault("stats", stand_in)
    try:
        yield
    finally:
        if scipy["stats"] is stand_in:
            del scipy["stats"]
