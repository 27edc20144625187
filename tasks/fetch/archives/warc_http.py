"""Reads the HTTP reply in a WARC record, under the rules of a live fetch."""

import re
from collections.abc import Iterator

from citewatch.schemas.replies import Headers
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch.archives.warc_records import STEP_BYTES, RecordBlock, read_headers
from citewatch.tasks.fetch.codings import decode
from citewatch.tasks.fetch.failures import FetchError
from citewatch.tasks.fetch.transport import REDIRECT_STATUSES, HopReply

_STATUS_LINE = re.compile(rb"HTTP/[\d.]+ +(\d{3})\b", re.IGNORECASE)
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,15})[ \t]*(?:;[^\n]*)?\r?\n")


def status_in(line: bytes) -> int | None:
    found = _STATUS_LINE.match(line)
    return int(found[1]) if found else None


def read_head(fields: dict[str, str], block: RecordBlock) -> HopReply:
    """The status and the headers. A `resource` record is a body alone."""
    if fields.get("warc-type") == "resource":
        return HopReply(200, (("content-type", fields.get("content-type", "")),))
    status = 100
    headers: Headers = ()
    while 100 <= status < 200:  # interim replies, such as early hints
        line = block.readline()
        status, headers = status_in(line) or 0, read_headers(line, block)
    answer = HopReply(status or None, headers)
    if status in REDIRECT_STATUSES:
        answer.location = answer.header("location") or None
    return answer


def read_answer(fields: dict[str, str], block: RecordBlock, max_size_bytes: int) -> HopReply:
    answer = read_head(fields, block)
    if answer.location is None:
        try:
            answer.body = _read_body(fields, answer, block, max_size_bytes)
        except FetchError as error:
            if (answer.status or 0) < 400:  # or else the status says it all
                answer.failure = error.failure
    return answer


def _read_body(fields: dict[str, str], head: HopReply, block: RecordBlock, max_size_bytes: int) -> bytes:
    if "warc-truncated" in fields or "warc-segment-number" in fields:
        raise _cut_off(f"the crawler kept only a part of the page ({fields.get('warc-truncated', 'segmented')})")
    transfer = [value for name, value in head.headers if name == "transfer-encoding"]
    is_chunked = "chunked" in ",".join(transfer).lower()
    promised = head.header("content-length")
    if not is_chunked and re.fullmatch(r"[0-9]{1,18}", promised) and block.left_bytes < int(promised):
        raise _cut_off(f"the capture has {block.left_bytes:,} of the page's {int(promised):,} bytes")
    codings = [value for name, value in head.headers if name == "content-encoding"] + transfer
    return decode(_unchunked(block) if is_chunked else block.pieces(), ",".join(codings), max_size_bytes)


def _unchunked(block: RecordBlock) -> Iterator[bytes]:
    line = block.readline(1024)
    if not _CHUNK_SIZE.fullmatch(line):  # many crawlers undo the chunks and keep the header
        yield line
        yield from block.pieces()
        return
    while found := _CHUNK_SIZE.fullmatch(line):
        left_bytes = int(found[1], 16)
        if not left_bytes:
            return
        while left_bytes and (piece := block.read(min(left_bytes, STEP_BYTES))):
            left_bytes -= len(piece)
            yield piece
        block.readline(2)
        line = block.readline(1024)
    raise _cut_off("the capture stops before the page's last chunk")


def _cut_off(detail: str) -> FetchError:
    return FetchError(Outcome.CUT_OFF, detail)
