import sys
from contextlib import closing
from datetime import UTC, datetime

import psutil
import pytest

from citewatch.demo.articles import article
from citewatch.schemas.replies import Purpose, Reply
from citewatch.schemas.settings import Settings
from citewatch.tasks import reader_process
from citewatch.tasks.examine import examine
from citewatch.tasks.jobs import Cited, Job
from citewatch.tasks.reader_process import ReaderProcess
from tests.support.commands import is_alive, wait_until
from tests.support.pages import SWELLING_HTML, TRUE, swelling_pdf

# No known document does this to the parsers, so the reader's process is given faults of each kind.
FAULTS = """
import os, re, signal, time
from citewatch.tasks.read import page

def read_page(reply, settings, real=page.read_page):
    if reply.failure is None and reply.body == b"hang":
        re.match("(a+)+b", "a" * 99)
    if reply.failure is None and reply.body == b"crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if reply.failure is None and reply.body == b"raise":
        raise ValueError
    if reply.failure is None and reply.body == b"grow":
        held = b"x" * (300 << 20)
        time.sleep(60)
    if reply.failure is None and reply.body == b"go on with half":
        held = []
        try:
            while len(held) < 200:
                held.append(b"x" * (10 << 20))
        except MemoryError:
            held.clear()
        assert not held, "2 GB were granted"
    return real(reply, settings)

page.read_page = read_page
"""


def job(body, content_type="text/html"):
    reply = Reply("http://news.test/", datetime.now(UTC), 200, (("content-type", content_type),), body)
    return Job(reply, [Cited(1, "", TRUE)], Purpose.FIRST)


@pytest.mark.parametrize(
    ("body", "seen"), [(b"hang", "took over 1.5 s"), (b"crash", "crashed"), (b"raise", "raised ValueError")]
)
def test_a_document_that_breaks_the_reader_costs_that_page_only(tmp_path, monkeypatch, body, seen):
    (tmp_path / "sitecustomize.py").write_text(FAULTS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    good = job(article(TRUE).encode())
    with closing(ReaderProcess(Settings(read={"deadline_s": 1.5}))) as reader:
        rows = [examined.rows["quote"][0] for examined in reader.examine([good, job(body), good])]
    assert [row["outcome"] for row in rows] == ["verbatim", "reader_failed", "verbatim"]
    assert seen in rows[1]["note"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content_type", "make"),
    [
        ("text/html", SWELLING_HTML.encode),
        ("text/markdown", SWELLING_HTML.replace("font color", "b id").encode),
        ("application/pdf", swelling_pdf),
    ],
)
def test_a_small_document_that_swells_is_unreadable_and_the_others_are_judged(content_type, make):
    good = job(article(TRUE).encode())
    with closing(ReaderProcess(Settings())) as reader:
        rows = [examined.rows["quote"][0] for examined in reader.examine([good, job(make(), content_type), good])]
    assert [row["outcome"] for row in rows] == ["verbatim", "reader_failed", "verbatim"]
    assert "memory" in rows[1]["note"]


@pytest.mark.parametrize(
    ("body", "parents_setting", "value"),
    [(b"grow", "_LIMIT_BYTES", 300 << 20), *[(b"go on with half", "_WATCH_EVERY_S", 60)] * (sys.platform == "linux")],
    ids=repr,
)
def test_the_parents_watch_and_the_kernels_limit_each_hold_alone(tmp_path, monkeypatch, body, parents_setting, value):
    (tmp_path / "sitecustomize.py").write_text(FAULTS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(reader_process, parents_setting, value)
    with closing(ReaderProcess(Settings())) as reader:
        (failure,) = reader.run(examine, [job(body)])
    assert "memory" in failure.cause


def test_a_reader_that_died_while_it_waited_costs_no_page():
    others = set(psutil.Process().children())
    with closing(ReaderProcess(Settings())) as reader:
        (waiting,) = set(psutil.Process().children()) - others
        waiting.kill()
        wait_until(lambda: not is_alive(waiting))
        (examined,) = reader.examine([job(article(TRUE).encode())])
    assert examined.rows["quote"][0]["outcome"] == "verbatim"
