"""Time and peak memory of `citewatch freeze` on large logs. Exits 1 past 1 GiB, or if time grows faster than rows."""

import argparse
import csv
import gzip
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

MAX_PEAK_MIB = 1024
MAX_GROWTH_IN_TIME_A_ROW = 1.5
CITATIONS_A_RESPONSE = 5


def triples(count: int) -> Iterator[dict[str, str]]:
    """All distinct, which is the worst case for memory."""
    start = datetime(2026, 3, 1, tzinfo=UTC)
    for number in range(count):
        yield {
            "quote": f"In year {number} the survey found that the tide rose “twice a day” along most of the coast, "
            "and that few of those who lived there had ever measured it",
            "url": f"https://site-{number % 5000}.example/articles/{number // 3}",
            "timestamp": (start + timedelta(seconds=number)).isoformat(),
            "model": f"model-{number % 3}",
        }


def write_jsonl(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in triples(count))


def write_csv(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["quote", "url", "timestamp", "model"])
        writer.writeheader()
        writer.writerows(triples(count))


def write_json(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write('{"data": [')
        file.writelines(("," if number else "") + json.dumps(row) for number, row in enumerate(triples(count)))
        file.write("]}")


def write_responses(path: Path, count: int) -> None:
    """Anthropic's responses, each in a log line, gzipped."""
    with gzip.open(path, "wt", compresslevel=1) as file:
        for number, rows in enumerate(zip(*[triples(count)] * CITATIONS_A_RESPONSE, strict=False)):
            blocks = [
                {"type": "text", "text": "A claim.", "citations": [{"url": row["url"], "cited_text": row["quote"]}]}
                for row in rows
            ]
            response = {"id": f"msg_{number}", "model": "model", "content": blocks, "stop_reason": "end_turn"}
            file.write(json.dumps({"timestamp": rows[0]["timestamp"], "response": response}) + "\n")


WRITERS: dict[str, Callable[[Path, int], None]] = {
    "jsonl": write_jsonl,
    "csv": write_csv,
    "json": write_json,
    "responses": write_responses,
}


def measure(log: Path, count: int) -> tuple[float, float]:
    """CPU seconds and peak MiB of one `freeze`."""
    sample = log.with_name("sample.jsonl")
    command = [sys.executable, "-m", "citewatch", "freeze", str(log), "--out", str(sample)]
    messages = log.with_name("messages")
    with messages.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"freeze ended with status {process.returncode}:\n{messages.read_text()[-500:]}")
    with sample.open("rb") as lines:
        if (kept := sum(1 for _ in lines)) != count:
            sys.exit(f"freeze kept {kept:,} of {count:,} citations")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--rows", nargs="+", type=int, default=[250_000, 1_000_000])
    options = parser.parse_args()
    print("| log | citations | CPU seconds | µs a citation | peak MiB |\n|---|--:|--:|--:|--:|")
    misses = []
    for name in options.formats:
        costs_s = []
        for count in sorted(options.rows):
            with tempfile.TemporaryDirectory() as folder:
                WRITERS[name](log := Path(folder, "log"), count)
                cpu_s, peak_mib = measure(log, count)
            costs_s.append(cpu_s / count)
            print(f"| {name} | {count:,} | {cpu_s:.1f} | {costs_s[-1] * 1e6:.0f} | {peak_mib:.0f} |", flush=True)
            if peak_mib > MAX_PEAK_MIB:
                misses.append(f"{name}: {peak_mib:.0f} MiB")
        if costs_s[-1] > costs_s[0] * MAX_GROWTH_IN_TIME_A_ROW:
            misses.append(f"{name}: time grows faster than rows")
    sys.exit("; ".join(misses) or None)


if __name__ == "__main__":
    main()
