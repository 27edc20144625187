"""Checks what a backfill is asked to do, before anything is stored or sent."""

from collections.abc import Sequence
from pathlib import Path

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings import Settings
from citewatch.tasks.fetch.archives.archive_client import archive_base
from citewatch.tasks.fetch.archives.warc_files import find_warcs
from citewatch.tasks.ingest.logs import find_logs
from citewatch.warehouse.store import Store


def checked_warcs(settings: Settings, logs: Sequence[str], warcs: Sequence[str], archive: str | None) -> list[Path]:
    """The WARC files; none when a web archive is to be asked."""
    if bool(warcs) == bool(archive):
        raise BadInputError("Give either --warc FILE... or --archive URL. `--archive wayback` is the Wayback Machine.")
    if archive:
        archive_base(archive)
    paths = find_warcs(warcs) if warcs else []
    if not find_logs(logs):
        Store.existing(settings.store)
    return paths
