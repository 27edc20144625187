from datetime import timedelta

import pytest
from warcio.archiveiterator import ArchiveIterator

from citewatch.schemas.replies import Purpose, Reply
from citewatch.tasks.jobs import Cited, Job
from citewatch.tasks.publish.warc_export import export_warc
from tests.support.archives import NOON, WITH_QUOTE, pywb, replies_from_archive, reply_from_warcs
from tests.support.stores import record, settings_for

BODY = WITH_QUOTE.encode()
HEADERS = (("content-type", "text/html"), ("content-encoding", "br"), ("content-length", "9"), ("x-name", "Zoë"))
REPLIES = [
    Reply("http://news.test/café#top", NOON, 200, HEADERS, BODY),
    Reply("http://short.test/x", NOON, 200, HEADERS, b"<p>moved", ("http://news.test/1", "http://news.test/2")),
    Reply("http://news.test/gone", NOON, 404, HEADERS, b"<p>gone"),
    Reply("http://news.test/same", NOON + timedelta(1), 304, HEADERS, BODY),
]
EXPECTED = [(200, BODY), (200, b"<p>moved"), (404, b"<p>gone"), (200, BODY)]


@pytest.fixture
def archived(store):
    replies = [*REPLIES, Reply("http://dead.test/", NOON, failure="network")]
    record(store, settings_for(store), [Job(reply, [Cited(1, reply.url, None)], Purpose.FIRST) for reply in replies])
    return store


@pytest.mark.parametrize("name", ["pages.warc", "pages.warc.gz"])
def test_export_holds_each_body_once_and_reads_back(archived, tmp_path, name):
    out = tmp_path / name
    assert export_warc(archived, out) == len(REPLIES)
    with out.open("rb") as file:
        kinds = [record.rec_type for record in ArchiveIterator(file, check_digests="raise")]
    assert (kinds[0], kinds.count("revisit"), kinds.count("response")) == ("warcinfo", 1, 5)
    replies = [reply_from_warcs([out], reply.url) for reply in REPLIES]
    assert [(reply.status, reply.body) for reply in replies] == EXPECTED
    assert [(each.fetched_at, each.redirects) for each in replies] == [(r.fetched_at, r.redirects) for r in REPLIES]


@pytest.mark.slow
def test_pywb_replays_the_export(archived, tmp_path):
    export_warc(archived, out := tmp_path / "pages.warc.gz")
    with pywb(tmp_path / "pywb", out) as base:
        replies = replies_from_archive(base, [reply.url for reply in REPLIES])
    assert [(reply.status, reply.body) for reply in replies] == EXPECTED
