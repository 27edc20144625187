"""The store's own archive, read back as replies."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from citewatch.schemas.pages import Rest, Via
from citewatch.schemas.replies import LOG, Purpose, Reply
from citewatch.schemas.settings import Settings
from citewatch.tasks.jobs import Further, Job, citations_in
from citewatch.warehouse.bodies import read_bodies
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

_FETCHES_A_ROUND = 10_000
_DOCUMENTS_A_ROUND = 50  # those of several replies, which are in memory together


@dataclass
class StoredPlan:
    """Fetches that the store has, to be read and checked again. Nothing reaches the network."""

    label: str
    fetches: Iterable[Row]  # rows of `fetches`, each with lists of its `citations` and of its `further` fetches
    count: int
    missing: int = 0  # how many of them turned out to have lost their body

    def __len__(self) -> int:
        return self.count

    async def jobs(self, store: Store, settings: Settings) -> AsyncGenerator[Job, None]:
        with closing(_stored_jobs(store, self.fetches)) as jobs:
            for job in jobs:
                if job is None:
                    self.missing += 1
                    continue
                yield job
                await asyncio.sleep(0)  # lets the readers take it


def _stored_jobs(store: Store, fetches: Iterable[Row]) -> Generator[Job | None, None, None]:
    """None where a body is gone, be it a further fetch's: without that, a quote that it has would be accused."""
    in_parts: list[Row] = []

    def single() -> Iterator[Row]:
        for row in fetches:
            if row["further"]:
                in_parts.append(row)
            else:
                yield row

    with closing(stored_replies(store, single())) as found:
        yield from (_job(row, reply, {}) if reply else None for row, reply in found)
    for start in range(0, len(in_parts), _DOCUMENTS_A_ROUND):
        rows = in_parts[start : start + _DOCUMENTS_A_ROUND]
        parts = [part for row in rows for part in (row, *row["further"])]
        replies = {part["fetch_id"]: reply for part, reply in stored_replies(store, parts) if reply}
        for row in rows:
            is_whole = all(part["fetch_id"] in replies for part in (row, *row["further"]))
            yield _job(row, replies[row["fetch_id"]], replies) if is_whole else None


def _job(row: Row, reply: Reply, replies: Mapping[str, Reply]) -> Job:
    further = {
        Rest(Via(part["via"]), part["url"], part["body_sha256"] if part["origin"] == LOG else None): Further(
            replies[part["fetch_id"]], part["fetch_id"]
        )
        for part in row["further"] or ()
    }
    return Job(reply, citations_in(row), Purpose(row["purpose"]), row["fetch_id"], archived=True, further=further)


def stored_replies(store: Store, fetches: Iterable[Row]) -> Generator[tuple[Row, Reply | None], None, None]:
    """Each row of `fetches` with its reply, or with None where its body is gone. One body is in memory at a time.

    The order changes: within a round, fetches with the same body come together.
    """
    rows = iter(fetches)
    while this_round := list(islice(rows, _FETCHES_A_ROUND)):
        by_body: defaultdict[str, list[Row]] = defaultdict(list)
        for row in this_round:
            by_body[row["body_sha256"] or ""].append(row)
        yield from ((row, _reply(row, b"")) for row in by_body.pop("", ()))
        for body_sha256, body in read_bodies(store, by_body):
            yield from ((row, _reply(row, body)) for row in by_body.pop(body_sha256))
        yield from ((row, None) for gone in by_body.values() for row in gone)


def _reply(row: Row, body: bytes) -> Reply:
    return Reply(
        url=row["url"],
        fetched_at=row["fetched_at"],
        status=row["status"],
        headers=tuple((header["name"], header["value"]) for header in row["headers"] or ()),
        body=body,
        redirects=tuple(row["redirects"] or ()),
        failure=row["failure"],
        detail=row["detail"] or "",
        origin=row["origin"],
    )
