"""Pull a source a day at a time. Its cursor is the first day to read next time, so missed nights are caught up.

The last days are read again for rows that came late. Freezing knows the rows that it has already seen.
"""

from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta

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
    next_day = date.fromisoformat(position["from"]) if "from" in position else source.first_day or look_back_day
    first_day = max(min(next_day, run_day), source.first_day or date.min)
    days = [first_day + ONE_DAY * n for n in range((run_day - first_day).days + 1)] if is_bounded else [run_day]
    # A late row moves the others to new lines, where a reject would count again.
    old_rejects = set(position.get("rejects", ()))
    rejects: set[str] = set()
    unfinished: list[date] = []

    def new_cursor() -> Cursor:
        start = min([*unfinished, max(next_day, look_back_day)])
        remembered = sorted(rejects | old_rejects if unfinished else rejects)[:_MAX_REJECTS_REMEMBERED]
        return Cursor(source.name, orjson.dumps({"from": start, "rejects": remembered}).decode())

    readers = []
    for day in days:
        readers.append(reader := RowReader(f"{source.name}/{day}" if is_bounded else source.name, settings))
        try:
            for item in reader.read(records_of(day)):
                if isinstance(item, LogRow):
                    if is_bounded and item.cited_at is None:
                        item.cited_at = datetime.combine(day, time(), UTC)
                    yield item
                else:
                    rejects.add(key := f"{item.source.removeprefix(source.name)}:{item.row_sha256[:_HASH_CHARS]}")
                    if key not in old_rejects:
                        yield item
            yield from reader.summary.final_hints(reader.source)
        except (EmptyLogError, CitesNothingError):
            pass
        except NoCitationsError as error:
            unfinished.append(day)  # It is read again once the settings are mended.
            yield Hint(str(error))
        except Exception:
            unfinished.append(day)
            yield new_cursor()
            raise
    if any(reader.summary.kinds for reader in readers):  # The settings fit, so those days had only bad rows.
        unfinished.clear()
    yield new_cursor()
