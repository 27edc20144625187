"""The sources that the nightly run pulls. Each kind has a `pull`, which yields rows and then its cursor."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.log_rows import LogItem, LogRow, SourceDown
from citewatch.schemas.settings.logs import LogSettings, SourceSettings
from citewatch.tasks.ingest.sources import endpoint, file_set, sql
from citewatch.tasks.ingest.sources.credentials import without_secrets
from citewatch.tasks.ingest.sources.days import first_day_due
from citewatch.warehouse.commit_log import commit_name, read_entry
from citewatch.warehouse.store import Store

_PULL = {"files": file_set.pull, "sql": sql.pull, "http": endpoint.pull}
_MAX_CAUSE_CHARS = 500


def cursors_for(store: Store, sources: Sequence[SourceSettings], day: date) -> dict[str, str]:
    """The sources' cursors. One that is ahead of the day is taken as it last was before it went ahead."""
    snapshot = store.snapshot()
    cursors = {source.name: snapshot.cursors[source.name] for source in sources if source.name in snapshot.cursors}
    ahead = {name for name, cursor in cursors.items() if (first_day_due(cursor) or day) > day}
    for number in range(snapshot.number, 0, -1):
        if not ahead:
            break
        entry = read_entry(store.folder, commit_name(number))
        for name in ahead & entry["cursors"].keys():
            cursors[name] = entry["cursors"][name]
            if (first_day_due(cursors[name]) or day) <= day:
                ahead.remove(name)
    return cursors


def pull_sources(
    sources: Sequence[SourceSettings], settings: LogSettings, cursors: Mapping[str, str], day: date
) -> Iterator[LogItem]:
    """What is new in each source since its cursor. One that fails gives a `SourceDown`, after a cursor for the part
    that was read, and the others go on."""
    for source in sources:
        try:
            for item in _PULL[source.kind](source, source.over(settings), cursors.get(source.name), day):
                if isinstance(item, LogRow):
                    item.source_name = source.name
                yield item
        except Exception as error:  # Each driver and kind of storage has errors of its own.
            cause = str(error) if isinstance(error, CitewatchError) else f"{type(error).__name__}: {error}"
            yield SourceDown(source.name, without_secrets(cause, source).strip().partition("\n")[0][:_MAX_CAUSE_CHARS])
