"""Times `check` and `run` on a generated web whose every reply takes 0.2 s. Linux only, for the memory figure.

    python -m benchmarks.nightly [--citations 10000] [--earlier-nights 365]

With --earlier-nights, it then times the same night, its re-checks, the dashboard and some queries on a store
with that many nights in it.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks.generated_web import answer, write_log
from benchmarks.generated_year import fill
from citewatch.demo.web import Web
from citewatch.warehouse.store import Store

_QUERIES = (
    "SELECT verdict, count(*) FROM judgements GROUP BY ALL",
    "SELECT history, count(*) FROM drift GROUP BY ALL",
    "SELECT day, sum(citations) FROM tallies GROUP BY ALL",
)


def timed(label: str, *arguments: str | Path) -> None:
    started, cpu_before_s, peak_bytes = time.monotonic(), _children_cpu_s(), 0
    command = [sys.executable, "-m", "citewatch", *arguments]
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(command, stdout=output, stderr=output)
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                family = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(member.memory_full_info().pss for member in family))
                process.wait(0.25)
        output.seek(0)
        if process.returncode > 1:
            sys.exit(output.read().decode())
    elapsed_s, cpu_s = time.monotonic() - started, _children_cpu_s() - cpu_before_s
    print(f"{label}: {elapsed_s:.1f} s, {cpu_s:.0f} CPU s, peak {peak_bytes / 2**20:.0f} MiB", flush=True)


def _children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--citations", type=int, default=10_000)
    parser.add_argument("--earlier-nights", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Web() as web:
        log, new, old = Path(name, "log.jsonl"), Path(name, "new"), Path(name, "old")
        write_log(log, options.citations)
        web.fallback = partial(answer, latency_s=0.2)
        os.environ["CITEWATCH_FETCH"] = json.dumps({"allow_private": True, "resolve": web.resolve})
        os.environ["CITEWATCH_RECHECK__AGES_DAYS"] = "[]"

        timed("check", "check", log, "--no-browser")
        timed("run, on a new store", "run", log, "--store", new, "--no-browser")
        if options.earlier_nights:
            fill(Store(old), Store(new), options.earlier_nights)
            timed("report, the first of the old store", "report", "--store", old)
            timed(f"run, after {options.earlier_nights} nights", "run", log, "--store", old, "--no-browser")
            del os.environ["CITEWATCH_RECHECK__AGES_DAYS"]
            timed("run again, with a night's re-checks", "run", log, "--store", old, "--no-browser")
            timed("report", "report", "--store", old, "--out", Path(name, "report"))
            for query in _QUERIES:
                timed(query, "sql", query, "--store", old)


if __name__ == "__main__":
    main()
