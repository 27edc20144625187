"""Pull a source a day at a time. Its cursor is the first day to read next time, so missed nights are caught up.

The last days are read again for rows that came late. The cursor has a digest of each, so that only a day that has
changed is passed on, and freezing knows the rows of it that it has already seen.
"""

import hashlib
import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import IO

import orjson

from citewatch.schemas.log_rows import Cursor, Hint, LogItem, LogRow
from citewatch.schemas.settings.logs import LogSettings, SourceSettings
from citewatch.tasks.ingest.advice import CitesNothingError, EmptyLogError, NoCitationsError
from citewatch.tasks.ingest.rows import Records, RowReader

ONE_DAY = timedelta(days=1)
_MAX_REJECTS_REMEMBERED = 10_000
_HASH_CHARS = 12


def pull_by_day(
    source: SourceSettings,
    settings: LogSettings,
    cursor: str | None,
    run_day: date,
    *,
    records_of: Callable[[date], Records],
    is_bounded: bool,
) -> Iterator[LogItem]:
    """Yields the rows of each day that is due, then the cursor. A source without bounds is read whole, once."""
    position = orjson.loads(cursor) if cursor else {}
    look_back_day = run_day - timedelta(days=source.lookback_days)
    next_day = first_day_due(cursor) or source.first_day or look_back_day
    first_day = max(min(next_day, look_back_day), source.first_day or date.min)
    days = [first_day + ONE_DAY * n for n in range((run_day - first_day).days + 1)] if is_bounded else [run_day]
    parts = {day: f"/{day}" if is_bounded else "" for day in days}
    digests: dict[str, str] = position.get("digests", {})
    # A late row moves the others to new lines, where a reject would count again.
    rejects = set(position.get("rejects", ()))
    unfinished: list[date] = []
    settings_fit = False

    def new_cursor(*failed: date) -> Cursor:
        start = min([*failed, *unfinished, look_back_day])
        due = {part for day, part in parts.items() if day >= start}
        remembered = sorted((key for key in rejects if key.partition(":")[0] in due), reverse=True)
        known = {part: digest for part, digest in digests.items() if part in due}
        moved = {"from": start, "rejects": remembered[:_MAX_REJECTS_REMEMBERED], "digests": known}
        return Cursor(source.name, orjson.dumps(moved).decode())

    for day, part in parts.items():
        reader = RowReader(source.name + part, settings)
        digest = ""
        try:
            with tempfile.TemporaryFile() as spool:
                digest = _spool(records_of(day), spool)
                if digest != digests.get(part):
                    yield from _items(reader, _spooled(spool), day if is_bounded else None, part, rejects)
        except (EmptyLogError, CitesNothingError):
            pass
        except NoCitationsError as error:
            unfinished.append(day)  # It is read again once the settings are mended.
            yield Hint(str(error))
            continue
        except Exception:
            yield new_cursor(day)
            raise
        digests[part] = digest
        settings_fit |= bool(reader.summary.kinds)
    if settings_fit:  # so those days had only bad rows
        unfinished.clear()
    yield new_cursor()


def first_day_due(cursor: str | None) -> date | None:
    """None for a source that has no cursor, or is not pulled by day."""
    start = orjson.loads(cursor).get("from") if cursor else None
    return date.fromisoformat(start) if start else None


def _items(reader: RowReader, records: Records, day: date | None, part: str, rejects: set[str]) -> Iterator[LogItem]:
    """The rows, of which those without a time get `day`, and the rejects that are not yet in `rejects`."""
    repeats: Counter[str] = Counter()
    for item in reader.read(records):
        if isinstance(item, LogRow):
            if day and item.cited_at is None:
                item.cited_at = datetime.combine(day, time(), UTC)
            yield item
            continue
        key = f"{part}:{item.row_sha256[:_HASH_CHARS]}"
        repeats[key] += 1
        key += f":{repeats[key]}" if repeats[key] > 1 else ""
        if key not in rejects:
            rejects.add(key)
            yield item
    yield from reader.summary.final_hints(reader.source)


def _spool(records: Records, file: IO[bytes]) -> str:
    """Writes the records to the file, and gives a digest of them that does not depend on their order."""
    total = 0
    for line, record in records:
        pickled = pickle.dumps(record)
        total += int.from_bytes(hashlib.sha256(pickled).digest()[:10])
        pickle.dump((line, pickled), file)
    return f"{total:x}"


def _spooled(file: IO[bytes]) -> Records:
    end = file.tell()
    file.seek(0)
    while file.tell() < end:
        line, pickled = pickle.load(file)
        yield line, pickle.loads(pickled)
