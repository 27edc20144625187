"""How far each log file has been read, and where that content is now if the file has been rotated."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from citewatch.schemas.errors import CitewatchError
from citewatch.tasks.ingest.files import LogFile, local_file, on_disk

_HEAD_BYTES = 4096
_HASH_CHARS = 20
_CLOCK_SLACK_NS = 2_000_000_000  # Compressors and some file systems round a file's time.
_PACKED = re.compile(r"\.(gz|zstd?|bz2|xz)$")


class Checkpoint(NamedTuple):
    """How much of a file has been read."""

    stamp: str
    size_bytes: int = 0  # unpacked
    digest: str = ""  # of that many bytes
    head_digest: str = ""  # of the first `_HEAD_BYTES`, if there are as many
    last_line: int = 0  # of the last row or reject
    is_whole: bool = False  # If not, it is read again even if it stays the same.
    is_rotated: bool = False  # The source's pattern misses it.
    inode: int = 0


class Checkpoints:
    """Checkpoints, found by content so that a renamed file keeps its own."""

    def __init__(self, checkpoints: Iterable[Checkpoint]) -> None:
        self.found: set[str] = set()  # the digests of those that some file starts with
        self._by_head: dict[str, dict[int, dict[str, Checkpoint]]] = defaultdict(lambda: defaultdict(dict))
        for checkpoint in checkpoints:
            self._by_head[checkpoint.head_digest][checkpoint.size_bytes][checkpoint.digest] = checkpoint

    def measure(self, content: IO[bytes], stamp: str, *, whole: bool = True) -> tuple[Checkpoint, Checkpoint | None]:
        """A checkpoint for this content, and the longest earlier checkpoint that it starts with.

        Unless `whole`, only as much is read as it takes to find the second.
        """
        head = content.read(_HEAD_BYTES)
        head_digest = hashlib.sha256(head).hexdigest()[:_HASH_CHARS] if len(head) == _HEAD_BYTES else ""
        content.seek(0)
        candidates = {**self._by_head[""], **self._by_head[head_digest]}
        digest, size, earlier = hashlib.sha256(), 0, None
        for stop in sorted(candidates) + [1 << 62] * whole:
            while size < stop and (chunk := content.read(min(stop - size, 1 << 20))):
                digest.update(chunk)
                size += len(chunk)
            if size < stop:
                break
            if match := candidates[stop].get(digest.hexdigest()[:_HASH_CHARS]):
                earlier = match
                self.found.add(match.digest)
        return Checkpoint(stamp, size, digest.hexdigest()[:_HASH_CHARS], head_digest), earlier


def still_followed(old: dict[str, Checkpoint]) -> list[LogFile]:
    """The rotated files that the last run read. Their writer may not have let go of them yet."""
    return [local_file(Path(name)) for name, each in old.items() if each.is_rotated and Path(name).is_file()]


def find_rotated(
    old: dict[str, Checkpoint], read: Collection[str], known: Checkpoints
) -> tuple[list[LogFile], list[str]]:
    """The files to which logs were rotated since the last run, other than those `read`, and the logs that are gone.

    A file is found by its content. One that no run has seen rows of, as after two rotations, is found by its name.
    """
    local = {name: each for name, each in old.items() if "://" not in name}
    # A file that is still there, and is no longer in the source's pattern, was taken out on purpose.
    moved = {
        Path(name): each
        for name, each in local.items()
        if (name in read or not Path(name).exists()) and (each.digest not in known.found or not each.last_line)
    }
    rotated: dict[str, LogFile] = {}
    for folder in {path.parent for path in moved}:
        here = {path: each for path, each in moved.items() if path.parent == folder}
        since_ns = min(map(_modified_ns, here.values())) - _CLOCK_SLACK_NS
        others = [path for path in _files_near(folder, since_ns) if str(path) not in read]
        lost = Checkpoints(each for each in here.values() if each.last_line)
        continued = {path: earlier for path in others if (earlier := _earlier_content(path, lost))}
        known.found |= lost.found
        for log, checkpoint in here.items():
            same = [path for path in others if continued.get(path) == checkpoint or _is_renamed(path, checkpoint)]
            patterns = {_without_numbers(path) for path in same}
            later = [
                path
                for path in others
                if path.stat().st_mtime_ns >= _modified_ns(checkpoint)
                and (_has_rotated_name(path, log) or _without_numbers(path) in patterns)
            ]
            rotated |= {str(path): local_file(path) for path in same + later}
    newest = max(map(_modified_ns, local.values()), default=0)
    gone = [
        str(log)
        for log, each in moved.items()
        # An older, numbered or dated file was no longer being written, and is removed in the usual course.
        if each.last_line and each.digest not in known.found and not each.is_rotated
        if _modified_ns(each) == newest or not re.search(r"[._-]\d|^\d", log.name)
    ]
    return list(rotated.values()), gone


def _modified_ns(checkpoint: Checkpoint) -> int:
    return int(checkpoint.stamp.partition(":")[2])


def _files_near(folder: Path, since_ns: int) -> Iterator[Path]:
    """The files of the folder, and of those right under it, that were modified since that time."""
    for path in sorted([*folder.glob("*"), *folder.glob("*/*")]):
        with suppress(OSError):
            if path.is_file() and path.stat().st_mtime_ns >= since_ns:
                yield path


def _earlier_content(path: Path, checkpoints: Checkpoints) -> Checkpoint | None:
    with suppress(CitewatchError, OSError), on_disk(local_file(path)) as open_content, open_content() as content:
        return checkpoints.measure(content, "", whole=False)[1]
    return None


def _is_renamed(path: Path, checkpoint: Checkpoint) -> bool:
    """For a log that had no rows, whose content tells nothing."""
    return not checkpoint.last_line and path.stat().st_ino == checkpoint.inode


def _has_rotated_name(path: Path, log: Path) -> bool:
    """Such as `app.log.1`, `app.log.old` or `app-2026-03-14.log`. `app-2.log` may be another writer's."""
    name, stem, suffix = map(re.escape, (log.name, log.stem, log.suffix))
    usual = rf"{name}[._-](\d.*|old)|{stem}([._-]\d{{4}}-?\d\d-?\d\d[\dTZ:._-]*|\.old){suffix}"
    return path.parent == log.parent and bool(re.fullmatch(usual, _PACKED.sub("", path.name)))


def _without_numbers(path: Path) -> Path:
    return path.with_name(re.sub(r"\d+", "0", _PACKED.sub("", path.name)))
