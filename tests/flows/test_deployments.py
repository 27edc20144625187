"""Scheduled runs: from prefect.yaml on a real server and worker, and through `citewatch schedule`."""

import json
import os
import shutil
import signal
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

from citewatch.warehouse.store import Store
from tests.support.commands import BIN, command, descendants, is_alive, start, variables_for, wait_until
from tests.support.pages import TRUE, story
from tests.support.programs import free_ports
from tests.support.stores import files_with, query, write_log

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
TOKEN = "Zq7secretToken"
NOTHING_OUTSIDE = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_UI_ENABLED": "false",
}
SAVE_SECRET = f"from prefect.blocks.system import Secret; Secret(value='{TOKEN}').save('log-token')"


@contextmanager
def in_background(*arguments, log, **options):
    """A worker can hang on SIGTERM, so the process group that we started is killed."""
    with log.open("w") as output:
        process = start(*arguments, stdout=output, stderr=subprocess.STDOUT, process_group=0, **options)
    try:
        yield process
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def ask(url, body=None, method=None):
    """None while the server, or what is asked for, is not there yet."""
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(url, body and json.dumps(body).encode(), headers, method=method)
    try:
        with urllib.request.urlopen(request) as reply:
            return json.loads(reply.read() or "null")
    except OSError as error:
        database_is_busy = getattr(error, "code", None) == 503
        return ask(url, body, method) if database_is_busy else None


def test_a_schedule_from_prefect_yaml_fills_the_store_and_a_failed_run_shows_as_failed(tmp_path, web):
    project, (port,) = tmp_path / "project", free_ports(1)
    project.mkdir()
    api = f"http://127.0.0.1:{port}/api"
    env = (
        NOTHING_OUTSIDE
        | variables_for(web)
        | {
            "PREFECT_HOME": str(tmp_path / "prefect"),
            "PREFECT_API_URL": api,
            "PREFECT_WORKER_QUERY_SECONDS": "1",
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        }
    )
    prefect = {"program": BIN / "prefect", "cwd": project, "env": env}
    rows = [{"url": story(web, "http://news.test/"), "quote": TRUE, "timestamp": "2026-08-01T12:00:00Z"}]
    endpoint = web.serve("/citations", json.dumps(rows))
    (project / "citewatch.toml").write_text(
        f'store = "store"\nsecret_blocks = {{LOG_TOKEN = "log-token"}}\n'
        f'[[sources]]\nname = "api"\nurl = "{endpoint}"\ntoken_env = "LOG_TOKEN"\n'
    )
    shutil.copy(ROOT / "prefect.yaml", project)

    def ended(**flow_runs):
        state = {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}}
        return ask(f"{api}/flow_runs/filter", {"flow_runs": state | flow_runs})

    def run_now(deployment, **parameters):
        run = ask(f"{api}/deployments/{deployments[deployment]['id']}/create_flow_run", {"parameters": parameters})
        return wait_until(lambda: ended(id={"any_": [run["id"]]}), every_s=1)[0]["state"]

    with in_background(
        "server", "start", "--host", "127.0.0.1", "--port", port, log=tmp_path / "server.log", **prefect
    ):
        wait_until(lambda: ask(f"{api}/health"), every_s=0.5)
        assert command("-c", SAVE_SECRET, **prefect | {"program": sys.executable}).returncode == 0
        worker = ("worker", "start", "--pool", "citewatch", "--type", "process")
        with in_background(*worker, log=tmp_path / "worker.log", **prefect):
            wait_until(lambda: ask(f"{api}/work_pools/citewatch"), every_s=0.5)
            deployed = command("--no-prompt", "deploy", "--all", **prefect)
            deployments = {each["name"]: each for each in ask(f"{api}/deployments/filter", {"limit": 9})}
            assert set(deployments) == {"nightly", "recheck", "backfill"}, deployed.stdout + deployed.stderr
            nightly = deployments["nightly"]
            assert nightly["global_concurrency_limit"]["limit"] == 1
            assert "date" in json.dumps(nightly["parameter_openapi_schema"]["properties"]["day"])

            # The deployed schedule itself starts the run, brought forward from 03:00 to every minute.
            (schedule,) = nightly["schedules"]
            schedule_url = f"{api}/deployments/{nightly['id']}/schedules/{schedule['id']}"
            ask(schedule_url, {"schedule": schedule["schedule"] | {"cron": "* * * * *"}}, "PATCH")
            first = wait_until(ended, every_s=1)[0]
            ask(schedule_url, {"active": False}, "PATCH")
            assert (first["auto_scheduled"], first["state"]["type"]) == (True, "COMPLETED"), first["state"]
            assert query(Store(project / "store"), "SELECT verdict FROM judgements") == [("on_page",)]
            assert "0 of 1" in (project / "store/dashboard/index.html").read_text()
            assert "0 of 1" in ask(f"{api}/artifacts/citewatch-nightly/latest")["data"]
            tasks = wait_until(lambda: ask(f"{api}/task_runs/filter", {"task_runs": {"name": {"like_": "batch 1"}}}))
            assert tasks[0]["name"] == "Fetch and judge sample 1, batch 1 of 1"
            assert web.visits_to(endpoint)[0].headers["authorization"] == f"Bearer {TOKEN}"

            assert run_now("recheck")["type"] == "COMPLETED"
            failed = run_now("nightly", logs=["absent.jsonl"])
            assert (failed["type"], "absent.jsonl" in failed["message"]) == ("FAILED", True)
            assert TOKEN not in json.dumps([ask(f"{api}/logs/filter", {"limit": 200}), ended()])
    assert files_with(TOKEN, project) == []
    assert TOKEN not in (tmp_path / "worker.log").read_text()


def test_init_doctor_and_schedule_are_all_that_one_machine_needs(tmp_path, web):
    write_log(tmp_path / "2026-08-01.jsonl", [(story(web, "http://news.test/"), TRUE)])
    options = {"cwd": tmp_path, "env": variables_for(web)}
    assert command("init", "2026-08-01.jsonl", **options).returncode == 0
    assert command("doctor", **options).returncode == 0
    arguments = ("schedule", "--cron", "* * * * *", "--timezone", "Europe/Berlin", "--store", "store")
    with in_background(*arguments, log=tmp_path / "schedule.log", **options) as scheduler:
        finished = tmp_path / "store/metrics/citewatch.prom"
        wait_until(lambda: scheduler.poll() is not None or finished.exists(), every_s=1)
        assert scheduler.poll() is None, (tmp_path / "schedule.log").read_text()
        children = descendants(scheduler)
        scheduler.terminate()
        scheduler.wait(120)
    wait_until(lambda: not any(map(is_alive, children)))
    assert query(Store(tmp_path / "store"), "SELECT verdict FROM judgements") == [("on_page",)]
