"""The store's own archive, read back as replies."""

from collections import defaultdict
from collections.abc import Generator, Iterable
from itertools import islice

from citewatch.schemas.replies import Reply
from citewatch.warehouse.bodies import read_bodies
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

_FETCHES_A_ROUND = 10_000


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
