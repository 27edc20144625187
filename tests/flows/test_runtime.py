"""A flow's child process and its server, as the caller of the API meets them."""

import json
import os
import pickle
import shutil
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from citewatch.flows import runs, runtime
from citewatch.flows.local_server import local_server
from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.settings import Settings
from citewatch.warehouse.locks import BusyError
from tests.support.commands import command, descendants, is_alive, start, variables_for, wait_until
from tests.support.pages import TRUE, held_page, story
from tests.support.stores import write_log

WITHOUT_A_MAIN_GUARD = """
import json, logging, os, signal, sys
import citewatch

def state():
    root, ours = logging.getLogger(), logging.getLogger("citewatch")
    loggers = [(each.level, list(each.handlers), each.propagate) for each in (root, ours)]
    return loggers, dict(os.environ), signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)

lines, handler = [], logging.Handler()
handler.emit = lambda record: lines.append((record.getMessage(), hasattr(record, "progress")))
logging.getLogger("citewatch").addHandler(handler)
logging.getLogger("citewatch").setLevel(logging.INFO)
before = state()
result = citewatch.run("log.jsonl", store="store", threshold=0.25)
try:
    citewatch.run("absent.jsonl", store="store")
except citewatch.BadInputError as error:
    refusal = str(error)
assert state() == before
assert "prefect" not in sys.modules
print(json.dumps([result.threshold, result.verdicts["on_page"], refusal, lines]))
"""


@pytest.mark.slow
def test_run_leaves_its_caller_as_it_was_and_hands_it_lines_and_errors(tmp_path, web):
    write_log(tmp_path / "log.jsonl", [(story(web, "http://news.test/"), TRUE)])
    (tmp_path / "script.py").write_text(WITHOUT_A_MAIN_GUARD)
    (tmp_path / "store.prefect").mkdir()
    (tmp_path / "store.prefect/prefect.db").write_text("left half made by a killed run")
    done = command("script.py", program=sys.executable, cwd=tmp_path, env=variables_for(web))
    assert (done.returncode, done.stderr) == (0, "")
    threshold, on_page, refusal, lines = json.loads(done.stdout)
    assert (threshold, on_page, "absent.jsonl" in refusal) == (0.25, 1, True)
    assert ["Pages judged: 1 of 1", True] in lines


@pytest.mark.slow
def test_no_process_outlives_a_killed_run(tmp_path, web):
    release = threading.Event()
    url = held_page(web, "http://slow.test/", release)
    write_log(tmp_path / "log.jsonl", [(url, TRUE)])
    env = variables_for(web, timeout_s=600, total_timeout_s=600)
    with start("run", "log.jsonl", cwd=tmp_path, env=env) as running:
        try:
            wait_until(lambda: running.poll() is not None or web.visits_to(url))
            children = descendants(running)
        finally:
            running.kill()
        assert len(children) >= 2
        wait_until(lambda: not any(map(is_alive, children)))
    release.set()


def test_a_child_that_cannot_import_its_flow_says_why_though_it_ends_before_it_is_asked(tmp_path, monkeypatch):
    monkeypatch.setenv("PREFECT_API_URL", "http://127.0.0.1:1/api")  # so that none is started; nothing connects to it
    answer_of = runtime._answer_of
    monkeypatch.setattr(runtime, "_answer_of", lambda child, *rest: (child.wait(), answer_of(child, *rest))[1])
    with pytest.raises(ModuleNotFoundError, match="absent"):
        runtime.run_flow("absent.flow", Settings(store=str(tmp_path)), {})


def test_an_error_crosses_between_processes_whole(store):
    error = BusyError(store.folder, "nightly")
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy)) == (BusyError, str(error))


def test_secret_blocks_are_in_the_environment_only_during_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "_secret_in", {"targets": "json://127.0.0.1/hook"}.get)
    (tmp_path / "settings.toml").write_text('secret_blocks = {CITEWATCH_NOTIFY = "targets"}')
    with runs.start_run(str(tmp_path / "settings.toml"), None, None) as run:
        assert [each.get_secret_value() for each in run.settings.notify] == [os.environ["CITEWATCH_NOTIFY"]]
    assert "CITEWATCH_NOTIFY" not in os.environ


@pytest.mark.parametrize(("given", "used"), [("*", "*"), ("logs.test", "127.0.0.1,logs.test")])
def test_the_server_is_reached_directly_and_so_is_all_that_was_before(tmp_path, given, used):
    with local_server(tmp_path, variables := os.environ | {"no_proxy": given}, scheduling=False):
        assert variables["no_proxy"] == used


def fill_the_disk(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))


def test_prefects_state_keeps_off_a_full_disk(tmp_path, monkeypatch):
    fill_the_disk(monkeypatch)
    with local_server(tmp_path / "store.prefect", variables := dict(os.environ), scheduling=False):
        assert not Path(variables["PREFECT_HOME"]).is_relative_to(tmp_path)


def test_a_disk_that_fills_under_the_server_is_named(tmp_path, monkeypatch):
    expected = pytest.raises(CitewatchError, match=r"store\.prefect: the disk is full")
    with expected, local_server(tmp_path / "store.prefect", dict(os.environ), scheduling=False):
        fill_the_disk(monkeypatch)
        raise RuntimeError("500 Internal Server Error")
