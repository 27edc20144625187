"""Read the logs that the user names."""

from collections.abc import Iterator, Sequence
from functools import partial

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.log_rows import Hint, LogItem, LogRow, Recognised, Reject
from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.ingest.advice import CitesNothingError, NoCitationsError
from citewatch.tasks.ingest.cleaning import clean_url
from citewatch.tasks.ingest.files import LogFile, find_files, on_disk
from citewatch.tasks.ingest.formats import format_of, read_records
from citewatch.tasks.ingest.formats.log import Log
from citewatch.tasks.ingest.rows import RowReader

_MAX_FILES_NAMED = 5


def read_logs(names: Sequence[str], settings: LogSettings) -> Iterator[LogItem]:
    """The rows, rejects and hints of files, folders, globs, fsspec URLs and `-`, a file at a time."""
    files_by_name = find_logs(names)
    hints: dict[str, None] = {}
    passed_over: list[NoCitationsError] = []
    for files in files_by_name:
        failures = []
        for file in files:
            try:
                with on_disk(file) as open_content:
                    yield from _read_and_describe(Log(file.name, open_content, settings), hints)
            except NoCitationsError as error:
                failures.append(error)
            except (PermissionError, FileNotFoundError) as error:
                raise BadInputError(f"{file.name}: cannot be read ({type(error).__name__}).") from None
        # A shell's glob may well name a response that cites nothing. It only counts if all do.
        if len(failures) == len(files) and not all(isinstance(error, CitesNothingError) for error in failures):
            raise failures[0]
        passed_over += failures
    if passed_over and len(passed_over) == sum(map(len, files_by_name)):
        raise passed_over[0]
    strange = [error for error in passed_over if not isinstance(error, CitesNothingError)]
    yield from (error.hint for error in strange[:_MAX_FILES_NAMED])
    if len(strange) > _MAX_FILES_NAMED:
        yield Hint(f"Passed over {len(strange) - _MAX_FILES_NAMED:,} more files with no citation.")
    if uncited := len(passed_over) - len(strange):
        yield Hint(f"Files with responses that cite nothing: {uncited:,}.")
    yield from map(Hint, hints)


def find_logs(names: Sequence[str]) -> list[list[LogFile]]:
    """The files behind each name. Raises BadInputError for a name with none."""
    return [_find(name) for name in names]


def _find(name: str) -> list[LogFile]:
    try:
        files = find_files(name)
    except BadInputError:
        raise
    except Exception as error:  # Each kind of storage has errors of its own.
        raise BadInputError(f"{clean_url(name)}: cannot be listed ({type(error).__name__}).") from None
    if not files:
        raise BadInputError(f"{clean_url(name)}: no such file, and no file in such a folder or glob.")
    return files


def read_log(log: Log) -> Iterator[LogRow | Reject | Hint]:
    """Reads one file. Raises `NoCitationsError` at its end if it gave no row."""
    reader = _reader_of(log)
    yield from reader.read(read_records(log))
    yield from reader.summary.final_hints(log.name)


def _read_and_describe(log: Log, hints: dict[str, None]) -> Iterator[LogItem]:
    """Reads one of several files. Its hints are gathered, so that each is given once."""
    reader = _reader_of(log)
    yield from reader.read(read_records(log))
    hints.update((hint.message, None) for hint in reader.summary.final_hints(log.name))
    yield Recognised(reader.source, f"{reader.summary.description} ({log.settings.format or format_of(log)})")


def _reader_of(log: Log) -> RowReader:
    return RowReader(log.name, log.settings, reread=partial(read_records, log))
