"""Scheduled runs: from prefect.yaml on a real server and worker, and through `citewatch schedule`."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

import citewatch
from citewatch.warehouse.store import Store
from tests.support.commands import BIN, command, descendants, is_alive, start, variables_for, wait_until
from tests.support.pages import TRUE, held_page, story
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
STAGES = [  # name, tag, and whether it is retried
    ("Read the logs and freeze the sample of 2", "freeze", False),
    ("Fetch and judge sample 1, batch 1 of 1", "collect", True),
    ("Look for the missed quotes of sample 1", "collect", True),
    ("Validate the counts of sample 1", "validate", True),
    ("Work out the figures", "analyse", True),
    ("Publish the dashboard", "publish", True),
    ("Send the alerts", "notify", False),
    ("Re-check earlier citations", "collect", True),
    ("Write the metrics and the summary", "publish", True),
]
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


def assert_stages_are_shown(api, flow_run):
    """What the page of a first night's run in Prefect's UI asks the server for."""
    of_run = {"flow_runs": {"id": {"any_": [flow_run["id"]]}}}

    def all_finished():
        tasks = ask(f"{api}/task_runs/filter", of_run | {"sort": "EXPECTED_START_TIME_ASC"})
        return [task["state_type"] for task in tasks] == ["COMPLETED"] * len(STAGES) and tasks

    tasks = wait_until(all_finished, every_s=0.5)
    for task, (name, tag, is_retried) in zip(tasks, STAGES, strict=True):
        assert task["name"].startswith(name)
        assert (set(task["tags"]), bool(task["empirical_policy"]["retries"])) == ({"citewatch", tag}, is_retried)
    for task, words in zip(tasks, ["Sample 1 is frozen", "Pages judged: 1 of 1"], strict=False):
        lines = ask(f"{api}/logs/filter", {"logs": {"task_run_id": {"any_": [task["id"]]}}})
        assert sum(words in line["message"] for line in lines) == 1
    (summary,) = ask(f"{api}/artifacts/filter", of_run)
    assert "0 of 1" in summary["data"]


@contextmanager
def prefect_server(folder):
    """Yields the address of its API."""
    (port,) = free_ports(1)
    api, env = f"http://127.0.0.1:{port}/api", NOTHING_OUTSIDE | {"PREFECT_HOME": str(folder / "prefect")}
    arguments = ("server", "start", "--host", "127.0.0.1", "--port", port)
    with in_background(*arguments, log=folder / "server.log", program=BIN / "prefect", cwd=folder, env=env):
        wait_until(lambda: ask(f"{api}/health"), every_s=0.5)
        yield api


def test_a_run_of_the_command_shows_its_stages_and_no_secret_on_the_users_server(tmp_path, web):
    write_log(tmp_path / "log.jsonl", [(story(web, "http://news.test/"), TRUE)])
    env = variables_for(web, site_headers={"news.test": {"Cookie": TOKEN}}) | {"PREFECT_HOME": str(tmp_path / "client")}
    with prefect_server(tmp_path) as api:
        done = command("run", "log.jsonl", cwd=tmp_path, env=env | {"PREFECT_API_URL": api})
        assert done.returncode == 0, done.stderr
        (flow_run,) = ask(f"{api}/flow_runs/filter", {"limit": 9})
        assert_stages_are_shown(api, flow_run)
    assert web.visits_to("http://news.test/")[0].headers["cookie"] == TOKEN
    assert files_with(TOKEN, tmp_path) == []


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
            assert set(deployments) == {"nightly", "recheck", "backfill", "maintenance"}, (
                deployed.stdout + deployed.stderr
            )
            nightly = deployments["nightly"]
            assert nightly["global_concurrency_limit"] is None  # a killed run would hold its slot for ever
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
            assert_stages_are_shown(api, first)
            assert web.visits_to(endpoint)[0].headers["authorization"] == f"Bearer {TOKEN}"

            assert run_now("recheck")["type"] == "COMPLETED"
            assert run_now("maintenance")["type"] == "COMPLETED"
            assert "The store is whole" in ask(f"{api}/artifacts/citewatch-maintenance/latest")["data"]
            failed = run_now("nightly", logs=["absent.jsonl"])
            assert (failed["type"], "absent.jsonl" in failed["message"]) == ("FAILED", True)
            assert TOKEN not in json.dumps([ask(f"{api}/logs/filter", {"limit": 200}), ended()])
    assert files_with(TOKEN, project) == []
    assert TOKEN not in (tmp_path / "worker.log").read_text()


def test_a_schedule_runs_the_next_night_after_it_was_stopped_and_killed_in_a_run(tmp_path, web):
    release = threading.Event()
    url = held_page(web, "http://slow.test/", release)
    write_log(tmp_path / "2026-08-01.jsonl", [(url, TRUE)])
    options = {"cwd": tmp_path, "env": variables_for(web, timeout_s=600, total_timeout_s=600)}
    citewatch.init(tmp_path / "2026-08-01.jsonl", out=tmp_path / "citewatch.toml")
    arguments = ("schedule", "--cron", "* * * * *", "--timezone", "Europe/Berlin", "--store", "store")

    def schedule_until(condition, stop):
        with in_background(*arguments, log=tmp_path / "schedule.log", **options) as scheduler:
            wait_until(lambda: scheduler.poll() is not None or condition(), timeout_s=600, every_s=0.5)
            assert scheduler.poll() is None, (tmp_path / "schedule.log").read_text()
            children = descendants(scheduler)
            scheduler.send_signal(stop)
            status = scheduler.wait(120)
            wait_until(lambda: not any(map(is_alive, children)))
        return status

    assert schedule_until(lambda: len(web.visits_to(url)) == 1, signal.SIGTERM) == 0
    schedule_until(lambda: len(web.visits_to(url)) == 2, signal.SIGKILL)
    release.set()
    assert schedule_until((tmp_path / "store/metrics/citewatch.prom").exists, signal.SIGTERM) == 0
    assert query(Store(tmp_path / "store"), "SELECT verdict FROM judgements") == [("on_page",)]
