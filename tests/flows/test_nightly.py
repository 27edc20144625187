"""The flow, through the command. Each run starts a Prefect server, so each test looks at much."""

import json
import os
import signal
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.warehouse.store import Store
from tests.support.commands import command, descendants, is_alive, start, variables_for, wait_until
from tests.support.pages import INVENTED, TRUE, held_page, mixed_pairs, story
from tests.support.stores import files_with, query, write_log

MARKER = "Zq7privateMarker"


def prefect_rows(folder, sql):
    (database,) = folder.glob("store.prefect/*.db")
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(sql).fetchall()


def test_a_night_from_log_to_dashboard_leaks_nothing_private(tmp_path, web):
    frozen_before_fetch = []

    def page(_visit):
        frozen_before_fetch.extend(query(Store(tmp_path / "store"), "SELECT sample_sha256 FROM samples"))
        return Resource(article(TRUE))

    url = web.serve("http://news.test/story", page)
    blocked = web.serve("http://blocked.test/", Resource("Forbidden", 403))
    private = {"prompt": MARKER, "user_id": MARKER, "answer": f"We found {MARKER}.", "timestamp": "2026-08-01T12:00Z"}
    pairs = [(url, TRUE), (url, TRUE), (blocked, TRUE), (f"http://me:{MARKER}@blocked.test/", INVENTED)]
    pairs += [(url, f"{INVENTED} It is number {n}.") for n in range(9)]
    lines = [json.dumps({"url": url, "quote": quote} | private) for url, quote in pairs]
    (tmp_path / "log.jsonl").write_text("\n".join([*lines, f'{{"prompt": "{MARKER}', ""]))
    hook = web.serve("/hook", "ok")
    notify = hook.replace("http://", f"json://me:{MARKER}@")
    env = variables_for(web, site_headers={"news.test": {"Cookie": MARKER}})

    arguments = ["log.jsonl", "--store", "store", "--json", "--out", "out.jsonl", "--notify", notify]
    done = command("run", *arguments, cwd=tmp_path, env=env)

    assert done.returncode == 1, done.stderr
    result = json.loads(done.stdout)
    assert frozen_before_fetch == [(result["sample_sha256"],)]
    assert (result["citations"], result["duplicates"], result["rejected"]) == (12, 1, 1)
    assert result["verdicts"] == {"on_page": 1, "not_on_page": 9, "unreadable": 2, "refused": 0}
    assert (result["not_on_page_rate"]["count"], result["not_on_page_rate"]["of"]) == (9, 10)
    assert "log.jsonl, line 14" in done.stderr
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 12
    assert "9 of 10" in Path(result["dashboard"]).read_text()
    assert web.visits_to(hook)
    assert prefect_rows(tmp_path, "SELECT state_type FROM flow_run") == [("COMPLETED",)]
    assert "9 of 10" in prefect_rows(tmp_path, "SELECT data FROM artifact")[0][0]
    assert prefect_rows(tmp_path, "SELECT count(*) FROM events WHERE event = 'citewatch.alert'") == [
        (len(result["alerts"]),)
    ]
    assert MARKER not in done.stdout + done.stderr
    assert files_with(MARKER, tmp_path) == [tmp_path / "log.jsonl"]


@pytest.mark.slow
def test_running_a_log_twice_changes_nothing(tmp_path, web):
    def contents():
        files = (path for path in (tmp_path / "store").rglob("*") if path.is_file() and path.suffix != ".prom")
        return {path: path.read_bytes() for path in files}

    write_log(tmp_path / "log.jsonl", mixed_pairs(web))
    first = command("run", "log.jsonl", "--store", "store", cwd=tmp_path, env=variables_for(web))
    before, visits = contents(), len(web.visits)
    second = command("run", "log.jsonl", "--store", "store", cwd=tmp_path, env=variables_for(web))
    assert (first.returncode, second.returncode) == (0, 0), first.stderr + second.stderr
    assert second.stdout.startswith("Nothing is new")
    assert "50.00% (1 of 2" in second.stdout
    assert (contents(), len(web.visits)) == (before, visits)


@pytest.mark.slow
def test_a_source_that_is_down_fails_the_run_while_the_others_are_published(tmp_path, web, closed_port):
    write_log(tmp_path / "log.jsonl", mixed_pairs(web))
    (tmp_path / "citewatch.toml").write_text(
        f'store = "store"\n[[sources]]\nname = "api"\nurl = "http://127.0.0.1:{closed_port}/"\nretries = 0\n'
        '[[sources]]\nname = "files"\npath = "*.jsonl"\n'
    )
    done = command("run", "--json", cwd=tmp_path, env=variables_for(web))
    result = json.loads(done.stdout)
    assert (done.returncode, result["citations"], result["sources_down"][0]["source"]) == (4, 4, "api")
    assert prefect_rows(tmp_path, "SELECT state_type FROM flow_run") == [("FAILED",)]


@pytest.mark.slow
def test_a_quiet_first_night_is_no_error_and_has_no_rate(tmp_path):
    (tmp_path / "log.jsonl").touch()
    (tmp_path / "citewatch.toml").write_text('[[sources]]\nname = "files"\npath = "*.jsonl"\n')
    done = command("run", "--json", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["not_on_page_rate"]["share"]) == (0, None), done.stderr


@pytest.mark.slow
def test_our_own_outage_is_said_and_the_next_run_finishes_the_sample(tmp_path, web, closed_port):
    write_log(tmp_path / "log.jsonl", mixed_pairs(web))
    down = command("run", "log.jsonl", cwd=tmp_path, env=variables_for(web, proxy=f"http://127.0.0.1:{closed_port}"))
    assert (down.returncode, "Our own network is down" in down.stdout) == (4, True), down.stderr
    again = command("run", "log.jsonl", "--json", cwd=tmp_path, env=variables_for(web))
    assert (again.returncode, json.loads(again.stdout)["verdicts"]["on_page"]) == (0, 1)


@pytest.mark.slow
def test_a_lost_archive_stops_publication_and_the_last_dashboard_stays(tmp_path, web):
    write_log(tmp_path / "log.jsonl", mixed_pairs(web))
    arguments = ("run", "log.jsonl", "--store", "store", "--json")
    command(*arguments, cwd=tmp_path, env=variables_for(web))
    for file in (tmp_path / "store/data/bodies").iterdir():
        file.unlink()
    done = command(*arguments, cwd=tmp_path, env=variables_for(web))
    result = json.loads(done.stdout)
    assert (done.returncode, result["not_on_page_rate"]["share"]) == (3, None), done.stderr
    assert [alert["key"] for alert in result["alerts"]]
    page = Path(result["dashboard"]).read_text()
    assert "The quality gate stopped" in page
    assert "1 of 2" in page


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_run_under_way_can_be_read_refuses_a_second_and_stops_cleanly(tmp_path, web, stop):
    release = threading.Event()
    pairs = [(story(web, "http://quick.test/"), TRUE), (held_page(web, "http://slow.test/", release), TRUE)]
    write_log(tmp_path / "log.jsonl", pairs)
    env = variables_for(web, timeout_s=600, total_timeout_s=600) | {"CITEWATCH_ARCHIVE__COMMIT_EVERY_S": "0.1"}
    arguments = ("run", "log.jsonl", "--store", "store")
    running = start(*arguments, cwd=tmp_path, env=env, process_group=0)
    try:
        wait_until(lambda: query(Store(tmp_path / "store"), "SELECT * FROM judgements"))
        second = command(*arguments, cwd=tmp_path, env=env)
        assert (second.returncode, "Another nightly run" in second.stderr) == (4, True)
        children = descendants(running)
        os.killpg(running.pid, stop)
        _, stderr = running.communicate(timeout=120)
    finally:
        running.kill()
        release.set()
    assert (running.returncode, "Stopped." in stderr, "Traceback" in stderr) == (4, True, False), stderr
    assert children
    assert not any(map(is_alive, children))
    assert command(*arguments, cwd=tmp_path, env=env).returncode == 0
    assert len(web.visits_to("http://quick.test/")) == 1


@pytest.mark.slow
def test_a_store_that_cannot_be_written_gets_a_clear_message(tmp_path, web):
    write_log(tmp_path / "log.jsonl", mixed_pairs(web))
    (tmp_path / "file").touch()
    done = command("run", "log.jsonl", "--store", "file/store", cwd=tmp_path, env=variables_for(web))
    assert (done.returncode, "Cannot write to file/store" in done.stderr) == (4, True), done.stderr
