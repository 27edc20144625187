"""Splits WARC data into records, checks each, and finds the next one after damage.

warcio parses only the headers. Its iterator ignores a failed gzip check, and cannot go on after a bad record.
"""

import base64
import hashlib
import io
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from warcio.limitreader import LimitReader
from warcio.statusandheaders import StatusAndHeadersParser

from citewatch.schemas.replies import Headers

GZIP_MAGIC = b"\x1f\x8b\x08"
WARC_MAGIC = b"WARC/"

STEP_BYTES = 1 << 16
_LONGEST_HEAD_BYTES = 1 << 20
_DIGESTS = ("md5", "sha1", "sha256", "sha512")


class DamageError(Exception):
    """A record is damaged. The message says how."""


@dataclass(frozen=True, slots=True)
class FileRange:
    """The bytes of an open file that are one WARC."""

    file: IO[bytes]
    start: int
    end: int

    def read(self, offset: int, size: int) -> bytes:
        self.file.seek(self.start + offset)
        return self.file.read(max(0, min(size, self.end - self.start - offset)))


@dataclass(frozen=True, slots=True)
class WarcRecord:
    start: int
    skip: int  # unpacked bytes before it in its gzip member
    fields: dict[str, str]  # names are in lower case
    first_line: bytes  # of the block


@dataclass(frozen=True, slots=True)
class BadRecord:
    start: int
    fields: dict[str, str]  # empty when the damage is in them
    cause: str


class MemberReader(io.RawIOBase):
    """The content of the gzip member at `start`. In a plain WARC, all that follows `start`."""

    def __init__(self, warc: FileRange, start: int) -> None:
        self._span = warc
        self._offset = start
        self._position = 0
        self._inflater = zlib.decompressobj(16 + zlib.MAX_WBITS) if warc.read(start, 3) == GZIP_MAGIC else None

    @property
    def is_gzip(self) -> bool:
        return self._inflater is not None

    @property
    def end(self) -> int:
        """The offset after this member. It is known once the member has been read."""
        return self._offset - (len(self._inflater.unused_data) if self._inflater else 0)

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._next(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _next(self, size: int) -> bytes:
        if self._inflater is None:
            return self._take(size)
        while not self._inflater.eof:
            packed = self._inflater.unconsumed_tail or self._take(io.DEFAULT_BUFFER_SIZE)
            try:
                if data := self._inflater.decompress(packed, size):
                    return data
            except zlib.error as error:
                raise DamageError(f"its gzip data is corrupt ({str(error).rpartition(': ')[2]})") from None
            if not packed and not self._inflater.eof:
                raise DamageError("the file ends inside it")
        return b""

    def _take(self, size: int) -> bytes:
        data = self._span.read(self._offset, size)
        self._offset += len(data)
        return data


class RecordBlock:
    """A record's block, which ends where its Content-Length says."""

    def __init__(self, stream: io.BufferedReader, fields: dict[str, str]) -> None:
        length = fields.get("content-length", "")
        if not (length.isascii() and length.isdigit() and len(length) < 20):
            raise DamageError("it has no Content-Length")
        self.left_bytes = int(length)
        self._stream = stream

    def read(self, size: int) -> bytes:
        return self._counted(self._stream.read(min(size, self.left_bytes)))

    def readline(self, size: int = STEP_BYTES) -> bytes:
        return self._counted(self._stream.readline(min(size, self.left_bytes)))

    def pieces(self) -> Iterator[bytes]:
        while self.left_bytes:
            yield self.read(STEP_BYTES)

    def _counted(self, data: bytes) -> bytes:
        if self.left_bytes and not data:
            raise DamageError("it is shorter than its Content-Length")
        self.left_bytes -= len(data)
        return data


def scan(warc: FileRange) -> Iterator[WarcRecord | BadRecord]:
    """Every record in order, in constant memory. A stretch of damage is reported once."""
    start: int | None = 0
    is_lost = False
    magics = (GZIP_MAGIC,) if warc.read(0, 3) == GZIP_MAGIC else (WARC_MAGIC + b"1.",)
    while start is not None and start < warc.end - warc.start:
        member = MemberReader(warc, start)
        stream: io.BufferedReader = io.BufferedReader(member)
        fields: dict[str, str] = {}
        at, skip = start, 0
        try:
            _pass_blank_lines(stream)
            while stream.peek(1):
                fields = {}
                at, skip = (start, stream.tell()) if member.is_gzip else (start + stream.tell(), 0)
                fields = _read_fields(stream)
                yield WarcRecord(at, skip, fields, _check_block(stream, fields, by_digest=not member.is_gzip))
                is_lost = False
            start = member.end
        except DamageError as error:
            if member.is_gzip and not fields and not skip:
                fields = _fields_before_damage(warc, start)
            if fields or not is_lost:
                yield BadRecord(at, fields, str(error))
            is_lost = True
            # With its very first bytes gone, a file may be of either kind.
            start = _find(warc, at + 1, magics if at or fields else (GZIP_MAGIC, WARC_MAGIC + b"1."))
            if start is not None and warc.read(start, 3) == GZIP_MAGIC and _is_record(warc, start):
                magics = (GZIP_MAGIC,)


def open_record(warc: FileRange, start: int, skip: int) -> tuple[dict[str, str], RecordBlock]:
    stream: io.BufferedReader = io.BufferedReader(MemberReader(warc, start))
    while skip and (passed := stream.read(min(skip, STEP_BYTES))):
        skip -= len(passed)
    fields = _read_fields(stream)
    return fields, RecordBlock(stream, fields)


def read_headers(first_line: bytes, stream: io.BufferedReader | RecordBlock) -> Headers:
    """The headers that follow the first line of a WARC record or an HTTP reply."""
    head = LimitReader(stream, _LONGEST_HEAD_BYTES)
    parsed = StatusAndHeadersParser([], verify=False).parse(head, first_line) if first_line else None
    if not head.limit:
        raise DamageError("its headers do not end")
    return tuple((name.strip().lower(), value) for name, value in parsed.headers) if parsed else ()


def _read_fields(stream: io.BufferedReader) -> dict[str, str]:
    if not (version := stream.readline(32)).startswith(WARC_MAGIC):
        raise DamageError("it does not begin with `WARC/`")
    return dict(read_headers(version, stream))


def _fields_before_damage(warc: FileRange, start: int) -> dict[str, str]:
    """The header of a damaged record. It is read byte by byte, as zlib discards a whole read that meets damage."""
    try:
        return _read_fields(io.BufferedReader(MemberReader(warc, start), buffer_size=1))
    except DamageError:
        return {}


def _check_block(stream: io.BufferedReader, fields: dict[str, str], *, by_digest: bool) -> bytes:
    """Checks a block's length, and its digest if asked, and gives its first line. Stops at the next record."""
    name, _, expected = fields.get("warc-block-digest", "").lower().partition(":")
    # wget gives a revisit the digest of the body that it left out.
    checkable = by_digest and name in _DIGESTS and fields.get("warc-type") != "revisit"
    block = RecordBlock(stream, fields)
    first_line = block.readline(100)
    running = hashlib.new(name, first_line, usedforsecurity=False) if checkable else None
    for piece in block.pieces():
        if running:
            running.update(piece)
    if stream.readline(2).strip():
        raise DamageError("it does not end where its Content-Length says")
    if running and expected.rstrip("=") not in _spellings(running.digest()):
        raise DamageError("it does not match its WARC-RecordBlock-Digest")
    _pass_blank_lines(stream)
    return first_line


def _spellings(digest: bytes) -> set[str]:
    encoders = (base64.b16encode, base64.b32encode, base64.b64encode, base64.urlsafe_b64encode)
    return {encode(digest).decode().lower().rstrip("=") for encode in encoders}


def _pass_blank_lines(stream: io.BufferedReader) -> None:
    while (ahead := stream.peek(1)) and (blanks := len(ahead) - len(ahead.lstrip(b"\r\n\0"))):
        stream.read(blanks)


def _is_record(warc: FileRange, start: int) -> bool:
    try:
        open_record(warc, start, 0)
    except DamageError:
        return False
    return True


def _find(warc: FileRange, start: int, magics: tuple[bytes, ...]) -> int | None:
    while window := warc.read(start, STEP_BYTES + 8):
        if found := [index for magic in magics if (index := window.find(magic)) >= 0]:
            return start + min(found)
        start += STEP_BYTES
    return None
