"""The nightly flow on a real Dask cluster, with a store on disk and on a real S3 server."""

import json
import os
import signal
import socket
import threading
from contextlib import ExitStack, contextmanager

import pytest

import citewatch
from citewatch.warehouse.store import Store
from tests.support.commands import BIN, command, start, variables_for, wait_until
from tests.support.pages import INVENTED, TRUE, held_page, story
from tests.support.programs import free_ports, serving
from tests.support.s3 import s3_server
from tests.support.stores import query, write_log

pytestmark = pytest.mark.slow
JUDGEMENTS = "SELECT citation_id, verdict, outcome, rule, passage, page_sha256 FROM judgements ORDER BY ALL"


@contextmanager
def two_workers(folder):
    """Yields the scheduler's address and a client."""
    from distributed import Client  # `make test` collects this file without Dask

    port, http_port = free_ports(2)
    address = f"tcp://127.0.0.1:{port}"
    on_loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address"]
    with ExitStack() as stack:

        def run(name, arguments, is_ready):
            options = {"log": folder / f"{name}.log", "is_ready": is_ready, "stop_signal": signal.SIGKILL}
            stack.enter_context(serving([BIN / "dask", *arguments], **options))

        run(
            "scheduler",
            ["scheduler", "--port", str(port), *on_loopback, f"127.0.0.1:{http_port}"],
            lambda: socket.create_connection(("127.0.0.1", port)).close(),
        )
        for n in range(2):
            run(f"worker{n}", ["worker", address, "--nthreads", "1", "--no-nanny", *on_loopback, "127.0.0.1:0"], int)
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=240)
        yield address, client


@pytest.fixture(params=["disk", "s3"])
def location(request, tmp_path):
    if request.param == "disk":
        yield str(tmp_path / "store")
    else:
        with s3_server() as server:
            yield f"s3://{server.bucket}/store"


def test_two_workers_judge_as_one_process_does_and_survive_the_loss_of_one(tmp_path, web, location):
    release = threading.Event()
    urls = [story(web, f"http://site{site}.test/{n}", f"No. {site}, {n}") for site in range(16) for n in range(4)]
    urls += [held_page(web, f"http://site{site}.test/held", release) for site in range(16)]
    log = write_log(tmp_path / "log.jsonl", [(url, quote) for url in urls for quote in (TRUE, INVENTED)])
    env = variables_for(web, timeout_s=600, total_timeout_s=600) | {"CITEWATCH_ARCHIVE__COMMIT_EVERY_S": "0.2"}
    store = Store(location)
    with two_workers(tmp_path) as (address, client):
        on_dask = env | {"CITEWATCH_WORKERS__DASK_ADDRESS": address}
        running = start("run", log, "--store", location, "--json", cwd=tmp_path, env=on_dask)
        try:
            wait_until(lambda: running.poll() is not None or query(store, "SELECT * FROM fetches"), every_s=0.5)
            wait_until(lambda: running.poll() is not None or all(client.processing().values()))
            most_at_once = max(web.most_at_once.values(), default=0)  # a dead worker's requests stay open at the web
            os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)
            release.set()
            stdout, stderr = running.communicate(timeout=300)
        finally:
            running.kill()
    assert running.returncode == 1, stderr
    assert most_at_once <= 2
    assert citewatch.verify(store=location).problems == []
    assert store.folder.read("dashboard/index.html")

    alone = command("run", log, "--store", "alone", "--json", cwd=tmp_path, env=env)
    assert json.loads(alone.stdout)["outcomes"] == json.loads(stdout)["outcomes"]
    assert query(store, JUDGEMENTS) == query(Store(tmp_path / "alone"), JUDGEMENTS)
