"""WARC and WACZ files as an archive. One pass builds an index on disk, so memory does not grow with their size."""

import asyncio
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from yarl import URL

from citewatch.schemas.backfills import Damage
from citewatch.schemas.progress import Progress
from citewatch.tasks.fetch.archives.captures import (
    NOT_MODIFIED,
    ArchiveError,
    Capture,
    DamagedCaptureError,
    Listing,
    RecordPlace,
    page_key,
    url_or_none,
)
from citewatch.tasks.fetch.archives.warc_files import Volume, volumes_in
from citewatch.tasks.fetch.archives.warc_http import read_answer, read_head, status_in
from citewatch.tasks.fetch.archives.warc_records import BadRecord, DamageError, WarcRecord, open_record, scan
from citewatch.tasks.fetch.failures import one_line
from citewatch.tasks.fetch.transport import HopReply
from citewatch.warehouse.statements import statement

_PAGE_TYPES = ("response", "resource", "revisit")
_MOST_DAMAGE_KEPT = 100


class WarcArchive:
    def __init__(self, origin: str, index: sqlite3.Connection, max_size_bytes: int) -> None:
        self.origin = origin
        self.damage: list[Damage] = []
        self.damaged_records = 0
        self._index = index
        self._max_size_bytes = max_size_bytes
        self._volumes: list[Volume] = []

    def add(self, volume: Volume) -> Iterator[float]:
        """Indexes the volume, and yields the share that is done after each record."""
        self._volumes.append(volume)
        with volume.opened() as warc:
            for record in scan(warc):
                if isinstance(record, BadRecord):
                    self._note_damage(record)
                elif record.fields.get("warc-type") in _PAGE_TYPES:
                    self._add_record(record)
                yield record.start / (volume.end - volume.start)

    async def listings(self, url: URL, times: Sequence[datetime], max_gap: timedelta) -> list[Listing]:
        key = {"page_key": page_key(url)}
        listings = [
            Listing(URL(captured_url, encoded=True), datetime.fromisoformat(at), RecordPlace(*place), status)
            for captured_url, at, status, *place in self._index.execute(statement("steps/backfill/index_captures"), key)
        ]
        damaged = self._index.execute(statement("steps/backfill/index_damaged"), key).fetchone()
        if damaged and not any(times[0] - max_gap <= each.at <= times[-1] + max_gap for each in listings):
            raise DamagedCaptureError(damaged[0])
        return listings

    async def replay(self, listing: Listing) -> Capture | None:
        assert listing.place
        volume = self._volumes[listing.place.volume]
        try:
            answer = await asyncio.to_thread(self._read, listing.place)
        except (DamageError, OSError) as error:
            raise ArchiveError(f"{volume.name}: the record of {listing.url} cannot be read: {error}") from error
        return Capture(listing.at, volume.origin, answer) if answer.status else None

    def _read(self, place: RecordPlace) -> HopReply:
        with self._volumes[place.volume].opened() as warc:
            fields, block = open_record(warc, place.start, place.skip)
            if fields["warc-type"] != "revisit":
                return read_answer(fields, block, self._max_size_bytes)
            own = read_head(fields, block)
        if own.location is not None:
            return own
        original = self._read(self._original_of(fields))
        if own.status in (None, NOT_MODIFIED):
            return original
        return replace(original, status=own.status, headers=own.headers, location=None)

    def _original_of(self, fields: dict[str, str]) -> RecordPlace:
        url, at = _url_in(fields, "warc-refers-to-target-uri"), _time_in(fields, "warc-refers-to-date")
        names = {
            "record_id": fields.get("warc-refers-to"),
            "payload_digest": fields.get("warc-payload-digest"),
            "page_key": url and page_key(url),
            "captured_at": at and at.isoformat(),
        }
        if found := self._index.execute(statement("steps/backfill/index_original"), names).fetchone():
            return RecordPlace(*found)
        raise DamageError("it is a revisit, and the WARC with its body was not given")

    def _add_record(self, record: WarcRecord) -> None:
        fields = record.fields
        url, at, is_revisit = _url_in(fields), _time_in(fields), fields["warc-type"] == "revisit"
        status = 200 if fields["warc-type"] == "resource" else status_in(record.first_line)
        if url is None or (status == NOT_MODIFIED and not is_revisit):
            return
        if at is None or not (status or is_revisit):
            cause = "it holds no HTTP reply" if at else "it has no valid WARC-Date"
            self._note_damage(BadRecord(record.start, fields, cause))
            return
        row = {
            "page_key": page_key(url),
            "url": str(url),
            "captured_at": at.isoformat(),
            "status": status,
            "is_revisit": is_revisit,
            "record_id": fields.get("warc-record-id"),
            "payload_digest": fields.get("warc-payload-digest"),
            "volume": len(self._volumes) - 1,
            "start": record.start,
            "skip": record.skip,
        }
        self._index.execute(statement("steps/backfill/index_add"), row)

    def _note_damage(self, record: BadRecord) -> None:
        url = _url_in(record.fields)
        damage = Damage(self._volumes[-1].name, record.start, one_line(str(url)) if url else None, record.cause)
        self.damaged_records += 1
        if len(self.damage) < _MOST_DAMAGE_KEPT:
            self.damage.append(damage)
        if url and record.fields.get("warc-type") in _PAGE_TYPES:
            row = {"page_key": page_key(url), "cause": str(damage)}
            self._index.execute(statement("steps/backfill/index_add_damaged"), row)


@contextmanager
def open_warcs(paths: Sequence[Path], max_size_bytes: int) -> Iterator[WarcArchive]:
    origin = paths[0].name if len(paths) == 1 else f"{len(paths):,} WARC files"
    sizes = [path.stat().st_size for path in paths]
    with (
        tempfile.TemporaryDirectory(prefix="citewatch-") as scratch,
        closing(sqlite3.connect("", check_same_thread=False)) as index,  # a file that goes with the process
    ):
        index.executescript(statement("steps/backfill/index_create"))
        archive = WarcArchive(origin, index, max_size_bytes)
        with Progress("Kilobytes of WARC read", sum(size // 1000 for size in sizes)) as progress:
            for path, size in zip(paths, sizes, strict=True):
                before = progress.done
                for volume in volumes_in(path, Path(scratch)):
                    for share in archive.add(volume):
                        done_bytes = volume.start + share * min(size, volume.end - volume.start)
                        progress.advance(max(0, before + int(done_bytes) // 1000 - progress.done))
                progress.advance(before + size // 1000 - progress.done)
        yield archive


def _url_in(fields: dict[str, str], name: str = "warc-target-uri") -> URL | None:
    return url_or_none(fields.get(name, "").strip("<>"))  # wget writes the brackets


def _time_in(fields: dict[str, str], name: str = "warc-date") -> datetime | None:
    try:
        moment = datetime.fromisoformat(fields.get(name, ""))
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
