import json
import socket
import subprocess
import sys
import threading
import time
import uuid

import pytest

from citewatch.schemas.errors import CitewatchError
from citewatch.warehouse import locks
from citewatch.warehouse.locks import BusyError, only_run
from citewatch.warehouse.storage import Folder
from citewatch.warehouse.store import Store


@pytest.fixture(params=["disk", "object store"])
def folder(request, tmp_path):
    return Folder(tmp_path if request.param == "disk" else f"memory://{uuid.uuid4().hex}")


def test_only_the_same_flow_is_refused_and_only_meanwhile(folder):
    refusal = pytest.raises(BusyError, match="Another nightly run")
    with only_run(folder, "nightly"), only_run(folder, "backfill"), refusal, only_run(folder, "nightly"):
        pass
    with only_run(folder, "nightly"):
        pass


def dead_pid():
    process = subprocess.Popen([sys.executable, "-c", ""])
    process.wait()
    return process.pid


@pytest.mark.parametrize(
    ("host", "remaining_s", "taken_over"),
    [("elsewhere", 100, False), ("elsewhere", -1, True), (socket.gethostname(), 100, True)],
    ids=["unexpired", "expired", "holder died on this host"],
)
def test_a_lease_is_taken_over_only_from_a_holder_that_is_gone(host, remaining_s, taken_over):
    folder = Folder(f"memory://{uuid.uuid4().hex}")
    lease = {"host": host, "pid": dead_pid(), "expires_at": time.time() + remaining_s}
    folder.create("locks/nightly/0000000007", json.dumps(lease).encode())
    try:
        with only_run(folder, "nightly"):
            got_it = True
    except BusyError:
        got_it = False
    assert got_it == taken_over


def test_a_lease_is_still_renewed_after_an_error_of_the_storage_client(monkeypatch):
    folder, failures, renewed = Folder(f"memory://{uuid.uuid4().hex}"), [RuntimeError("no route")], threading.Event()

    def replace(_name, _content):
        if failures:
            raise failures.pop()
        renewed.set()

    monkeypatch.setattr(locks, "LEASE_S", 0.1)
    monkeypatch.setattr(folder, "replace", replace)
    with only_run(folder, "nightly"):
        assert renewed.wait(30)


def test_a_run_that_lost_its_lease_commits_no_more():
    location = f"memory://{uuid.uuid4().hex}"
    store = Store(location)
    with only_run(Folder(location), "nightly"):
        store.commit("test", cursors={"source": "1"})
        store.folder.create("locks/nightly/0000000002", b"of a run on another host")
        with pytest.raises(CitewatchError, match="Another nightly run took over"):
            store.commit("test", cursors={"source": "2"})
        Store(f"{location}-other").commit("test", cursors={"source": "1"})
    assert store.snapshot().cursors == {"source": "1"}
