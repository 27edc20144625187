"""Runs the alert rules, with their own SQL and default settings, on simulated nights.

Run it as `python -m benchmarks.alert_simulation [EXPERIMENT…]`. It exits with 1 if a steady 6.4% gives 1 false alarm in
100 nights or more, if a steady 20% gives as many recoveries, or if a rise to 15% takes over 2 nights to catch at the
median.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from statistics import NormalDist, median
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from citewatch.schemas.alerts import AlertState
from citewatch.schemas.settings import AlertSettings, Settings
from citewatch.tasks.alerts import rules
from citewatch.tasks.analysis.alert_ledger import Ledger, StateChange
from citewatch.tasks.analysis.nights import Night, RecentNights
from citewatch.tasks.analysis.standing import Evidence, NightCount, Subject, weigh
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views

SITES, UNREADABLE_SHARE = 1000, 0.19
FIRST_DAY = date(2026, 1, 1)
CHANGE_NIGHT = 15
LABEL_SHARES = (0.4, 0.25, 0.15, 0.1, 0.1)
POPULARITY = np.arange(1, SITES + 1) ** -0.8 / (np.arange(1, SITES + 1) ** -0.8).sum()  # some 320 sites a night
ATTRIBUTION_RULES = {rule.id for rule in rules.RULES if rule.measure == rules.NOT_ON_PAGE}

Floats = NDArray[np.float64]
Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class World:
    """One product's nights. Sites differ: `correlation` is that between two citations of one site."""

    rates: Sequence[float]  # the true rate of each night
    citations: int = 633  # in a night
    correlation: float = 0.1
    sites_change_nightly: bool = False
    blocked_from: int | None = None  # from this night on, four in five sites answer 403
    blocked_nights: float = 0  # the chance of a night on which 19 sites in 20 answer 403
    down_sites: float = 0  # the chance that a site is down for a night, and is judged by the next run's second try
    last_label_rate: tuple[int, float] | None = None  # from this night on, the rarest label fails this often


def simulate(world: World, products: int, seed: int) -> list[list[StateChange]]:
    """The changes of state of each of many independent products."""
    settings, chance = Settings(), np.random.default_rng(seed)
    draws = [_nights(world, chance) for _ in range(products)]
    ledgers = [Ledger() for _ in draws]
    changes: list[list[StateChange]] = [[] for _ in draws]
    nights: list[Night] = []
    counts: list[pa.Table] = []
    drawn: list[Columns] = []
    reach = len(world.rates) if world.citations < 100 else settings.alerts.baseline_nights + 1

    def decide(*, may_end: bool) -> None:
        views.attach("night_counts", pa.concat_tables(counts[-reach:]))
        recent = RecentNights(views, nights[-reach:])
        for product, weighed in _weigh_all(recent, settings, ledgers).items():
            ceiling = partial(ceiling_of_counts, prefix=f"{product}/") if may_end else None
            changes[product] += [
                c for _, c in rules.decide(recent, weighed, settings, ledgers[product], ceiling=ceiling)
            ]

    with tempfile.TemporaryDirectory() as folder, Store(folder).views(unlimited=True) as views:
        for sample in range(1, len(world.rates) + 1):
            if drawn and world.down_sites:
                counts[-1] = _count(views, nights[-1].day, drawn, tried_again=True)
                decide(may_end=False)
            drawn = list(map(next, draws))
            nights.append(Night(FIRST_DAY + timedelta(sample), [sample], world.citations, True, None))
            counts.append(_count(views, nights[-1].day, drawn, tried_again=False))
            decide(may_end=True)
    return changes


def ceiling_of_counts(
    recent: RecentNights, subject: Subject, nights: Sequence[NightCount], settings: AlertSettings, prefix: str = ""
) -> float:
    """The product's upper bound, taken from the counts: no simulated quote is shown twice."""
    days, z = [count.night for count in nights], NormalDist().inv_cdf(settings.confidence)
    ((ceiling,),) = recent.views.ask(
        """
        SELECT wilson(share(k, n), sum(n) / design_effect(k, n), $z::DOUBLE)
        FROM (
            SELECT sum(hits)::BIGINT AS k, sum(trials)::BIGINT AS n
            FROM night_counts
            WHERE scope = $scope AND subject = $name AND list_contains($days::DATE[], night)
            GROUP BY site
        )
        """,
        {"scope": subject.scope, "name": prefix + subject.name, "days": days, "z": z},
    ).fetchall()
    return float(ceiling)


def alarm_nights(changes: list[StateChange], rule_ids: set[str] = ATTRIBUTION_RULES) -> set[int]:
    return {c.sample for c in changes if c.state == AlertState.RAISED and c.key.partition(":")[0] in rule_ids}


def delays(runs: list[list[StateChange]], first_night: int, rule_ids: set[str] = ATTRIBUTION_RULES) -> list[float]:
    """For each product, on which night of a change it was told: 1 is the first."""
    later = ([night for night in alarm_nights(changes, rule_ids) if night >= first_night] for changes in runs)
    return [min(nights, default=float("inf")) - first_night + 1 for nights in later]


def _nights(world: World, chance: np.random.Generator) -> Iterator[Columns]:
    blocking = chance.beta(UNREADABLE_SHARE, 1 - UNREADABLE_SHARE, SITES)
    weights = POPULARITY * (1 - blocking)
    usual = _site_rates(world, chance)
    usual = _moved(usual, float(np.average(usual, weights=weights)), world.rates[0])
    for night, rate in enumerate(world.rates, start=1):
        if night == world.blocked_from:
            blocking = np.where(chance.random(SITES) < 0.8, 1.0, blocking)
        walled = chance.random(SITES) < (0.95 if chance.random() < world.blocked_nights else 0)
        site_rates = _moved(_site_rates(world, chance) if world.sites_change_nightly else usual, world.rates[0], rate)
        site = chance.choice(SITES, world.citations, p=POPULARITY)
        label = chance.choice(len(LABEL_SHARES), world.citations, p=LABEL_SHARES)
        risk = site_rates[site]
        if world.last_label_rate and night >= world.last_label_rate[0]:
            risk = np.where(label == len(LABEL_SHARES) - 1, _moved(risk, rate, world.last_label_rate[1]), risk)
        yield {
            "site": site,
            "label": label,
            "unreadable": (chance.random(world.citations) < blocking[site]) | walled[site],
            "down": (chance.random(SITES) < world.down_sites)[site],
            "failed": chance.random(world.citations) < risk,
        }


def _site_rates(world: World, chance: np.random.Generator) -> Floats:
    mean = world.rates[0]
    if not world.correlation:
        return np.full(SITES, mean)
    weight = 1 / world.correlation - 1
    return chance.beta(mean * weight, (1 - mean) * weight, SITES)


def _moved(rates: Floats, mean: float, new_mean: float) -> Floats:
    return rates * new_mean / mean if new_mean <= mean else 1 - (1 - rates) * (1 - new_mean) / (1 - mean)


def _count(views: Views, day: date, nights: list[Columns], *, tried_again: bool) -> pa.Table:
    """One query serves all products, so each subject's name begins with its product's number."""
    columns = {name: np.concatenate([night[name] for night in nights]) for name in nights[0]}
    views.attach("drawn", pa.table(columns | {"product": np.repeat(np.arange(len(nights)), len(nights[0]["site"]))}))
    return views.connection.sql(
        """
        SELECT
            $day AS night, 'not_on_page' AS measure, 'quote' AS kind, scope,
            product || '/' || CASE scope WHEN 'all' THEN '' WHEN 'label' THEN 'model=' || label ELSE site || '' END
                AS subject,
            site,
            count_if(is_read AND failed)::BIGINT AS hits,
            count_if(is_read)::BIGINT AS trials,
            count_if(NOT is_read)::BIGINT AS untried
        FROM (SELECT *, NOT unreadable AND ($tried_again OR NOT down) AS is_read FROM drawn),
            (VALUES ('all'), ('label'), ('site')) AS scopes (scope)
        GROUP BY scope, subject, site
        """,
        params={"day": day, "tried_again": tried_again},
    ).to_arrow_table()


def _weigh_all(recent: RecentNights, settings: Settings, ledgers: list[Ledger]) -> dict[int, list[Evidence]]:
    histories = [
        replace(history, subject=history.subject._replace(name=f"{product}/{history.subject.name}"))
        for product, ledger in enumerate(ledgers)
        for history in rules.histories(ledger, recent)
    ]
    by_product = defaultdict(list)
    for evidence in weigh(recent, settings.alerts, histories):
        product, _, name = evidence.subject.name.partition("/")
        by_product[int(product)].append(replace(evidence, subject=evidence.subject._replace(name=name)))
    return by_product


def _false_alarms(world: World, products: int) -> bool:
    runs = simulate(world, products, seed=1)
    nights = products * len(world.rates)
    alarms = sum(len(alarm_nights(changes)) for changes in runs)
    by_rule = {rule: sum(len(alarm_nights(each, {rule})) for each in runs) for rule in sorted(ATTRIBUTION_RULES)}
    print(f"  {alarms} alarms in {nights:,} nights, {100 * alarms / nights:.2f} in 100: {by_rule}")
    return alarms / nights < 0.01


def false_recoveries(runs: list[list[StateChange]], nights: int) -> tuple[int, int]:
    """How often the threshold alert recovered, and on how many nights it was open and so could have."""
    recoveries = open_nights = 0
    for changes in runs:
        states = [change.sample for change in changes if change.key == "threshold:quote"]
        raised, ended = states[::2], states[1::2]
        recoveries += len(ended)
        open_nights += sum(end - start for start, end in zip(raised, [*ended, nights], strict=False))
    return recoveries, open_nights


def _stays_open(world: World, products: int) -> bool:
    recoveries, nights = false_recoveries(simulate(world, products, seed=3), len(world.rates))
    print(f"  {recoveries} recoveries in {nights:,} nights with the alert open, {100 * recoveries / nights:.2f} in 100")
    return recoveries / nights < 0.01


def _caught(world: World) -> bool:
    runs = simulate(world, 100, seed=2)
    for name, rule_ids in (("any rule", ATTRIBUTION_RULES), ("the threshold rule", {"threshold"})):
        taken = delays(runs, CHANGE_NIGHT, rule_ids)
        within = ", ".join(f"{np.mean([delay <= most for delay in taken]):.0%} by night {most}" for most in (1, 2, 7))
        print(f"  caught by {name} on night {median(taken):g} at the median: {within}")
    ends = [c.sample for run in runs for c in run if c.key == "threshold:quote" and c.state == AlertState.RECOVERED]
    if ends:
        print(f"  {len(ends)} recoveries, by night: {dict(sorted(Counter(ends).items()))}")
    return median(delays(runs, CHANGE_NIGHT)) <= 2


STEADY, BEFORE = [0.064] * 40, [0.064] * (CHANGE_NIGHT - 1)
TWICE = [0.2] * 40

# For each experiment: whether a miss of its target fails the benchmark, and how to run it.
EXPERIMENTS: dict[str, tuple[bool, Callable[[], bool]]] = {
    "steady": (True, lambda: _false_alarms(World(STEADY), 100)),
    "steady-sites-alike": (True, lambda: _false_alarms(World(STEADY, correlation=0), 100)),
    "steady-sites-changing": (True, lambda: _false_alarms(World(STEADY, sites_change_nightly=True), 100)),
    "steady-blocked": (True, lambda: _false_alarms(World(STEADY[:20], blocked_from=CHANGE_NIGHT), 50)),
    "steady-2-a-night": (True, lambda: _false_alarms(World(STEADY, 2), 100)),
    "steady-8-a-night": (True, lambda: _false_alarms(World(STEADY, 8), 100)),
    "steady-30-a-night": (True, lambda: _false_alarms(World(STEADY, 30), 100)),
    "steady-150-a-night": (True, lambda: _false_alarms(World(STEADY, 150), 100)),
    "steady-blocked-nights": (True, lambda: _false_alarms(World(STEADY, blocked_nights=0.3), 50)),
    "steady-second-tries": (True, lambda: _false_alarms(World(STEADY, down_sites=0.3), 50)),
    "twice": (True, lambda: _stays_open(World(TWICE), 25)),
    "twice-2-a-night": (True, lambda: _stays_open(World(TWICE, 2), 100)),
    "twice-8-a-night": (True, lambda: _stays_open(World(TWICE, 8), 100)),
    "twice-30-a-night": (True, lambda: _stays_open(World(TWICE, 30), 100)),
    "twice-blocked-nights": (True, lambda: _stays_open(World(TWICE, 100, blocked_nights=0.3), 50)),
    "twice-second-tries": (True, lambda: _stays_open(World(TWICE, 100, down_sites=0.3), 50)),
    "at-threshold": (False, lambda: _false_alarms(World([0.10] * 40), 25)),
    "rise-to-15": (True, lambda: _caught(World(BEFORE + [0.15] * 7 + [0.064] * 4))),
    "jump-2-to-8": (False, lambda: _caught(World([0.02] * len(BEFORE) + [0.08] * 7))),
    "one-label-to-30": (False, lambda: _caught(World(STEADY[:21], last_label_rate=(CHANGE_NIGHT, 0.3)))),
}


def main(names: Sequence[str]) -> int:
    missed = []
    for name in names or EXPERIMENTS:
        print(name, flush=True)
        is_required, run = EXPERIMENTS[name]
        if not run() and is_required:
            missed.append(name)
    if missed:
        print("Missed:", ", ".join(missed))
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
