"""Builds stores through the nightly flow's own steps, which need no Prefect server outside a flow run."""

import json
from datetime import UTC, date, datetime, time
from pathlib import Path

import pyarrow.parquet as pq

from citewatch.flows.nightly import finish_night, holding_the_store
from citewatch.flows.runs import Run
from citewatch.schemas.log_rows import LogRow
from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import ALL_TALLIES
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.checks.version import judge_version
from citewatch.tasks.examine import examine
from citewatch.tasks.followups.first_fetch import fetch_and_judge
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.recorder import Recorder
from citewatch.tasks.samples import load_counts

DAY = date(2026, 8, 1)


def settings_for(store, web=None, **changes):
    fetch = {"fetch": web.fetch_settings()} if web else {}
    return Settings(**{"store": store.folder.location} | fetch | changes)


def log_row(url, quote, day=DAY, *, kind=None, ref=None, line=1, **labels):
    cited_at = day and datetime.combine(day, time(12), UTC)
    return LogRow(url, quote, kind or (Kind.QUOTE if quote else Kind.LINK), cited_at, "log.jsonl", line, ref, labels)


def write_log(path, pairs, timestamp="2026-08-01T12:00:00Z"):
    rows = (json.dumps({"url": url, "quote": quote, "timestamp": timestamp}) + "\n" for url, quote in pairs)
    Path(path).write_text("".join(rows))
    return str(path)


def night(store, settings, rows, day=DAY):
    """Takes the rows through the nightly flow's own steps. Returns the sample's number."""
    return night_result(store, settings, rows, day).sample


def night_result(store, settings, rows, day=DAY):
    run = Run(settings, day)
    run.store = store
    with holding_the_store(run):
        return finish_night(run, freeze(store, rows, day))


def judge(store, settings, rows):
    """Freezes and judges the rows, which is far cheaper than a night. Returns the sample's number."""
    sample = freeze(store, rows, DAY).sample
    fetch_and_judge(store, settings, sample)
    return sample


def close_sample(store, sample):
    """Writes a sample's tallies without the quality gate, for tests that only need a closed sample."""
    with store.views(sample) as views:
        load_counts(views, sample, anew=True)
        tallies = store.write(ALL_TALLIES, views.batches("steps/samples/new_tallies", now=datetime.now(UTC)))
    store.commit("tally", [tallies])


def record(store, settings, jobs):
    """Judges and commits replies that the test made itself, at any time that it likes, in this process."""
    with Recorder(store, judge_version(settings.read)) as recorder:
        for job, examined in zip(jobs, examine(jobs, settings), strict=True):
            recorder.add(job, examined)


def query(store, sql, *parameters):
    with store.views() as views:
        return views.ask(sql, parameters).fetchall()


def files_with(marker, *folders):
    """The files that hold the marker, also inside Parquet's compression."""

    def holds(path):
        if path.suffix == ".parquet":
            return marker in str(pq.read_table(path).to_pylist())
        return marker.encode() in path.read_bytes()

    return [path for folder in folders for path in Path(folder).rglob("*") if path.is_file() and holds(path)]
