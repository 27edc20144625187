"""Writes the archived pages as a WARC file that pywb replays."""

import os
from collections.abc import Sequence
from datetime import UTC
from http.client import responses
from importlib.metadata import version
from io import BytesIO
from itertools import pairwise
from typing import Any

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from citewatch.schemas.progress import Progress
from citewatch.schemas.replies import Reply
from citewatch.tasks.fetch.archives.captures import NOT_MODIFIED, url_or_none
from citewatch.tasks.fetch.stored import stored_replies
from citewatch.tasks.publish.json_lines import output_file
from citewatch.warehouse.store import Store

# Bodies are stored decompressed, so these headers no longer describe them.
_UNTRUE_HEADERS = ("content-encoding", "transfer-encoding", "content-length", "memento-datetime")


def export_warc(store: Store, out: str | os.PathLike[str]) -> int:
    """Writes each fetch whose body is in the store, and returns their number. A name that ends in `.gz` gets gzip."""
    with store.views() as views, output_file(out) as file, Progress("Pages exported") as progress:
        writer = WARCWriter(file, gzip=os.fspath(out).endswith(".gz"), warc_version="1.0")
        about = {"software": f"citewatch {version('citewatch')}", "format": "WARC File Format 1.0"}
        writer.write_record(writer.create_warcinfo_record("", about))
        last_body_sha256, original = None, None
        for row, reply in stored_replies(store, views.stream("steps/backfill/exportable_fetches")):
            if reply is None:
                continue
            hops = [str(url) for hop in (reply.url, *reply.redirects) if (url := url_or_none(hop))]
            if not hops:
                continue
            _write_redirects(writer, reply, hops)
            if original and row["body_sha256"] == last_body_sha256:
                _write_revisit(writer, reply, hops[-1], original)
            else:
                last_body_sha256, original = row["body_sha256"], _write_response(writer, reply, hops[-1])
            progress.advance()
    return progress.done


def _write_redirects(writer: WARCWriter, reply: Reply, hops: Sequence[str]) -> None:
    """Writes each redirect as a plain 302, since the store keeps only where it led."""
    for url, onward in dict(pairwise(hops)).items():
        if url not in (onward, hops[-1]):
            _write_response(writer, Reply(url, reply.fetched_at, 302, (("location", onward),)), url)


def _write_response(writer: WARCWriter, reply: Reply, url: str) -> Any:
    record = writer.create_warc_record(
        url, "response", BytesIO(reply.body), len(reply.body), warc_headers_dict=_date(reply), http_headers=_head(reply)
    )
    writer.write_record(record)
    return record.rec_headers


def _write_revisit(writer: WARCWriter, reply: Reply, url: str, original: Any) -> None:
    refers_to = [original.get_header(name) for name in ("WARC-Payload-Digest", "WARC-Target-URI", "WARC-Date")]
    writer.write_record(writer.create_revisit_record(url, *refers_to, _head(reply), warc_headers_dict=_date(reply)))


def _date(reply: Reply) -> dict[str, str]:
    return {"WARC-Date": f"{reply.fetched_at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"}


def _head(reply: Reply) -> StatusAndHeaders:
    status = 200 if reply.status in (None, NOT_MODIFIED) else reply.status or 200
    headers = [
        (name.title(), value)
        for name, value in reply.headers
        if name not in _UNTRUE_HEADERS and name.isascii() and f"{name}{value}".isprintable()
    ]
    status_line = f"{status} {responses.get(status, 'Unknown')}"
    return StatusAndHeaders(status_line, [*headers, ("Content-Length", str(len(reply.body)))], "HTTP/1.1")
