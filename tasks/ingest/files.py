"""Finds the files that a name stands for, and opens them decompressed.

`fsspec.open_files` is not used: it tells compression by the suffix, which rotated logs and standard input lack, and
gives no sizes or ETags to tell an unchanged file by.
"""

import bz2
import glob
import gzip
import io
import lzma
import os
import shutil
import stat
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from citewatch.schemas.errors import BadInputError
from citewatch.tasks.ingest.cleaning import clean_url

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_GZIP = b"\x1f\x8b"
_XZ = b"\xfd7zXZ\x00"
_ZSTD = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")
# Hidden files, Spark's markers, Excel's locks, and notes whose links are no citations.
_NOT_LOGS = (".", "_SUCCESS", "_metadata", "_common_metadata", "~$", "README")


@dataclass(frozen=True, slots=True)
class LogFile:
    name: str  # fit to be shown
    open: Callable[[], IO[bytes]]
    stamp: str = ""  # changes when the content does
    path: Path | None = None  # of a regular local file


def find_files(name: str, storage_options: Mapping[str, object] | None = None) -> list[LogFile]:
    """The files of a file name, folder, glob or fsspec URL, by name. The list is empty if nothing matches."""
    if name == "-":
        return [LogFile("standard input", lambda: os.fdopen(os.dup(sys.stdin.fileno()), "rb"))]
    if "://" in name:
        return _find_remote(name, storage_options or {})
    path = Path(name).expanduser()
    # A name that exists is no pattern, whatever brackets it has.
    matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    found = (file for match in matches for file in (_files_under(match) if match.is_dir() else [match]))
    return [local_file(file) for file in dict.fromkeys(found) if file.exists()]


def local_file(path: Path) -> LogFile:
    status = path.stat()
    is_regular = stat.S_ISREG(status.st_mode)
    stamp = f"{status.st_size}:{status.st_mtime_ns}"
    return LogFile(str(path), lambda: path.open("rb"), stamp, path if is_regular else None)


def _files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and _is_log(path.relative_to(folder).parts))


def _is_log(parts: tuple[str, ...]) -> bool:
    return not any(part.startswith(_NOT_LOGS) for part in parts)


def _find_remote(url: str, storage_options: Mapping[str, object]) -> list[LogFile]:
    import fsspec

    shown = clean_url(url).partition("?")[0] if url.startswith("http") else clean_url(url)
    if url.startswith(("http://", "https://")):
        raise BadInputError(f"{shown}: a log is a file. Pull an endpoint as one of the [[sources]] in citewatch.toml.")
    try:
        filesystem, path = fsspec.url_to_fs(url, use_listings_cache=False, **storage_options)
    except ImportError:
        advice = "pip install 'citewatch[s3]'" if url.startswith("s3") else "install the fsspec package for it"
        raise BadInputError(f"{shown}: this kind of storage needs another package: {advice}.") from None
    except ValueError:
        raise BadInputError(f"{shown}: fsspec knows no such kind of storage.") from None
    listing: dict[str, dict[str, Any]] = {}
    if glob.has_magic(path):
        listing = filesystem.glob(path, detail=True)
    else:
        found = filesystem.find(path, detail=True)
        listing = {key: info for key, info in found.items() if _is_log(tuple(key.removeprefix(path).split("/")))}
    return [
        LogFile(
            name=clean_url(filesystem.unstrip_protocol(key)),
            open=partial(filesystem.open, key, "rb"),
            stamp=f"{info['size']}:{info.get('ETag') or info.get('mtime') or info.get('created')}",
        )
        for key, info in sorted(listing.items())
        if info["type"] == "file" and not key.endswith("/")
    ]


@contextmanager
def on_disk(file: LogFile) -> Iterator[Callable[[], IO[bytes]]]:
    """Gives a function that opens the decompressed content anew. A pipe or a remote file is copied to disk first."""
    with ExitStack() as stack:
        # All views are of one open file, so it may be rotated meanwhile.
        content = stack.enter_context(file.open())
        if file.path is None:
            copy = stack.enter_context(tempfile.TemporaryFile())  # It has no name, so a kill leaves nothing behind.
            shutil.copyfileobj(content, copy)
            copy.flush()
            content = copy
        try:
            yield partial(unpacked_view, content)
        except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, zstd.ZstdError):
            raise BadInputError(f"{file.name}: the compressed data is damaged or cut off.") from None


def unpacked_view(file: IO[bytes]) -> IO[bytes]:
    """A new reader of a file that is open on disk, which undoes gzip, zstd, bzip2 and xz."""
    raw = io.BufferedReader(_View(file.fileno()), 1 << 16)
    magic = raw.peek(10)[:10]
    if magic.startswith(_GZIP):
        return cast("IO[bytes]", gzip.GzipFile(fileobj=raw))
    if magic.startswith(b"BZh") and magic.endswith(b"1AY&SY"):
        return bz2.BZ2File(raw)
    if magic.startswith(_XZ):
        return lzma.LZMAFile(raw)
    return cast("IO[bytes]", zstd.ZstdFile(raw)) if magic.startswith(_ZSTD) else raw


class _View(io.RawIOBase):
    """A reader of an open file, with a position of its own."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, os.fstat(self._descriptor).st_size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = os.pread(self._descriptor, len(buffer), self._position)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
