"""The command, from end to end, with Prefect."""

import json
import os
import subprocess
import sys
import time

import pytest

from citewatch.demo.web import Resource
from citewatch.warehouse.locks import only_run
from tests.support.archives import QUOTE, WITH_QUOTE, WITHOUT_QUOTE, Wayback, http, warc_record, write_warc
from tests.support.stores import query, write_log

pytestmark = pytest.mark.slow

COMMAND = [sys.executable, "-m", "citewatch", "backfill", "--store", "store"]
URLS = [f"http://news.test/{n}" for n in range(12)]


def test_old_log_is_judged_from_damaged_warcs_while_the_nightly_flow_runs(store, tmp_path):
    write_log(tmp_path / "old.jsonl", [(url, QUOTE) for url in URLS[:3]])
    write_warc(tmp_path / "a.warc", warc_record(URLS[0], http(WITH_QUOTE)), b"junk")
    write_warc(tmp_path / "b.warc.gz", warc_record(URLS[1], http(WITHOUT_QUOTE), 2))
    with only_run(store.folder, "nightly"):
        arguments = ["old.jsonl", "--warc", "a.warc", "b.warc.gz", "--from", "2026-08-01"]
        done = subprocess.run([*COMMAND, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "3 new citations (0 duplicates, 0 rejected rows)" in done.stdout
    assert "dashboard/index.html" in done.stdout
    assert "2 with a new capture, 1 with no capture" in done.stdout
    assert "50.00% (1 of 2;" in done.stdout
    assert "a.warc, byte" in done.stdout


def test_killed_run_resumes_and_a_failing_archive_gives_status_4(store, web, tmp_path):
    wayback = Wayback(web)
    for url in URLS:
        wayback.add(url, WITH_QUOTE)
    write_log(tmp_path / "old.jsonl", [(url, QUOTE) for url in URLS])
    command = [*COMMAND, "old.jsonl", "--archive", wayback.base, "--json"]
    quick = {"CITEWATCH_ARCHIVE__COMMIT_EVERY_S": "0.2", "CITEWATCH_FETCH__RETRIES": "0"}
    options = {"cwd": tmp_path, "env": os.environ | quick, "stdout": subprocess.PIPE}

    def judged():
        return query(store, "SELECT count(*) FROM all_judgements")[0][0]

    wayback.trouble = lambda visit: visit.path.endswith(URLS[5]) and Resource(status=503, delay_s=300)
    with subprocess.Popen(command, **options) as run:
        while judged() < len(URLS) - 1 and run.poll() is None:
            time.sleep(0.5)
        run.kill()

    wayback.trouble = lambda visit: visit.path.endswith(URLS[5]) and Resource(status=503)
    failed = subprocess.run(command, **options)
    assert (failed.returncode, json.loads(failed.stdout)["search"]["asked"]) == (4, 1)

    wayback.trouble = lambda visit: None
    finished = subprocess.run(command, **options)
    (sample,) = json.loads(finished.stdout)["archive_only"]
    assert (finished.returncode, sample["archived"]["verdicts"]["on_page"], judged()) == (0, len(URLS), len(URLS))
