"""Finds the files that `--warc` names, and the WARCs inside them."""

import glob
import io
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from citewatch.schemas.errors import BadInputError
from citewatch.tasks.fetch.archives.warc_records import (
    GZIP_MAGIC,
    DamageError,
    FileRange,
    MemberReader,
    WarcRecord,
    scan,
)

_SUFFIXES = (".warc", ".warc.gz", ".wacz")
_MOST_NESTING = 4
_ZIP_MAGIC = b"PK\x03\x04"


@dataclass(frozen=True, slots=True)
class Volume:
    """One WARC: a file, a member of a WACZ, or the unpacked copy of either."""

    name: str  # for messages
    origin: str
    path: Path
    start: int
    end: int

    @contextmanager
    def opened(self) -> Iterator[FileRange]:
        with self.path.open("rb") as file:
            yield FileRange(file, self.start, self.end)


def find_warcs(names: Sequence[str]) -> list[Path]:
    """The files, each once. A name that leads to no WARC is bad input."""
    paths = list(dict.fromkeys(path.resolve() for name in names for path in _files_named(name)))
    for path in paths:
        try:
            path.open("rb").close()
        except OSError as error:
            raise BadInputError(f"{path}: {error.strerror}.") from None
    strangers = [path for path in paths if not path.name.lower().endswith(_SUFFIXES) and not _holds_a_warc(path)]
    if strangers:
        raise BadInputError(f"{strangers[0]}: not a WARC or WACZ file. A LOG goes before --warc.")
    if not any(map(_holds_a_warc, paths)):
        raise BadInputError(f"{paths[0]}: not a WARC or WACZ file, for it holds no WARC record.")
    return paths


def volumes_in(path: Path, scratch: Path) -> Iterator[Volume]:
    """The WARCs in a file. One that cannot be read at random offsets is first unpacked into `scratch`."""
    for volume in _unzipped(_whole(path), scratch, _MOST_NESTING):
        yield _with_records_apart(volume, scratch)


def _files_named(name: str) -> list[Path]:
    path = Path(name).expanduser()
    if path.is_file():
        return [path]
    found = [path] if path.is_dir() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    files = [file for each in found for file in (each.rglob("*") if each.is_dir() else [each]) if file.is_file()]
    if warcs := sorted(file for file in files if file.name.lower().endswith(_SUFFIXES)):
        return warcs
    cause = "no .warc, .warc.gz or .wacz file is there" if files or path.is_dir() else "no such file"
    raise BadInputError(f"{name}: {cause}.")


def _whole(path: Path) -> Volume:
    return Volume(str(path), path.name, path, 0, path.stat().st_size)


def _holds_a_warc(path: Path) -> bool:
    if _is_zip(path):
        with zipfile.ZipFile(path) as bundle:
            return any(name.lower().endswith(_SUFFIXES) for name in bundle.namelist())
    with _whole(path).opened() as warc:
        return any(isinstance(record, WarcRecord) or record.fields for record in scan(warc))


def _is_zip(path: Path) -> bool:
    """Whether this is an intact zip file. A damaged WACZ is searched for records like any damaged WARC."""
    with path.open("rb") as file, suppress(zipfile.BadZipFile):
        return file.read(4) == _ZIP_MAGIC and bool(zipfile.ZipFile(file))
    return False


def _unzipped(outer: Volume, scratch: Path, depth: int) -> Iterator[Volume]:
    """The WARCs in a whole file: itself, or those of a WACZ and of the WACZ files in that."""
    path = outer.path
    if not depth or not _is_zip(path):
        yield outer
        return
    with zipfile.ZipFile(path) as bundle, path.open("rb") as file:
        for member in bundle.infolist():
            if not member.filename.lower().endswith(_SUFFIXES):
                continue
            name = f"{outer.name}:{member.filename}"
            if member.compress_type == zipfile.ZIP_STORED and not member.filename.lower().endswith(".wacz"):
                file.seek(member.header_offset + 26)  # to the lengths of the two fields that precede the data
                start = member.header_offset + 30 + sum(struct.unpack("<HH", file.read(4).ljust(4, b"\0")))
                yield Volume(name, outer.origin, path, start, start + member.compress_size)
                continue
            with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy:
                try:
                    with bundle.open(member) as packed:
                        shutil.copyfileobj(packed, copy, io.DEFAULT_BUFFER_SIZE)
                except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
                    copy.write(b"?")  # so that the scan reports the damage, even if it lies between two records
            yield from _unzipped(replace(_whole(Path(copy.name)), name=name, origin=outer.origin), scratch, depth - 1)


def _with_records_apart(volume: Volume, scratch: Path) -> Volume:
    """Unpacks a WARC that was compressed as a whole."""
    with volume.opened() as warc:
        if not _is_packed_whole(warc):
            return volume
        with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy:
            start = 0
            try:
                while start < warc.end - warc.start:
                    member = MemberReader(warc, start)
                    shutil.copyfileobj(member, copy, io.DEFAULT_BUFFER_SIZE)
                    start = member.end
            except DamageError:
                copy.write(b"?")
    return replace(_whole(Path(copy.name)), name=f"{volume.name} (unpacked)", origin=volume.origin)


def _is_packed_whole(warc: FileRange) -> bool:
    if warc.read(0, 3) != GZIP_MAGIC:
        return False
    records = scan(warc)
    next(records, None)
    second = next(records, None)
    return second is not None and second.start == 0
