"""WARC records made by hand, a small Wayback Machine on the loopback web, and a real pywb."""

import base64
import gzip
import hashlib
import json
import os
import signal
import subprocess
import urllib.request
import uuid
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from urllib.parse import parse_qsl

from citewatch.demo.articles import article
from citewatch.demo.web import NOT_FOUND, Resource
from citewatch.schemas.settings import Settings
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.fetch.archives.archive_client import ArchiveClient, archive_base
from citewatch.tasks.fetch.archives.finder import CaptureFinder, Shows
from citewatch.tasks.fetch.archives.memento import MementoArchive
from citewatch.tasks.fetch.archives.warc_archive import open_warcs
from tests.support.programs import free_ports, serving

NOON = datetime(2026, 8, 1, 12, tzinfo=UTC)  # when `log_row` cites
QUOTE = "The ferry will run every twenty minutes from the first of May"
WITH_QUOTE = article(f"{QUOTE}.")
WITHOUT_QUOTE = article("Nothing has been decided about crossing the water.")
QUICK = {"requests_per_minute": 1e6, "pause_s": 0.01}


def http(body=b"", status=200, **headers):
    body = body.encode() if isinstance(body, str) else body
    named = {"content_type": "text/html; charset=utf-8"} | headers
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in named.items())
    return f"HTTP/1.1 {status} Status\r\n{lines}\r\n".encode() + body


def warc_record(url, block, days=0.0, kind="response", **fields):
    """`days` is counted from NOON."""
    named = {
        "WARC_Type": kind,
        "WARC_Record_ID": f"<urn:uuid:{uuid.uuid4()}>",
        "WARC_Target_URI": url,
        "WARC_Date": f"{NOON + timedelta(days):%Y-%m-%dT%H:%M:%SZ}",
        "WARC_Block_Digest": "sha1:" + base64.b32encode(hashlib.sha1(block).digest()).decode(),
        "Content_Type": "application/http; msgtype=response",
        "Content_Length": len(block),
    } | fields
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in named.items())
    return f"WARC/1.0\r\n{lines}\r\n".encode() + block + b"\r\n\r\n"


def write_warc(path, *records):
    path.write_bytes(b"".join(map(gzip.compress, records) if path.suffix == ".gz" else records))
    return path


async def as_page(reply):
    return Shows.PAGE


def reply_from_warcs(paths, url, **settings):
    chosen = Settings(**settings)
    with open_warcs(paths, chosen.fetch.max_size_bytes) as archive:
        return run_to_end(CaptureFinder(archive, chosen, url, [NOON], as_page).reply_at(NOON))


def replies_from_archive(base, urls, at=NOON, fetch=None, **backfill):
    settings = Settings(fetch={"backoff_s": 0} | (fetch or {}), backfill=QUICK | backfill)

    async def ask():
        async with ArchiveClient(archive_base(base), settings) as client:
            archive = MementoArchive(client)
            return [await CaptureFinder(archive, settings, url, [at], as_page).reply_at(at) for url in urls]

    return run_to_end(ask())


class Wayback:
    """Speaks the Wayback Machine's CDX dialect, two rows a page. Without `has_index` it is a plain TimeGate."""

    def __init__(self, web, *, has_index=True):
        self.base = web.url("/web")
        self.captures = {}  # by URL, then by timestamp
        self.trouble = lambda visit: None  # may give an answer in place of the archive's
        self._has_index = has_index
        web.fallback = self._answer

    def add(self, url, resource, days=0.0):
        resource = Resource(resource) if isinstance(resource, str) else resource
        self.captures.setdefault(url, {})[f"{NOON + timedelta(days):%Y%m%d%H%M%S}"] = resource
        return url

    def _answer(self, visit):
        path, _, query = visit.path.partition("?")
        if trouble := self.trouble(visit):
            return trouble
        if path == "/cdx/search/cdx" and self._has_index:
            return self._search(dict(parse_qsl(query)))
        when, _, url = visit.path.removeprefix("/web/").partition("/")
        if url not in self.captures:
            return NOT_FOUND
        nearest = min(self.captures[url], key=lambda stamp: abs(_time(stamp) - _time(when)))
        if when[:14] != nearest:
            return Resource(status=302, headers={"Location": f"/web/{nearest}/{url}"})
        resource = self.captures[url][nearest] if when.endswith("id_") else Resource("<p>With the archive's banner")
        headers = {"Memento-Datetime": format_datetime(_time(nearest), usegmt=True), **resource.headers}
        headers["Link"] = ", ".join(
            f'</web/{stamp}/{url}>; rel="memento"; datetime="{format_datetime(_time(stamp), usegmt=True)}"'
            for stamp in self.captures[url]
        )
        return replace(resource, headers=headers)

    def _search(self, query):
        rows = [
            [stamp, url, str(resource.status), "text/html"]
            for url, captures in self.captures.items()
            for stamp, resource in sorted(captures.items())
            if _canonical(url) == _canonical(query["url"]) and query["from"] <= stamp <= query["to"]
        ]
        start = int(query.get("resumeKey", 0))
        page = [query["fl"].split(","), *rows[start : start + 2]] if rows else []
        more = [[], [str(start + 2)]] if rows[start + 2 :] else []
        return Resource(json.dumps(page + more), headers={"Content-Type": "application/json"})


def _time(stamp):
    return datetime.strptime(stamp[:14], "%Y%m%d%H%M%S").replace(tzinfo=UTC)


def _canonical(url):
    return url.lower().partition("://")[2].removeprefix("www.")


@contextmanager
def pywb(folder, *warcs):
    """Yields the base URL of a collection of these files. The empty list of URLs keeps pywb off the network."""
    options = {"cwd": folder, "env": os.environ | {"TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS": ""}}
    folder.mkdir()
    subprocess.run(["wb-manager", "init", "pages"], check=True, capture_output=True, **options)
    subprocess.run(["wb-manager", "add", "pages", *warcs], check=True, capture_output=True, **options)
    (port,) = free_ports(1)
    base = f"http://127.0.0.1:{port}/pages"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with serving(
        ["wayback", "-b", "127.0.0.1", "-p", str(port)],
        log=folder / "log",
        is_ready=lambda: direct.open(f"{base}/", timeout=5).close(),
        stop_signal=signal.SIGTERM,
        **options,
    ):
        yield base
