"""Times the search for twins in a generated sample, without its fetching and judging.

    python -m benchmarks.twin_scaling [--citations 10000]

Each page has 11 kB of text and two citations, one of them not on the page. Each text recurs on ten pages. One miss in
eight is a sentence of another text, and the others have a word changed.
"""

import argparse
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime

from citewatch.schemas.identities import citation_id
from citewatch.schemas.log_rows import LogRow
from citewatch.schemas.pages import Format, Page, VisibleText
from citewatch.schemas.replies import Purpose, Reply
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Kind, Outcome, Verdict
from citewatch.tasks.followups.twins.search import find_twins
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.jobs import Cited, Examined, Job
from citewatch.tasks.recorder import Recorder
from citewatch.warehouse.store import Store

_COPIES, _LINES, _WORDS = 10, 85, 20
_FINDINGS = [(Verdict.ON_PAGE, Outcome.VERBATIM), (Verdict.NOT_ON_PAGE, Outcome.ALTERED)]


def generate(store: Store, pages: int) -> int:
    """Returns how many twins it planted."""
    chance, now = random.Random(0), datetime.now(UTC)
    vocabulary = ["".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(2, 9))) for _ in range(20_000)]
    texts = [[" ".join(chance.choices(vocabulary, k=_WORDS)) for _ in range(_LINES)] for _ in range(pages // _COPIES)]
    rows = []
    with Recorder(store, "1") as recorder:
        for n in range(pages):
            url, lines = f"http://site{n // 4}.test/{n}", texts[n % len(texts)]
            words = chance.choice(lines[:10]).split()
            altered = " ".join([*words[:9], "changed", *words[10:]])
            quotes = [lines[-1], altered if n % 8 else chance.choice(texts[(n + 1) % len(texts)][:-1])]
            rows += [LogRow(url, quote, Kind.QUOTE, now, "generated", n) for quote in quotes]
            cited = [Cited(1, citation_id(url, quote, now.date()), quote) for quote in quotes]
            page = Page(VisibleText("\n".join([*lines, f"Edition {n}"])), format=Format.HTML)
            job = Job(Reply(url, now, 200), cited, Purpose.FIRST)
            of_page = {"fetch_id": job.fetch_id, "purpose": job.purpose, "fetched_at": now, "judged_at": now}
            judgements = [
                of_page | {"sample": 1, "citation_id": each.citation_id, "verdict": verdict, "outcome": outcome}
                for each, (verdict, outcome) in zip(cited, _FINDINGS, strict=True)
            ]
            recorder.add(job, Examined(page, None, {"quote": judgements}))
            recorder.commit(only_if_full=True)
    freeze(store, rows, now.date())
    return len(range(0, pages, 8))


def measure(location: str) -> None:
    store, started = Store(location), time.process_time()
    find_twins(store, Settings(), 1)
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with store.views() as views:
        ((found,),) = views.ask("SELECT count(*) FROM twins").fetchall()
    print(f"{found:,} found in {seconds:.1f} CPU s, peak memory {peak >> (20 if sys.platform == 'darwin' else 10)} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--citations", type=int, default=10_000)
    pages = parser.parse_args().citations // 2
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        fresh.submit(int).result()  # started later, it would inherit the peak memory of the generating
        print(f"{generate(Store(folder), pages):,} twins planted", flush=True)
        fresh.submit(measure, folder).result()


if __name__ == "__main__":
    main()
