"""SIGKILL at seeded points, in every stage of a run and of a prune."""

import random
import signal
from collections import Counter

import pytest

import citewatch
from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.warehouse.store import Store
from tests.support.commands import command, variables_for
from tests.support.pages import INVENTED, TRUE, mixed_pairs, story
from tests.support.stores import log_row, night, query, settings_for, write_log

pytestmark = pytest.mark.slow

# As `sitecustomize`, it kills the real command and its flow's process, just before or just after the nth durable write
# of a name with some prefix.
DYING = """
import os, signal
from contextlib import contextmanager
from citewatch.warehouse.storage import Folder

method, prefix, left, when = os.environ["DIE_AT"].split()
left, command = int(left), int(os.environ.setdefault("COMMAND_PID", str(os.getpid())))
real = getattr(Folder, method)

def die():
    os.kill(command, signal.SIGKILL)
    os.kill(os.getpid(), signal.SIGKILL)

@contextmanager
def dying(folder, name):
    global left
    hit = prefix in folder.path(name)
    left -= hit
    if hit and left == 0 and when == "before":
        die()
    yield
    if hit and left == 0:
        die()

@contextmanager
def writing(folder, name):
    with dying(folder, name), real(folder, name) as file:
        yield file

def other(folder, name, *arguments):
    with dying(folder, name):
        return real(folder, name, *arguments)

setattr(Folder, method, writing if method == "writing" else other)
"""
CHANCE = random.Random(5)
JUDGEMENTS = "SELECT citation_id, verdict, outcome, rule, passage, page_sha256, found_at FROM judgements ORDER BY ALL"


def at(method, prefix, most=1):
    return method, prefix, CHANCE.randint(1, most), CHANCE.choice(["before", "after"])


# Each list is one store's fate: a run is killed at each point in turn, and then one is left to finish.
FATES = {
    "freezing": [
        *(at("writing", f"/data/{table}/") for table in ("samples", "citations", "occurrences", "rejects")),
        ("create", "/log/", 1, "before"),
        ("create", "/log/", 1, "after"),
    ],
    "fetching": [
        *(at("writing", f"/data/{table}/", 2) for table in ("bodies", "fetches", "pages", "all_judgements")),
        *(at("create", "/log/", 2) for _ in range(3)),
    ],
    "validating and publishing": [
        at("writing", "twin_searches/"),
        at("writing", "gate_results/"),
        at("writing", "/data/all_tallies/"),
        ("create", "/log/", 1, "after"),
        at("replace", "/dashboard/", 3),
        at("replace", "/dashboard/index.html"),
        at("writing", "alerts/"),
        at("writing", "deliveries/"),
        at("replace", "/metrics/"),
    ],
}


def killed(point, *arguments, cwd, env=None):
    (cwd / "hooks").mkdir(exist_ok=True)
    (cwd / "hooks/sitecustomize.py").write_text(DYING)
    dying = {"PYTHONPATH": str(cwd / "hooks"), "DIE_AT": " ".join(map(str, point))}
    done = command(*arguments, cwd=cwd, env=(env or {}) | dying)
    return done.returncode == -signal.SIGKILL


def test_there_are_twenty_points():
    assert sum(map(len, FATES.values())) >= 20


@pytest.mark.parametrize("fate", FATES)
def test_a_killed_run_is_finished_by_the_next(tmp_path, web, fate):
    pairs = [*mixed_pairs(web), (story(web, "http://wire.test/", INVENTED), TRUE)]
    for n in range(60):
        url = web.serve(f"http://slow.test/{n}", Resource(article(TRUE, f"No. {n}"), delay_s=0.2))
        pairs += [(url, TRUE), (url, f"{INVENTED} It is number {n}.")]
    log = write_log(tmp_path / "log.jsonl", pairs)
    with open(log, "a") as file:  # noqa: PTH123
        file.write("{broken\n")
    hook = web.serve("/hook", "ok")
    options = {"cwd": tmp_path, "env": variables_for(web) | {"CITEWATCH_ARCHIVE__COMMIT_EVERY_S": "0.15"}}
    assert command("run", log, "--store", "calm", **options).returncode == 1

    store, arguments = (
        Store(tmp_path / "store"),
        ("run", log, "--store", "store", "--notify", hook.replace("http", "json")),
    )
    for point in [*FATES[fate], None]:
        committed = {url for (url,) in query(store, "SELECT url FROM fetches")}
        web.visits.clear()
        if point:
            assert killed(point, *arguments, **options), point
        else:
            assert command(*arguments, **options).returncode == 1
        assert [url for url in committed if web.visits_to(url)] == []

    assert query(store, JUDGEMENTS) == query(Store(tmp_path / "calm"), JUDGEMENTS)
    assert set(Counter(url for (url,) in query(store, "SELECT url FROM fetches")).values()) == {1}
    assert query(store, "SELECT count(*) FROM samples UNION ALL SELECT count(*) FROM rejects") == [(1,), (1,)]
    assert citewatch.verify(store=store.folder.location).problems == []
    assert "61 of 123" in (tmp_path / "store/dashboard/index.html").read_text()


def test_a_killed_prune_is_finished_by_the_next(store, web, tmp_path):
    for name in ("first", "second"):
        night(store, settings_for(store, web), [log_row(*pair) for pair in mixed_pairs(web, name)])
    before = query(store, JUDGEMENTS)
    arguments = ("prune", "--store", store.folder.location, "--keep-days", "0")
    points = [at("writing", "tombstones/"), *(at("create", "/log/", 2) for _ in range(2)), at("delete", "/data/", 3)]
    for point in points:
        assert killed(point, *arguments, cwd=tmp_path), point
        assert citewatch.verify(store=store.folder.location).problems == []
        assert query(store, JUDGEMENTS) == before
    assert command(*arguments, cwd=tmp_path).returncode == 0
    assert list((tmp_path / "store/data/bodies").iterdir()) == []
