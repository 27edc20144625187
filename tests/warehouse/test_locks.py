import json
import socket
import subprocess
import sys
import time
import uuid

import pytest

from citewatch.warehouse.locks import BusyError, only_run
from citewatch.warehouse.storage import Folder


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
