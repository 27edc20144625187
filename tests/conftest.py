import os
import signal
import socket
from functools import partial

import pytest

from citewatch.demo.web import Web
from citewatch.tasks import collect as stream
from citewatch.tasks import further
from citewatch.tasks.examine import examine
from citewatch.tasks.inline import readers
from citewatch.warehouse.store import Store

# A shell starts background jobs with SIGINT ignored, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and parallel workers must agree on the tests' names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("CITEWATCH_", "PREFECT_")) and name != "CITEWATCH_BROWSER":
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True, scope="session")
def no_browser():
    """Only the browser's own tests turn it on, so that the others give the same with or without Chromium."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CITEWATCH_BROWSER", '{"enabled": false}')
        patch.setattr(further, "why_no_browser", lambda _: "this test does not need it")
        yield


@pytest.fixture
def web():
    with Web() as running:
        yield running


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class _ReaderHere:
    is_closed = False

    def __init__(self, settings):
        self.run = lambda function, items: function(items, settings)
        self.wait_until_ready = lambda: None
        self.examine = partial(examine, settings=settings)

    def close(self):
        pass


@pytest.fixture(autouse=True)
def reader_in_this_process(request):
    """The same reader and judge, without half a second to start a process for each of a test's nights.

    The pipeline's own tests, the slow tests and all that run the command use the real process.
    """
    if request.path.name not in (
        "test_collect.py",
        "test_reader_process.py",
        "test_readers.py",
        "test_first_fetch.py",
    ) and not request.node.get_closest_marker("slow"):
        request.getfixturevalue("reader_here")


@pytest.fixture
def reader_here(monkeypatch):
    monkeypatch.setattr(stream, "ReaderProcess", _ReaderHere)
    monkeypatch.setattr(readers, "ReaderProcess", _ReaderHere)
