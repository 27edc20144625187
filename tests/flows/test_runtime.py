import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from citewatch.flows import runtime
from citewatch.schemas.errors import CitewatchError
from tests.support.stores import settings_for

pytestmark = pytest.mark.slow


def fill_the_disk(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))


def test_prefects_state_keeps_off_a_full_disk(store, tmp_path, monkeypatch):
    fill_the_disk(monkeypatch)
    with runtime.prefect_runtime(settings_for(store)):
        assert not Path(os.environ["PREFECT_HOME"]).is_relative_to(tmp_path)


def test_a_disk_that_fills_under_the_server_is_named(store, monkeypatch):
    expected = pytest.raises(CitewatchError, match=r"store\.prefect: the disk is full")
    with expected, runtime.prefect_runtime(settings_for(store)):
        fill_the_disk(monkeypatch)
        raise RuntimeError("500 Internal Server Error")
