"""The store's own archive, read back as replies."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from citewatch.schemas.replies import Purpose, Reply
from citewatch.schemas.settings import Settings
from citewatch.tasks.jobs import Job, citations_in
from citewatch.warehouse.bodies import read_bodies
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

_FETCHES_A_ROUND = 10_000


@dataclass
class StoredPlan:
    """Fetches that the store has, to be read and checked again. Nothing reaches the network."""

    label: str
    fetches: Iterable[Row]  # rows of `fetches`, each with a list of its `citations`
    count: int
    missing: int = 0  # how many of them turned out to have lost their body

    def __len__(self) -> int:
        return self.count

    async def jobs(self, store: Store, settings: Settings) -> AsyncGenerator[Job, None]:
        with closing(stored_replies(store, self.fetches)) as replies:
            for row, reply in replies:
                if reply is None:
                    self.missing += 1
                    continue
                yield Job(reply, citations_in(row), Purpose(row["purpose"]), row["fetch_id"], archived=True)
                await asyncio.sleep(0)  # lets the readers take it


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
