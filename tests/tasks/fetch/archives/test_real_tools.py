"""WARCs that wget wrote, read directly and through a real pywb."""

import gzip
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from citewatch.demo.web import Resource, Web
from citewatch.schemas.settings import Settings
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.fetch.archives import cdx
from citewatch.tasks.fetch.archives.captures import ArchiveError
from citewatch.tasks.fetch.archives.finder import CaptureFinder
from citewatch.tasks.fetch.archives.warc_archive import open_warcs
from tests.support.archives import WITH_QUOTE, WITHOUT_QUOTE, as_page, pywb, replies_from_archive

pytestmark = pytest.mark.slow

THEN = WITH_QUOTE.encode()
EXPECTED = {
    "/plain?a=1&b=%C3%A9": (200, THEN),
    "/gzip": (200, THEN),
    "/chunked": (200, THEN),
    "/moved": (200, THEN),
    "/blocked": (403, b"Go away"),
    "/never-crawled": (None, b""),
}


def in_chunks(visit):
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
    visit.writer.write(head + b"%x\r\n%s\r\n0\r\n\r\n" % (len(THEN), THEN))


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    """Two crawls, of which the second has revisits. Afterwards every page has changed, and none may be asked for."""
    folder = tmp_path_factory.mktemp("crawl")
    with Web() as web:
        web.serve("/plain", Resource(THEN, headers={"Set-Cookie": "id=1"}))
        web.serve("/gzip", Resource(gzip.compress(THEN), headers={"Content-Encoding": "gzip"}))
        web.serve("/chunked", in_chunks)
        web.serve("/moved", Resource(status=301, headers={"Location": web.serve("/target", THEN)}))
        web.serve("/blocked", Resource("Go away", 403))
        urls = [web.url(path) for path in EXPECTED]
        wget = ["wget", "--no-config", "--no-proxy", "--no-hsts", "-q", "-O", "pages", *urls[:-1]]
        subprocess.run([*wget, "--warc-file=first", "--warc-cdx"], cwd=folder)
        subprocess.run([*wget, "--warc-file=second", "--warc-dedup=first.cdx", "--no-warc-compression"], cwd=folder)
        for url in urls:
            web.serve(url, WITHOUT_QUOTE)
        web.visits.clear()
        yield urls, [folder / "first.warc.gz", folder / "second.warc"]
        assert web.visits == []


@pytest.fixture(scope="module")
def base(crawl, tmp_path_factory):
    with pywb(tmp_path_factory.mktemp("archive") / "pywb", *crawl[1]) as url:
        yield url


def check(replies):
    assert [(reply.status, reply.body) for reply in replies] == list(EXPECTED.values())
    assert replies[-1].failure == "no_capture"
    assert all(datetime.now(UTC) - reply.fetched_at > timedelta(0) for reply in replies)
    assert "cookie" not in str([reply.headers for reply in replies])


def test_wget_files_are_read(crawl):
    urls, warcs = crawl
    assert b"WARC-Type: revisit" in warcs[1].read_bytes()
    at = datetime.now(UTC) + timedelta(3)
    with open_warcs(warcs, 1 << 20) as archive:
        check([run_to_end(CaptureFinder(archive, Settings(), url, [at], as_page).reply_at(at)) for url in urls])
        assert archive.damage == []


@pytest.mark.parametrize("by", ["cdx", "timegate"])
def test_pywb_is_asked(crawl, base, by, monkeypatch):
    if by == "timegate":
        monkeypatch.setattr(cdx, "possible_indexes", lambda _: [])
    check(replies_from_archive(base, crawl[0], datetime.now(UTC) + timedelta(3)))
    assert replies_from_archive(base, crawl[0][:1], datetime.now(UTC) + timedelta(40))[0].failure == "no_capture"


def test_wrong_collection_is_a_failure(crawl, base):
    with pytest.raises(ArchiveError):
        replies_from_archive(f"{base}-misspelt", crawl[0][:1], datetime.now(UTC))
