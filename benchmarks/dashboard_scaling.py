"""Times the publication of the dashboard on a generated store, in which half the quotes are not on their pages.

    python -m benchmarks.dashboard_scaling STORE [--citations 10000] [--nights 365]

It fills STORE up to that many nights, publishing before the last. Then it times, in a fresh process, the last night's
publication and a repeated one.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import duckdb

from citewatch.schemas.settings import Settings
from citewatch.schemas.tables.derived import ALL_JUDGEMENTS, PAGES
from citewatch.schemas.tables.observed import CITATIONS, OCCURRENCES, SAMPLES
from citewatch.tasks.publish.dashboard import publish_dashboard
from citewatch.tasks.samples import newest_live_sample, publish_counts
from citewatch.warehouse.store import Store

_NIGHTS_WITH_TEXT = 8  # the dashboard reads no older page

# One wide row a citation, with the columns of every table. Each has a page of its own, with 8 kB of text.
_NIGHT = """
CREATE OR REPLACE TABLE night AS
SELECT
    $sample AS sample, sha256($sample || '/' || i) AS citation_id, citation_id[:32] AS fetch_id,
    DATE '2025-01-01' + $sample::INTEGER AS day, day::TIMESTAMPTZ AS cited_at, true AS time_logged, 'quote' AS kind,
    'site' || hash(i, $sample) % 1000 || '.test' AS site, site AS host, 'https://' || host || '/' || i AS url,
    repeat('some quoted words ', 8) || i AS quote, i::VARCHAR AS ref, 'log.jsonl' AS source, i AS line,
    MAP {'model': 'model-' || i % 3, 'provider': 'provider-' || i % 2, 'opened': (i % 5 = 0)::VARCHAR} AS labels,
    'first' AS purpose, cited_at AS fetched_at, cited_at AS judged_at, '1' AS judge_version, 'en' AS language,
    if(i % 2, 'not_on_page', 'on_page') AS verdict, if(i % 2, 'altered', 'verbatim') AS outcome, outcome AS rule,
    0.9 AS match_fraction, false AS artefact, 8000 AS page_chars, quote AS passage, url AS passage_link,
    to_json([[quote, quote], ['4.2', '42']])::VARCHAR AS diff,
    $sample::VARCHAR AS sample_sha256, day AS run_day, false AS archive_only, $citations AS citations,
    0 AS duplicates, 0 AS rejected
FROM range($citations) AS numbers (i)
"""


def add_night(store: Store, sample: int, citations: int, *, with_text: bool) -> None:
    with duckdb.connect() as connection:
        connection.execute(_NIGHT, {"sample": sample, "citations": citations})
        night = connection.table("night").select("*, repeat(citation_id[:15] || ' ', 500) AS text")
        files = []
        for table in (SAMPLES, CITATIONS, OCCURRENCES, ALL_JUDGEMENTS, *([PAGES] if with_text else [])):
            columns = ", ".join(name if name in night.columns else f"NULL AS {name}" for name in table.schema.names)
            rows = night.select(columns).limit(1 if table is SAMPLES else citations)
            files.append(store.write(table, rows.to_arrow_reader(10_000)))
    store.commit("generate", files)
    publish_counts(store, sample)


def measure(location: str) -> None:
    for name in ("a new night", "repeated"):
        started, cpu_started = time.perf_counter(), time.process_time()
        publish_dashboard(Store(location), Settings())
        print(f"{name}: {time.perf_counter() - started:.2f} s, {time.process_time() - cpu_started:.2f} CPU s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"peak memory: {peak >> (20 if sys.platform == 'darwin' else 10)} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("--citations", type=int, default=10_000)
    parser.add_argument("--nights", type=int, default=1)
    given = parser.parse_args()
    store = Store(given.store)
    # The process starts now, because it would inherit the peak memory of the generating.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        fresh.submit(int).result()
        for sample in range((newest_live_sample(store) or 0) + 1, given.nights + 1):
            if 1 < sample == given.nights:
                publish_dashboard(store, Settings())
            add_night(store, sample, given.citations, with_text=sample > given.nights - _NIGHTS_WITH_TEXT)
        fresh.submit(measure, given.store).result()


if __name__ == "__main__":
    main()
