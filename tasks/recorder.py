"""Commits each fetch together with its body, its text and the rows of its checks."""

import threading
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Self

import pyarrow as pa

from citewatch.schemas.replies import Purpose
from citewatch.schemas.tables import BODIES, CITATION_CLAIMS, FETCHES, PAGES
from citewatch.tasks.checks.table import CHECKS
from citewatch.tasks.jobs import Examined, Job
from citewatch.tasks.sites import site_of
from citewatch.warehouse.bodies import ArchivedBodies
from citewatch.warehouse.data_files import ROW_GROUP_BYTES
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

_COMMIT_BYTES = 128 << 20
_COMMIT_ROWS = 20_000


@dataclass
class _Uncommitted:
    fetches: list[Row] = field(default_factory=list)
    pages: list[Row] = field(default_factory=list)
    checked: defaultdict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))  # by the check's name
    checked_rows: int = 0
    bodies: dict[str, bytes] = field(default_factory=dict)
    size_bytes: int = 0


class Recorder:
    """Gathers rows from several threads until a commit.

    Without `archive`, only the checks' rows are kept, those fetches that a second try must know of, and the pages'
    texts if there are claims to judge on them.
    """

    def __init__(self, store: Store, judge_version: str, *, archive: bool = True) -> None:
        self._store = store
        self._judge_version = judge_version
        self._archive = archive
        self._keeps_texts = archive or bool(store.snapshot().files_of(CITATION_CLAIMS.name))
        self._pending = _Uncommitted()
        self._adding = threading.Lock()
        self._committing = threading.Lock()
        self._earlier_bodies: ArchivedBodies | None = None
        self._own_bodies: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Commits what is gathered, so that an interrupted run loses nothing that it judged."""
        self.commit()

    @property
    def is_full(self) -> bool:
        return self._pending.size_bytes >= _COMMIT_BYTES or self._pending.checked_rows >= _COMMIT_ROWS

    def add(self, job: Job, examined: Examined) -> None:
        with self._adding:
            pending = self._pending
            for name, rows in examined.rows.items():
                pending.checked[name] += rows
                pending.checked_rows += len(rows)
            if self._keeps_texts:
                pending.pages.append(_page_row(job, examined, self._judge_version))
                pending.size_bytes += len(examined.page.visible.text)
            if not self._archive:
                if job.reply.is_passing_failure or any(each.reply.is_passing_failure for each in job.further.values()):
                    pending.fetches += [fetch_row(job, None, 0), *_further_rows(job)]
                return
            if job.archived:
                return
            pending.fetches.append(fetch_row(job, examined.body_sha256, len(job.reply.body)))
            if examined.body_sha256:
                pending.bodies[examined.body_sha256] = job.reply.body
                pending.size_bytes += len(job.reply.body)
            for row, further in zip(_further_rows(job), job.further.values(), strict=True):
                pending.fetches.append(row)
                if row["body_sha256"]:
                    pending.bodies[row["body_sha256"]] = further.reply.body
                    pending.size_bytes += len(further.reply.body)

    def commit(self, *, only_if_full: bool = False) -> None:
        with self._committing:
            if only_if_full and not self.is_full:
                return
            with self._adding:
                pending, self._pending = self._pending, _Uncommitted()
            new_hashes = self._unarchived(pending.bodies)
            files = [
                self._store.write(BODIES, _body_batches(new_hashes, pending.bodies)),
                self._store.write_rows(FETCHES, pending.fetches),
                self._store.write_rows(PAGES, pending.pages),
                *(self._store.write_rows(check.table, pending.checked[check.name]) for check in CHECKS),
            ]
            self._store.commit("judge", files)
            self._own_bodies.update(new_hashes)

    def _unarchived(self, hashes: Iterable[str]) -> list[str]:
        offered = [body_sha256 for body_sha256 in hashes if body_sha256 not in self._own_bodies]
        if not offered:
            return []
        if self._earlier_bodies is None:
            self._earlier_bodies = ArchivedBodies(self._store)
        return self._earlier_bodies.lacking(offered)


def fetch_row(job: Job, body_sha256: str | None, size_bytes: int) -> Row:
    reply = job.reply
    return {
        "sample": job.sample,
        "fetch_id": job.fetch_id,
        "url": reply.url,
        "site": site_of(reply.url),
        "purpose": job.purpose,
        "origin": reply.origin,
        "fetched_at": reply.fetched_at,
        "status": reply.status,
        "headers": reply.headers,
        "redirects": reply.redirects,
        "failure": reply.failure,
        "detail": reply.detail or None,
        "body_sha256": body_sha256,
        "size_bytes": size_bytes,
        "elapsed_s": reply.elapsed_s,
        "attempts": reply.attempts,
        "retry_at": reply.retry_at,
        "private": job.named_host or reply.is_own_document or None,
    }


def _further_rows(job: Job) -> Iterator[Row]:
    for rest, (reply, fetch_id) in job.further.items():
        further = replace(job, reply=reply, fetch_id=fetch_id, purpose=Purpose.FURTHER, named_host=False)
        yield fetch_row(further, reply.body_sha256, len(reply.body)) | {"further_to": job.fetch_id, "via": rest.via}


def _page_row(job: Job, examined: Examined, judge_version: str) -> Row:
    page = examined.page
    return {
        "sample": job.sample,
        "fetch_id": job.fetch_id,
        "judge_version": judge_version,
        "unreadable": page.unreadable.outcome if page.unreadable else None,
        "title": page.title,
        "twin_links": page.twin_links,
        "rest_via": page.rest.via if page.rest else None,
        "rest_url": page.rest.url if page.rest else None,
        "text": page.visible.text,
    }


def _body_batches(hashes: list[str], bodies: dict[str, bytes]) -> Iterator[pa.RecordBatch]:
    """The bodies with these hashes, a row group at a time. Each is taken out of `bodies`, to free its memory."""
    group: dict[str, bytes] = {}
    size_bytes = 0
    for body_sha256 in hashes:
        group[body_sha256] = body = bodies.pop(body_sha256)
        size_bytes += len(body)
        if size_bytes >= ROW_GROUP_BYTES:
            yield _body_batch(group)
            group, size_bytes = {}, 0
    yield _body_batch(group)


def _body_batch(bodies: dict[str, bytes]) -> pa.RecordBatch:
    """Builds the batch with one copy of each body. Arrow's own conversion copies them whenever its buffer grows."""
    offsets = array("i", accumulate(map(len, bodies.values()), initial=0))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(bodies.values()))]
    return pa.record_batch([list(bodies), pa.Array.from_buffers(pa.binary(), len(bodies), buffers)], BODIES.schema)
