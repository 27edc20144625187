"""The rules over their own SQL, on counts written down here. A night is {site: (failed, judged[, unreadable])}."""

from datetime import timedelta

import pyarrow as pa
import pytest

from benchmarks.alert_simulation import ceiling_of_counts
from citewatch.schemas.settings import Settings
from citewatch.tasks.alerts import rules
from citewatch.tasks.analysis.alert_ledger import Ledger
from citewatch.tasks.analysis.nights import Night, RecentNights
from citewatch.tasks.analysis.standing import weigh
from citewatch.warehouse.store import Store
from tests.support.stores import DAY

SHORT = {"baseline_nights": 2, "pool_nights": 3}


def even(failed, sites=10, judged=50):
    return {f"site{n}.example": (failed, judged) for n in range(sites)}


def rows_of(day, night, measure):
    """A night may also be {label: night}; the labels then share no site."""
    labelled = night if isinstance(next(iter(night.values())), dict) else {None: night}
    for label, sites in labelled.items():
        for name, (hits, trials, *untried) in sites.items():
            site = f"{label}.{name}" if label else name
            for scope, subject in [("all", ""), ("site", site), ("label", label)][: 3 if label else 2]:
                counts = {"site": site, "hits": hits, "trials": trials, "untried": sum(untried)}
                yield {"night": day, "measure": measure, "kind": "quote", "scope": scope, "subject": subject} | counts


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    def run(nights, measure="not_on_page", **alerts):
        settings, ledger, rows, news, past = Settings(alerts=alerts), Ledger(), [], [], []
        for sample, counts in enumerate(nights, start=1):
            past.append(Night(DAY + timedelta(sample), [sample], 0, True, None))
            recent = RecentNights(views, past)
            rows += rows_of(recent.last.day, counts, measure)
            views.attach("night_counts", pa.Table.from_pylist(rows))
            for _ in range(2 if sample == len(nights) else 1):  # a repeated run must add nothing
                weighed = weigh(recent, settings.alerts, rules.histories(ledger, recent))
                changes = [
                    each for _, each in rules.decide(recent, weighed, settings, ledger, ceiling=ceiling_of_counts)
                ]
                news += [f"{sample} {change.state} {change.key.replace(':quote', '')}" for change in changes]
        return news

    with Store(tmp_path_factory.mktemp("empty")).views() as views:
        yield run


GOOD, SLIGHT, RAISED, BAD = even(1), even(6), even(4), even(15)  # 2%, 12%, 8%, 30%
ONE, BLOCKED = {"a": (0, 1)}, {"a": (0, 30, 70)}


@pytest.mark.parametrize(
    ("nights", "alerts", "expected"),
    [
        pytest.param([GOOD, BAD, BAD], {}, ["2 raised threshold"], id="once, and not as a jump too"),
        pytest.param([SLIGHT] * 3, {}, ["3 raised threshold"], id="the pool proves what one night cannot"),
        pytest.param([SLIGHT] * 3, {"pool_nights": 2}, [], id="a shorter pool does not"),
        pytest.param([SLIGHT], {"rule": "plain"}, ["1 raised threshold"], id="plain comparison"),
        pytest.param([even(5)], {"rule": "plain"}, [], id="at the threshold is not over it"),
        pytest.param(
            [BAD, GOOD, BAD, GOOD, GOOD, SLIGHT],
            {"min_jump": 1},
            ["1 raised threshold", "5 recovered threshold"],
            id="recovery takes two nights in a row, and restarts the pool",
        ),
        pytest.param([BAD, ONE, ONE], {}, ["1 raised threshold"], id="two tiny nights end nothing"),
        pytest.param([GOOD, RAISED, ONE, ONE], {}, ["2 raised jump"], id="nor do they end a jump"),
        pytest.param([BAD, GOOD, BLOCKED, BLOCKED], {}, ["1 raised threshold"], id="a blocked night is not good"),
        pytest.param(
            [BAD, GOOD, BLOCKED, GOOD], {}, ["1 raised threshold", "4 recovered threshold"], id="nor is it bad"
        ),
        pytest.param(
            [BAD, *[even(0, sites=5, judged=1)] * 5],
            {},
            ["1 raised threshold", "6 recovered threshold"],
            id="a small product recovers",
        ),
        pytest.param(
            [BAD, *[{"a": (2, 20)}] * 5],
            {},
            ["1 raised threshold", "6 recovered threshold"],
            id="good nights must also put the upper bound under twice the threshold",
        ),
        pytest.param([GOOD, {"a": (1, 1)}], {}, [], id="one failure in one is no proof"),
        pytest.param([BAD, even(30)], {}, ["1 raised threshold", "2 raised jump"], id="worse while over"),
        pytest.param([GOOD, RAISED, GOOD, GOOD], {}, ["2 raised jump", "4 recovered jump"], id="jump under it"),
        pytest.param([GOOD, RAISED, RAISED, RAISED], SHORT, ["2 raised jump", "4 lapsed jump"], id="new normal"),
        pytest.param([even(200, judged=10_000), even(300, judged=10_000)], {}, [], id="a sure jump of one point"),
        pytest.param([even(1, judged=10), even(0, judged=10), even(1, judged=10)], {}, [], id="an unsure jump"),
        pytest.param(
            [GOOD, GOOD | {"site0.example": (50, 50)}, GOOD, GOOD],
            {},
            ["2 raised site:site0.example", "4 recovered site:site0.example"],
            id="one site is not the whole",
        ),
        pytest.param(
            [GOOD | {"new.example": (9, 10)}] * 2, {}, ["1 raised site:new.example"], id="a site with no past"
        ),
        pytest.param([GOOD, GOOD | {"new.example": (7, 7)}], {}, [], id="a site with few failures"),
        pytest.param([GOOD, even(45)], {}, ["2 raised threshold"], id="all sites at once is one alert"),
    ],
)
def test_attribution_rules(told, nights, alerts, expected):
    assert told(nights, **alerts) == expected


BIG, SMALL_BAD = even(10, judged=500), even(4, judged=10)


@pytest.mark.parametrize(
    ("nights", "alerts", "expected"),
    [
        pytest.param([{"model=a": BIG, "model=b": SMALL_BAD}], {}, ["1 raised label_threshold:model=b"], id="hidden"),
        pytest.param([{"model=a": BIG, "model=b": SMALL_BAD}], {"labels": ["provider"]}, [], id="not watched"),
        pytest.param([{"model=a": BIG, "model=b": {"x": (3, 3)}}], {}, [], id="too few"),
        pytest.param([{"model=a": BAD, "model=b": BAD}], {}, ["1 raised threshold"], id="all labels at once"),
        pytest.param(
            [{"model=a": even(4), "model=b": even(7, sites=40, judged=10)}],
            {},
            ["1 raised threshold", "1 raised label_threshold:model=b"],
            id="worse than the whole",
        ),
        pytest.param(
            [{"model=a": BIG, "model=b": GOOD}, {"model=a": BIG, "model=b": even(5)}],
            {},
            ["2 raised label_jump:model=b"],
            id="jump",
        ),
        pytest.param(
            [{"model=a": BIG, "model=b": SMALL_BAD}, *[{"model=a": BIG}] * 3],
            SHORT,
            ["1 raised label_threshold:model=b", "4 lapsed label_threshold:model=b"],
            id="retired",
        ),
    ],
)
def test_label_rules(told, nights, alerts, expected):
    assert told(nights, **alerts) == expected


@pytest.mark.parametrize(
    ("nights", "expected"),
    [
        ([even(10), even(40), even(10), even(10)], ["2 raised unreadable", "4 recovered unreadable"]),
        ([even(10), even(14)], []),
        ([even(25)], []),
        ([even(26), even(24), even(24), even(20), even(20)], ["1 raised unreadable", "5 recovered unreadable"]),
        ([even(40)] * 17, ["1 raised unreadable"]),
        ([even(10), {"a": (1, 1)}], []),
        ([even(0), *[{"site0.example": (98, 98), "b": (0, 2)}] * 2], ["2 raised unreadable"]),
        ([even(10), even(10) | {"site0.example": (50, 50)}], ["2 raised site_unreadable:site0.example"]),
        ([even(10) | {"site0.example": (50, 50)}] * 2, []),
    ],
)
def test_unreadable_rules(told, nights, expected):
    assert told(nights, "unreadable") == expected
