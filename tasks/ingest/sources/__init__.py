"""The sources that the nightly run pulls. Each kind has a `pull`, which yields rows and then its cursor."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.log_rows import LogItem, SourceDown
from citewatch.schemas.settings.logs import LogSettings, SourceSettings
from citewatch.tasks.ingest.sources import endpoint, file_set, sql
from citewatch.tasks.ingest.sources.credentials import without_secrets

_PULL = {"files": file_set.pull, "sql": sql.pull, "http": endpoint.pull}
_MAX_CAUSE_CHARS = 500


def pull_sources(
    sources: Sequence[SourceSettings], settings: LogSettings, cursors: Mapping[str, str], day: date
) -> Iterator[LogItem]:
    """What is new in each source since its cursor. One that fails gives a `SourceDown`, after a cursor for the part
    that was read, and the others go on."""
    for source in sources:
        try:
            yield from _PULL[source.kind](source, source.over(settings), cursors.get(source.name), day)
        except Exception as error:  # Each driver and kind of storage has errors of its own.
            cause = str(error) if isinstance(error, CitewatchError) else f"{type(error).__name__}: {error}"
            yield SourceDown(source.name, without_secrets(cause, source).strip().partition("\n")[0][:_MAX_CAUSE_CHARS])
