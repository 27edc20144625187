"""Times the choice of re-checks and the drift report on a generated store.

    python -m benchmarks.drift_scaling STORE [--citations 10000] [--nights 365]

It fills STORE up to that many nights. Each night re-checks a quarter of the samples that are 1, 7, 30 and 90 days old,
so that a backlog builds up as it does under the default budget.
"""

import argparse
import time
from collections.abc import Callable
from datetime import date, timedelta

from benchmarks.dashboard_scaling import add_night
from citewatch.demo.web import Web
from citewatch.schemas.settings import Settings
from citewatch.schemas.settings.recheck import RecheckSettings
from citewatch.schemas.tables.derived import ALL_JUDGEMENTS
from citewatch.schemas.tables.rechecks import RECHECK_ROUNDS
from citewatch.tasks.drift.recheck import recheck_due
from citewatch.tasks.drift.report import drift_report
from citewatch.tasks.samples import newest_live_sample
from citewatch.warehouse.store import Store

_DAY_ZERO = date(2025, 1, 1)
_DRAWN = """
CREATE TEMP TABLE drawn AS
SELECT * FROM all_judgements JOIN (SELECT citation_id, url FROM citations) USING (citation_id)
WHERE purpose = 'first' AND sample IN (SELECT unnest($samples::BIGINT[])) AND hash(url) % 4 = 0
"""
_JUDGEMENTS = """
SELECT * EXCLUDE (url) REPLACE (
    'recheck' AS purpose, md5(fetch_id || $day) AS fetch_id, $day::DATE::TIMESTAMPTZ AS fetched_at,
    if(hash(url, $day) % 50 = 0, 'not_on_page', verdict) AS verdict
) FROM drawn
"""
_ROUNDS = """
SELECT sample, $day::DATE AS run_day, run_day::TIMESTAMPTZ AS finished_at, $night - sample AS age_days,
    list(url) AS urls, 3 * count(*) AS urls_left
FROM drawn GROUP BY sample
"""


def add_rechecks(store: Store, night: int) -> None:
    samples, day = [night - age for age in RecheckSettings().ages_days], str(_DAY_ZERO + timedelta(night))
    with store.views((min(samples), night)) as views:
        sql = views.connection
        sql.execute(_DRAWN, {"samples": samples})
        judgements = store.write(ALL_JUDGEMENTS, sql.sql(_JUDGEMENTS, params={"day": day}).to_arrow_reader(50_000))
        rounds = store.write(RECHECK_ROUNDS, sql.sql(_ROUNDS, params={"day": day, "night": night}).to_arrow_reader(10))
    store.commit("generate", [judgements, rounds])


def timed(name: str, work: Callable[[], object]) -> None:
    started, cpu_started = time.perf_counter(), time.process_time()
    work()
    print(f"{name}: {time.perf_counter() - started:.2f} s, {time.process_time() - cpu_started:.2f} CPU s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("--citations", type=int, default=10_000)
    parser.add_argument("--nights", type=int, default=2)
    given = parser.parse_args()
    store = Store(given.store)
    for night in range((newest_live_sample(store) or 0) + 1, given.nights + 1):
        add_night(store, night, given.citations, with_text=False)
        add_rechecks(store, night)

    day = _DAY_ZERO + timedelta(given.nights + 1)
    with Web() as web:  # it speaks no TLS, so each fetch fails at once
        fetch = web.fetch_settings(retries=0, outage_sites=0, connect_timeout_s=0.05)
        settings = Settings(store=given.store, fetch=fetch)
        timed("drift report", lambda: drift_report(store, settings))
        timed("a round of 100 URLs", lambda: recheck_due(store, settings, day, budget=100))
        timed("the budget is spent", lambda: recheck_due(store, settings, day, budget=100))


if __name__ == "__main__":
    main()
