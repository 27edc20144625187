"""Undoes content codings (gzip, both deflates, brotli, zstd) chunk by chunk, in bounded memory.

Whatever goes wrong raises `FetchError`, with the outcome `too_large`, `cut_off` or `bad_encoding`.
"""

import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

import brotli

from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch.failures import FetchError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"

_STEP_BYTES = 2**18
_MOST_CODINGS = 3
_SNIFF_BYTES = 4
_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_WINDOW_LOG = 23  # 8 MiB, the most that HTTP allows a server to use


class _Stream(Protocol):
    """One compressed stream: a gzip member, a zstd frame."""

    @property
    def rest(self) -> bytes | None:
        """What came after the stream's end; None until then."""

    def expand(self, data: bytes) -> Iterator[bytes]: ...


class _Zlib:
    def __init__(self, window_bits: int) -> None:
        self._inner = zlib.decompressobj(window_bits)

    @property
    def rest(self) -> bytes | None:
        return self._inner.unused_data if self._inner.eof else None

    def expand(self, data: bytes) -> Iterator[bytes]:
        while not self._inner.eof and (piece := self._inner.decompress(data, _STEP_BYTES)):
            yield piece
            data = self._inner.unconsumed_tail


class _Brotli:
    def __init__(self) -> None:
        self._inner = brotli.Decompressor()

    @property
    def rest(self) -> bytes | None:
        return b"" if self._inner.is_finished() else None

    def expand(self, data: bytes) -> Iterator[bytes]:
        while not self._inner.is_finished() and (piece := self._inner.process(data, output_buffer_limit=_STEP_BYTES)):
            yield piece
            data = b""


class _Zstd:
    def __init__(self) -> None:
        self._inner = zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_LOG})

    @property
    def rest(self) -> bytes | None:
        return self._inner.unused_data if self._inner.eof else None

    def expand(self, data: bytes) -> Iterator[bytes]:
        while not self._inner.eof and (piece := self._inner.decompress(data, _STEP_BYTES)):
            yield piece
            data = b""


class _Plain:
    rest = None

    def expand(self, data: bytes) -> Iterator[bytes]:
        yield data


def _open_gzip(head: bytes) -> _Stream | None:
    return _Zlib(16 + zlib.MAX_WBITS) if head.startswith(_GZIP_MAGIC) else None


def _open_deflate(head: bytes) -> _Stream | None:
    has_zlib_header = head[0] & 0x0F == 8 and head[0] >> 4 <= 7 and int.from_bytes(head[:2]) % 31 == 0
    return _open_gzip(head) or _Zlib(zlib.MAX_WBITS if has_zlib_header else -zlib.MAX_WBITS)


def _open_zstd(head: bytes) -> _Stream | None:
    is_skippable_frame = head[0] >> 4 == 5 and head[1:4] == b"\x2a\x4d\x18"
    return _Zstd() if head.startswith(b"\x28\xb5\x2f\xfd") or is_skippable_frame else None


# Each gives a decompressor, or None when the first bytes are not of its format.
_OPENERS: dict[str, Callable[[bytes], _Stream | None]] = {
    "gzip": _open_gzip,
    "x-gzip": _open_gzip,
    "deflate": _open_deflate,
    "br": lambda _: _Brotli(),
    "zstd": _open_zstd,
}
_MANY_STREAMS = frozenset({"gzip", "x-gzip", "zstd"})
_UNSUPPORTED = frozenset({"compress", "x-compress", "dcb", "dcz", "aes128gcm"})


class _Coding:
    """One coding, which may be several streams end to end."""

    def __init__(self, coding: str) -> None:
        self._coding = coding
        self._stream: _Stream | None = None
        self._head = b""  # too little yet to tell the format by
        self._begun = False
        self._ended = False  # whatever follows is padding, which browsers pass over

    def expand(self, data: bytes, *, last: bool = False) -> Iterator[bytes]:
        data, self._head = self._head + data, b""
        while data and not self._ended:
            if self._stream is None:
                if len(data) < _SNIFF_BYTES and not last:
                    self._head = data
                    return
                self._stream = self._open(data)
                if self._stream is None:
                    break
            try:
                yield from self._stream.expand(data)
            except (zlib.error, brotli.error, zstd.ZstdError) as error:
                raise FetchError(Outcome.BAD_ENCODING, f"the {self._coding} data is damaged ({error})") from None
            if (rest := self._stream.rest) is None:
                break
            data, self._stream, self._ended = rest, None, self._coding not in _MANY_STREAMS
        if last and self._stream is not None and not isinstance(self._stream, _Plain):
            raise FetchError(Outcome.CUT_OFF, f"the {self._coding} data stops before its end", transient=True)

    def _open(self, head: bytes) -> _Stream | None:
        stream = _OPENERS[self._coding](head)
        if stream is None and self._begun:
            self._ended = True
        elif stream is None:
            if not head.removeprefix(b"\xef\xbb\xbf").lstrip().startswith((b"<", b"%PDF")):
                raise FetchError(Outcome.BAD_ENCODING, f"the body is not the {self._coding} data that it claims to be")
            stream = _Plain()  # a cache or an archive undid the coding and kept the header
        self._begun = True
        return stream


class Decoder:
    """Decompresses one body. Give it the chunks with `steps`, and take the whole from `finish`."""

    def __init__(self, content_encoding: str, max_size_bytes: int) -> None:
        codings = [name.strip() for name in content_encoding.lower().split(",")]
        if unsupported := _UNSUPPORTED.intersection(codings):
            raise FetchError(Outcome.BAD_ENCODING, f"the content coding {min(unsupported)} is not supported")
        # Like browsers, pass over names that are no coding at all, such as "none" and "utf-8".
        self._layers = [_Coding(coding) for coding in reversed(codings) if coding in _OPENERS]
        if len(self._layers) > _MOST_CODINGS:
            raise FetchError(Outcome.BAD_ENCODING, f"the body is compressed {len(self._layers)} times over")
        self._max_size_bytes = max_size_bytes
        self._sizes = [0] * (len(self._layers) + 1)  # as received, and after each layer
        self._pieces: list[bytes] = []

    @property
    def size_bytes(self) -> int:
        return self._sizes[-1]

    def steps(self, chunk: bytes) -> Iterator[None]:
        """Decodes a chunk, pausing after each little piece of output, for a caller that rations memory."""
        for start in range(0, len(chunk), _STEP_BYTES):
            yield from self._pass_on(chunk[start : start + _STEP_BYTES], 0)

    def finish(self) -> bytes:
        for depth, layer in enumerate(self._layers):
            for piece in layer.expand(b"", last=True):
                for _ in self._pass_on(piece, depth + 1):
                    pass
        return self.so_far()

    def so_far(self) -> bytes:
        """What was decoded up to now, or up to an error."""
        return b"".join(self._pieces)

    def _pass_on(self, data: bytes, depth: int) -> Iterator[None]:
        self._sizes[depth] += len(data)
        excess = self._sizes[depth] - self._max_size_bytes
        if depth == len(self._layers):
            self._pieces.append(data[:-excess] if excess > 0 else data)
            yield
        else:
            for piece in self._layers[depth].expand(data):
                yield from self._pass_on(piece, depth + 1)
        if excess > 0:
            raise too_large(self._max_size_bytes)


def too_large(max_size_bytes: int) -> FetchError:
    return FetchError(Outcome.TOO_LARGE, f"the body is over the limit of {max_size_bytes:,} bytes")


def decode(chunks: Iterable[bytes], content_encoding: str, max_size_bytes: int) -> bytes:
    """The whole body, given its chunks and the value of its Content-Encoding header."""
    decoder = Decoder(content_encoding, max_size_bytes)
    for chunk in chunks:
        for _ in decoder.steps(chunk):
            pass
    return decoder.finish()
