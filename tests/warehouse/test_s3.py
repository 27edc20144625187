"""The store's guarantees on a real S3 server."""

import subprocess
import sys

import pytest

import citewatch
from citewatch.warehouse.locks import BusyError, only_run
from citewatch.warehouse.store import Store
from tests.support.pages import mixed_pairs
from tests.support.s3 import s3_server
from tests.support.stores import log_row, night, query, settings_for

pytestmark = pytest.mark.slow

RACER = """
import sys
from citewatch.schemas.tables import REJECTS
from citewatch.warehouse.store import Store

store = Store(sys.argv[1])
files = [store.write_rows(REJECTS, [{"cause": f"{sys.argv[2]}{n}"}]) for n in range(15)]
print(flush=True)
input()
for file in files:
    store.commit("race", [file])
"""


@pytest.fixture
def store():
    with s3_server() as server:
        yield Store(f"s3://{server.bucket}/store")


def test_racing_commits_from_several_processes_all_count(store):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    racers = [subprocess.Popen([sys.executable, "-c", RACER, store.folder.location, name], **pipes) for name in "abcd"]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.write(b"\n")
        racer.stdin.flush()
    assert [racer.communicate() and racer.returncode for racer in racers] == [0] * 4
    assert query(store, "SELECT count(*), count(DISTINCT cause) FROM rejects") == [(60, 60)]
    assert store.snapshot().number == 60


def test_a_night_is_published_pruned_and_verified_there(store, web):
    location = store.folder.location
    for name in ("first", "second"):
        night(store, settings_for(store, web), [log_row(*pair) for pair in mixed_pairs(web, name)])
    with only_run(store.folder, "nightly"), pytest.raises(BusyError):
        citewatch.prune(store=location, keep_days=0)
    assert citewatch.report(store=location) == f"{location}/dashboard/index.html"
    assert citewatch.prune(store=location, keep_days=0).files_waiting > 0
    assert store.folder.names_in("data/bodies") != []
    citewatch.prune(store=location, archive={"grace_s": 0})
    assert store.folder.names_in("data/bodies") == []
    assert citewatch.verify(store=location).problems == []
    assert citewatch.sql("SELECT count(*) AS n FROM judgements", store=location) == [{"n": 8}]
