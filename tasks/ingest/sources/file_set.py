"""Files and globs, local or remote. The cursor knows each file by its content, so it follows growth and rotation."""

import json
import re
from collections.abc import Generator, Iterator
from datetime import date

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.log_rows import Cursor, Hint, LogGone, LogItem, LogRow, Reject
from citewatch.schemas.settings.logs import LogSettings, SourceSettings
from citewatch.tasks.ingest.advice import CitesNothingError, EmptyLogError, NoCitationsError
from citewatch.tasks.ingest.files import LogFile, find_files, on_disk
from citewatch.tasks.ingest.formats.log import Log
from citewatch.tasks.ingest.limits import CUT_OFF
from citewatch.tasks.ingest.logs import read_log
from citewatch.tasks.ingest.sources.checkpoints import Checkpoint, Checkpoints, find_rotated, still_followed
from citewatch.tasks.ingest.sources.credentials import secret


def pull(source: SourceSettings, settings: LogSettings, cursor: str | None, day: date) -> Iterator[LogItem]:
    old = {
        name: Checkpoint(*checkpoint)
        for name, checkpoint in (json.loads(cursor) if cursor else {}).get("files", {}).items()
    }
    listed = {file.name: file for file in find_files(source.path or "", _storage_options(source))}
    if not listed:
        _check_place(source)
        yield Hint(f"The source {source.name} has no files: nothing matches {source.path}.")
    known = Checkpoints(old.values())
    checkpoints: dict[str, Checkpoint] = {}
    failures: list[Exception] = []

    def read(file: LogFile, before: Checkpoint | None) -> Iterator[LogItem]:
        if before and before.stamp == file.stamp and before.is_whole:
            known.found.add(before.digest)
            if file.name in listed:  # A rotated file is followed only until it rests.
                checkpoints[file.name] = before
            return
        try:
            checkpoint = yield from _pull_file(file, settings, known)
        except NoCitationsError as error:  # It is read again once the settings are mended.
            yield error.hint
            checkpoint = None
        except (CitewatchError, OSError) as error:
            failures.append(error)
            checkpoint = None
        is_rotated = file.name not in listed
        if checkpoint:
            checkpoints[file.name] = checkpoint._replace(is_rotated=is_rotated)
        elif before or is_rotated:  # What is known of it must not be forgotten.
            checkpoints[file.name] = (before or Checkpoint(file.stamp))._replace(is_rotated=is_rotated, is_whole=False)

    files = {file.name: file for file in still_followed(old)} | listed
    for name, file in files.items():
        yield from read(file, old.get(name))
    rotated, gone = find_rotated(old, files, known)
    for file in rotated:
        yield from read(file, None)
    yield from (LogGone(source.name, name) for name in gone)
    if not listed and not rotated:  # as while a mount is missing
        checkpoints = old | checkpoints
    yield Cursor(source.name, json.dumps({"files": checkpoints}, separators=(",", ":")))
    if failures:
        raise failures[0]


def _pull_file(file: LogFile, settings: LogSettings, checkpoints: Checkpoints) -> Generator[LogItem, None, Checkpoint]:
    with on_disk(file) as open_content:
        with open_content() as content:
            checkpoint, earlier = checkpoints.measure(content, file.stamp)
        checkpoint = checkpoint._replace(inode=file.path.stat().st_ino if file.path else 0)
        is_unchanged = earlier is not None and earlier.size_bytes == checkpoint.size_bytes
        if earlier and is_unchanged and earlier.is_whole:
            return earlier._replace(stamp=file.stamp, inode=checkpoint.inode)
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
