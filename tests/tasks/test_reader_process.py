from contextlib import closing
from datetime import UTC, datetime

import psutil
import pytest

from citewatch.demo.articles import article
from citewatch.schemas.replies import Purpose, Reply
from citewatch.schemas.settings import Settings
from citewatch.tasks.jobs import Cited, Job
from citewatch.tasks.reader_process import ReaderProcess
from tests.support.commands import is_alive, wait_until
from tests.support.pages import TRUE

# No known document does this to the parsers, so the reader's process is given faults of each kind.
FAULTS = """
import os, re, signal
from citewatch.tasks.read import page

def read_page(reply, settings, real=page.read_page):
    if reply.failure is None and reply.body == b"hang":
        re.match("(a+)+b", "a" * 99)
    if reply.failure is None and reply.body == b"crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if reply.failure is None and reply.body == b"raise":
        raise ValueError
    return real(reply, settings)

page.read_page = read_page
"""


def job(body):
    reply = Reply("http://news.test/", datetime.now(UTC), 200, (("content-type", "text/html"),), body)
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


def test_a_reader_that_died_while_it_waited_costs_no_page():
    others = set(psutil.Process().children())
    with closing(ReaderProcess(Settings())) as reader:
        (waiting,) = set(psutil.Process().children()) - others
        waiting.kill()
        wait_until(lambda: not is_alive(waiting))
        (examined,) = reader.examine([job(article(TRUE).encode())])
    assert examined.rows["quote"][0]["outcome"] == "verbatim"
