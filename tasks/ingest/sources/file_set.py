"""Files and globs, local or remote. The cursor knows each file by its content, so it follows growth and rotation."""

import glob
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import IO, NamedTuple

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.log_rows import Cursor, Hint, LogItem, LogRow, Reject
from citewatch.schemas.settings.logs import LogSettings, SourceSettings
from citewatch.tasks.ingest.advice import CitesNothingError, EmptyLogError, NoCitationsError
from citewatch.tasks.ingest.files import LogFile, find_files, local_file, on_disk
from citewatch.tasks.ingest.formats.log import Log
from citewatch.tasks.ingest.limits import CUT_OFF
from citewatch.tasks.ingest.logs import read_log
from citewatch.tasks.ingest.sources.credentials import secret

_HEAD_BYTES = 4096
_HASH_CHARS = 20


class Checkpoint(NamedTuple):
    """How much of a file has been read."""

    stamp: str
    size_bytes: int = 0  # unpacked
    digest: str = ""  # of that many bytes
    head_digest: str = ""  # of the first `_HEAD_BYTES`, if there are as many
    last_line: int = 0  # of the last row or reject
    is_whole: bool = False  # If not, it is read again even if it stays the same.


class _Checkpoints:
    """The checkpoints of the last run, found by content so that a renamed file keeps its own."""

    def __init__(self, checkpoints: Iterable[Checkpoint]) -> None:
        self._by_head: dict[str, dict[int, dict[str, Checkpoint]]] = defaultdict(lambda: defaultdict(dict))
        for checkpoint in checkpoints:
            self._by_head[checkpoint.head_digest][checkpoint.size_bytes][checkpoint.digest] = checkpoint

    def measure(self, content: IO[bytes], stamp: str) -> tuple[Checkpoint, Checkpoint | None]:
        """A checkpoint for all of this content, and the longest earlier checkpoint that it starts with."""
        head = content.read(_HEAD_BYTES)
        head_digest = hashlib.sha256(head).hexdigest()[:_HASH_CHARS] if len(head) == _HEAD_BYTES else ""
        content.seek(0)
        candidates = {**self._by_head[""], **self._by_head[head_digest]}
        digest, size, earlier = hashlib.sha256(), 0, None
        for stop in [*sorted(candidates), 1 << 62]:
            while size < stop and (chunk := content.read(min(stop - size, 1 << 20))):
                digest.update(chunk)
                size += len(chunk)
            if size < stop:
                break
            earlier = candidates[stop].get(digest.hexdigest()[:_HASH_CHARS], earlier)
        return Checkpoint(stamp, size, digest.hexdigest()[:_HASH_CHARS], head_digest), earlier


def pull(source: SourceSettings, settings: LogSettings, cursor: str | None, day: date) -> Iterator[LogItem]:
    old = {
        name: Checkpoint(*checkpoint)
        for name, checkpoint in (json.loads(cursor) if cursor else {}).get("files", {}).items()
    }
    listed = {file.name: file for file in find_files(source.path or "", _storage_options(source))}
    if not listed:
        _check_place(source)
        yield Hint(f"The source {source.name} has no files: nothing matches {source.path}.")
    files = {file.name: file for file in _rotated_away(old, listed)} | listed
    earlier_checkpoints = _Checkpoints(old.values())
    checkpoints: dict[str, Checkpoint] = {}
    failures: list[Exception] = []
    for name, file in files.items():
        if name in old and old[name].stamp == file.stamp and old[name].is_whole:
            checkpoints[name] = old[name]
            continue
        try:
            checkpoints[name] = yield from _pull_file(file, settings, earlier_checkpoints)
        except NoCitationsError as error:  # It is read again once the settings are mended.
            yield error.hint
        except (CitewatchError, OSError) as error:
            failures.append(error)
    # While a mount is missing or a file cannot be read, what is known of it must not be forgotten.
    checkpoints = {name: checkpoint for name, checkpoint in old.items() if name in files or not listed} | checkpoints
    yield Cursor(source.name, json.dumps({"files": checkpoints}, separators=(",", ":")))
    if failures:
        raise failures[0]


def _pull_file(file: LogFile, settings: LogSettings, checkpoints: _Checkpoints) -> Generator[LogItem, None, Checkpoint]:
    with on_disk(file) as open_content:
        with open_content() as content:
            checkpoint, earlier = checkpoints.measure(content, file.stamp)
        is_unchanged = earlier is not None and earlier.size_bytes == checkpoint.size_bytes
        if earlier and is_unchanged and earlier.is_whole:
            return earlier._replace(stamp=file.stamp)
        # A half-written row waits for its end, or else for a run that finds the file as it was. Objects come whole.
        may_grow = file.path is not None and not is_unchanged
        read_up_to = last_line = earlier.last_line if earlier else 0
        is_whole, passed = True, None
        try:
            for item in read_log(Log(file.name, open_content, settings, may_grow)):
                if isinstance(item, Hint):
                    yield item
                    continue
                is_cut_off = isinstance(item, Reject) and item.cause == CUT_OFF
                if is_cut_off and may_grow:
                    is_whole = False
                    yield Hint(f"{file.name}, line {item.line}: may be half written, so it waits for the next run.")
                    continue
                if not is_cut_off:  # It may yet be completed.
                    last_line = max(last_line, item.line)
                if isinstance(item, LogRow) and item.cited_at is None and item.ref is None:
                    # Freezing knows such a row by those before it, so it needs them again.
                    yield from filter(None, (passed, item))
                    passed = None
                elif item.line > read_up_to:
                    yield item
                    passed = None if isinstance(item, LogRow) else passed
                elif isinstance(item, LogRow):
                    passed = item
        except (EmptyLogError, CitesNothingError):
            pass
        except NoCitationsError:
            if is_whole:
                raise
            last_line = read_up_to
    return checkpoint._replace(last_line=last_line, is_whole=is_whole)


def _rotated_away(old: dict[str, Checkpoint], listed: dict[str, LogFile]) -> Iterator[LogFile]:
    """Files such as `app.log.1`, which the pattern misses but which got rows after the last run."""
    for name, checkpoint in old.items():
        if "://" not in name and (name not in listed or listed[name].stamp != checkpoint.stamp):
            modified_ns = int(checkpoint.stamp.partition(":")[2])
            for path in sorted(Path(name).parent.glob(f"{glob.escape(Path(name).name)}[._-][0-9]*")):
                if path.is_file() and path.stat().st_mtime_ns >= modified_ns:
                    yield local_file(path)


def _check_place(source: SourceSettings) -> None:
    """Raises if the source's folder or bucket does not exist. An empty one is only a quiet night."""
    import fsspec

    filesystem, path = fsspec.url_to_fs(source.path, **_storage_options(source))
    fixed_part = re.split(r"[*?\[]", path)[0].rpartition("/")[0]
    place = path.partition("/")[0] if _is_on_s3(source) else fixed_part
    try:
        filesystem.ls(place or "/")
    except FileNotFoundError:
        raise CitewatchError(f"{place}: no such {'bucket' if _is_on_s3(source) else 'folder'}") from None


def _is_on_s3(source: SourceSettings) -> bool:
    return (source.path or "").startswith(("s3://", "s3a://"))


def _storage_options(source: SourceSettings) -> dict[str, object]:
    if not _is_on_s3(source):
        return {}
    options = {"endpoint_url": source.endpoint_url, "key": secret(source.key_env), "secret": secret(source.secret_env)}
    timeouts = {"connect_timeout": source.timeout_s, "read_timeout": source.timeout_s}
    return {"config_kwargs": timeouts, **{name: value for name, value in options.items() if value}}
