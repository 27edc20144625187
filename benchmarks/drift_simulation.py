"""Seeded simulations of the drift tests, through the SQL and the Python that the product runs.

Run it as `python -m benchmarks.drift_simulation`. The tests run the same worlds with fewer trials.
"""

import argparse
import tempfile
from dataclasses import dataclass, replace
from statistics import median

import numpy as np
import pyarrow as pa

from citewatch.schemas.drift import AgeTrend, PairedDrift
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.analysis.drift import ONE_SIDED_LEVEL, age_trend, paired_result
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views

_BUCKET_EDGES = (0, 8, 15)


@dataclass(frozen=True)
class World:
    """By default it has the size of the audit that the demo reproduces, and nothing changes in it."""

    pairs: int = 513
    sites: int = 310
    quotes_per_page: int = 1
    miss_rate_by_age: tuple[float, float, float] = (0.064, 0.064, 0.064)  # when the citation was made; youngest first
    flicker: float = 0.005  # of fetches, which get a variant of the page without the quote
    lost_pages: float = 0.0  # edited between the two fetches
    flickering_sites: float = 0.0  # of sites at each fetch, which serve all their pages without the quotes


WORLDS = {
    "nothing changes": World(),
    "the product improved": World(miss_rate_by_age=(0.04, 0.08, 0.12)),
    "pages flicker often": World(flicker=0.05),
    "whole sites flicker": World(flickering_sites=0.03),
    "3 sites, 4 quotes a page": World(sites=3, quotes_per_page=4, flicker=0.03),
    "5% of pages lose the quote": World(lost_pages=0.05),
    "10,000 pairs, 0.5% lose it": World(pairs=10_000, sites=1250, quotes_per_page=2, lost_pages=0.005),
}


def trial(views: Views, world: World, chance: np.random.Generator) -> tuple[PairedDrift, AgeTrend]:
    pages = world.pairs // world.quotes_per_page
    popularity = 1 / (np.arange(world.sites) + 4)
    page = np.repeat(np.arange(pages), world.quotes_per_page)
    site = chance.choice(world.sites, pages, p=popularity / popularity.sum())[page]
    bucket = chance.choice(len(_BUCKET_EDGES), pages, p=(0.31, 0.52, 0.17))[page]
    carelessness = chance.gamma(2, 1 / 2, world.sites)[site]  # failures cluster by site
    is_true = chance.random(len(page)) >= np.array(world.miss_rate_by_age)[bucket] * carelessness

    def fetch() -> np.ndarray:
        page_shows = (chance.random(pages) >= world.flicker)[page]
        return np.asarray(is_true & page_shows & (chance.random(world.sites) >= world.flickering_sites)[site])

    first, later = fetch(), fetch() & (chance.random(pages) >= world.lost_pages)[page]
    shared = {"kind": [Kind.QUOTE.value] * len(page), "site": site.astype(str)}
    verdicts = {"first_verdict": _verdicts(first), "later_verdict": _verdicts(later), "same_judge": page >= 0}
    ages = {"from_days": np.array(_BUCKET_EDGES)[bucket], "to_days": pa.nulls(len(page), pa.int64())}
    views.attach("pairs", pa.table(shared | {"url": page.astype(str)} | verdicts))
    citations = pa.table(shared | ages | {"found": first.astype(int), "judged": np.ones(len(page), int)})
    counts = citations.group_by([*shared, *ages]).aggregate([("found", "sum"), ("judged", "sum")])
    views.attach("age_counts", counts.rename_columns({"found_sum": "found", "judged_sum": "judged"}))
    return paired_result(views, Kind.QUOTE), age_trend(views, Kind.QUOTE)


def _verdicts(is_found: np.ndarray) -> np.ndarray:
    return np.where(is_found, "on_page", "not_on_page")


@dataclass(frozen=True)
class Findings:
    called_drift: float  # the share of trials
    falls_with_age: float
    smallest_detectable: float  # the median of what the paired result stated


def simulate(world: World, trials: int, seed: int = 0) -> Findings:
    chance = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as folder, Store(folder).views() as views:
        results = [trial(views, world, chance) for _ in range(trials)]
    falls = sum((trend.fall or 0) > 0 and (trend.p_value or 0) < 2 * ONE_SIDED_LEVEL for _, trend in results)
    smallest = median(paired.smallest_detectable or 1 for paired, _ in results)
    return Findings(sum(paired.is_drift for paired, _ in results) / trials, falls / trials, smallest)


def with_stated_drift(world: World, stated: float) -> World:
    """The world with a net loss of that share of all pairs. Only quotes that were on their page can be lost."""
    return replace(world, lost_pages=stated / (1 - world.miss_rate_by_age[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    trials = parser.parse_args().trials
    print(f"{'world':<30}{'called drift':>14}{'falls with age':>16}{'stated smallest':>17}{'found if planted':>18}")
    for name, world in WORLDS.items():
        found = simulate(world, trials)
        line = f"{name:<30}{found.called_drift:>14.1%}{found.falls_with_age:>16.1%}{found.smallest_detectable:>17.1%}"
        if not world.lost_pages:
            line += f"{simulate(with_stated_drift(world, found.smallest_detectable), trials).called_drift:>18.1%}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
