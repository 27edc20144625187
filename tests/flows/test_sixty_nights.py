"""Sixty unattended nights with seeded faults: no row is lost or counted twice, and each day's figure is right."""

import gzip
import json
import os
import pickle
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

import citewatch
from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.flows import steps
from citewatch.flows.nightly import finish_night, holding_the_store
from citewatch.flows.runs import Run
from citewatch.tasks import repair
from citewatch.warehouse.storage import Folder
from tests.support.pages import INVENTED, TRUE
from tests.support.pasts import later, noon
from tests.support.stores import query, settings_for

pytestmark = pytest.mark.slow

NIGHTS = 60
CALM_NIGHTS = 3  # at the end, so that what is late or down can come in
SITES = [f"site{number}.test" for number in range(4)]
ROTATED_NAMES = ["citations.{}.jsonl", "citations-{}T23-59-59.000.jsonl", "citations.jsonl.{}.gz", "kept/{}.log"]
LOST_TABLES = ["all_judgements", "bodies", "all_tallies", "pages"]


class Killed(BaseException):
    pass


def run_night(settings, day):
    run = Run(settings, day)
    with holding_the_store(run):
        return finish_night(run, steps.freeze_sample(run, []))


def run_until_death(settings, day, commits, is_written, die):
    """Dies at that commit, once it is written or just before. Nothing is committed afterwards."""
    create = Folder.create

    def dying(folder, name, *arguments):
        nonlocal commits
        commits -= name.startswith("log/")
        if commits > 0:
            return create(folder, name, *arguments)
        if commits == 0 and is_written:
            create(folder, name, *arguments)
        return die()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Folder, "create", dying)
        run_night(settings, day)


def stop():
    raise Killed


def killed_child():
    run_until_death(*pickle.load(sys.stdin.buffer), lambda: os.kill(os.getpid(), signal.SIGKILL))


def kill_night(*point, for_real):
    if for_real:
        program = [sys.executable, "-c", "from tests.flows.test_sixty_nights import killed_child; killed_child()"]
        child = subprocess.run(program, input=pickle.dumps(point), cwd=Path(__file__).parents[2], check=False)
        assert child.returncode == -signal.SIGKILL
    else:
        with pytest.raises(Killed):
            run_until_death(*point, stop)


class Product:
    """Writes a log file and a table, and keeps the truth about what it wrote."""

    def __init__(self, folder, chance):
        self.chance, self.log, self.database = chance, folder / "logs/citations.jsonl", folder / "app.db"
        (folder / "logs/kept").mkdir(parents=True)
        self.refs, self.verdicts, self.broken_lines, self.late = [], {}, 0, []
        self.execute("CREATE TABLE shown (url, quote, timestamp, response_id)")
        query = "SELECT * FROM shown WHERE timestamp >= :start AND timestamp < :end"
        self.sources = [
            {"name": "file", "path": str(self.log)},
            {"name": "table", "url": f"sqlite:///{self.database}", "query": query},
        ]

    def execute(self, statement, *values):
        with closing(sqlite3.connect(self.database)) as connection, connection:
            connection.execute(statement, values)

    def row(self, day, site=None):
        """Pages are few, so they are cited on many days, and some twice on one."""
        url = f"http://{site or self.chance.choice(SITES)}/{self.chance.randrange(3)}"
        quote, verdict = self.chance.choice([(TRUE, "on_page"), (TRUE, "on_page"), (INVENTED, "not_on_page")])
        self.refs.append(f"r{len(self.refs)}")
        self.verdicts[later(day), url, quote] = verdict
        return {"url": url, "quote": quote, "timestamp": noon(day).isoformat(), "response_id": self.refs[-1]}

    def write_log(self, day):
        with self.log.open("a") as file:
            file.writelines(json.dumps(self.row(day, site)) + "\n" for site in SITES)
            if self.chance.random() < 0.1:
                self.broken_lines += 1
                file.write(f"{{broken {self.broken_lines}\n" + json.dumps(self.row(day)) + "\n")

    def write_table(self, day, last_day):
        self.late += [(day, self.row(day)), (min(day + self.chance.randint(0, 12), last_day), self.row(day))]
        for row in [row for arrival, row in self.late if arrival == day]:
            self.execute("INSERT INTO shown VALUES (?, ?, ?, ?)", *row.values())

    def rotate(self, day):
        rotated = self.log.rename(self.log.parent / self.chance.choice(ROTATED_NAMES).format(later(day)))
        if rotated.suffix == ".gz":
            rotated.write_bytes(gzip.compress(rotated.read_bytes()))


def test_each_row_counts_once_and_each_day_has_its_planted_figure(tmp_path, store, web, reader_here, monkeypatch):
    chance, stormy = Random(60), range(1, NIGHTS - CALM_NIGHTS)
    product, down = Product(tmp_path, chance), set()
    page = {path: Resource(article(TRUE, f"This is page {path}.")) for path in ("/0", "/1", "/2")}
    missing, busy = Resource(status=404), Resource(status=503)
    web.fallback = lambda visit: busy if visit.host in down else page.get(visit.path, missing)
    fetch = web.fetch_settings(retries=0, backoff_s=0.001)
    settings = settings_for(store, fetch=fetch, sources=product.sources, recheck={"ages_days": []})
    # Drawing the dashboard is half of a small night's work. Only the last night draws it.
    draw = steps.dashboard.publish_dashboard
    monkeypatch.setattr(repair, "publish_dashboard", lambda *_: "")
    monkeypatch.setattr(steps.dashboard, "publish_dashboard", lambda *both: draw(*both) if night == NIGHTS - 1 else "")

    def one_in(nights):
        """A night of each stretch, never so near to the last that a fault outlasts the second tries."""
        return [first + chance.randrange(3) for first in stormy[:-2:nights]]

    kills, losses = one_in(6), dict(zip(one_in(14), LOST_TABLES, strict=False))
    sites_down = {first + more: sites for first in one_in(7) for sites in [chance.sample(SITES, 2)] for more in (0, 1)}
    table_down = {first + more for first in one_in(11) for more in range(chance.randint(1, 3))}
    alerts, restated, is_damaged = set(), 0, False
    for night in range(NIGHTS):
        product.write_log(night)
        product.write_table(night, NIGHTS - 1)
        down.clear()
        down.update(sites_down.get(night, ()))
        if night in table_down:
            away = product.database.rename(tmp_path / "away.db")
        if night in losses:
            store.folder.delete(chance.choice(store.snapshot().files_of(losses[night])[-3:]).path)
            is_damaged = True

        if night in kills:
            place = kills.index(night)
            kill_night(settings, later(night), 1 + place % 4, chance.random() < 0.6, for_real=place % 3 == 1)
        else:
            result = run_night(settings, later(night))
            assert (bool(result.damaged_files), bool(result.sources_down)) == (is_damaged, night in table_down), night
            assert is_damaged or (result.is_published and result.exit_status != 3), (night, result.stopped_by)
            assert result.rechecks_failed is None
            alerts |= {alert.key for alert in result.alerts}
            restated += len(result.restated)
            if is_damaged:
                assert citewatch.verify(config=settings, repair=True).problems == []
                is_damaged = False

        if night in table_down:
            away.rename(product.database)
        if night in stormy and chance.random() < 0.4:
            product.write_log(night)  # after the run, and just before the rotation
            product.rotate(night)

    assert sorted(ref for (ref,) in query(store, "SELECT ref FROM occurrences")) == sorted(product.refs)
    assert query(store, "SELECT count(*) FROM rejects") == [(product.broken_lines,)]
    assert sorted(query(store, "SELECT day, url, quote FROM citations")) == sorted(product.verdicts)
    planted = Counter((day, verdict) for (day, _, _), verdict in product.verdicts.items())
    published = query(store, "SELECT day, verdict, sum(citations) FROM tallies GROUP BY ALL")
    assert {(day, verdict): count for day, verdict, count in published} == planted
    found = citewatch.verify(config=settings)
    assert (found.problems, found.incomplete_samples) == ([], [])
    assert restated
    assert 'id="lead"' in Path(result.dashboard).read_text()
    assert {"threshold:quote", "source_down:table", "store_damaged"} <= alerts
    assert "rows_missing:file" not in alerts
