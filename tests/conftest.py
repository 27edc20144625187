import os
import signal
import socket

import pytest

from citewatch.demo.web import Web
from citewatch.warehouse.store import Store

# A shell starts background jobs with SIGINT ignored, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("CITEWATCH_", "PREFECT_")):
            monkeypatch.delenv(name)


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
