"""Fetches the drawn URLs again, and commits what each says of its citations."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, field, replace

import pyarrow as pa

from citewatch.schemas.progress import Progress
from citewatch.schemas.replies import Purpose, Request
from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import ALL_JUDGEMENTS, FETCHES
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.clock import Clock, wall_clock
from citewatch.tasks.collect import judge_jobs
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.examine import judge_version
from citewatch.tasks.fetch.fetcher import Fetcher
from citewatch.tasks.followups.conditional import Earlier, is_not_modified
from citewatch.tasks.jobs import Cited, Job
from citewatch.tasks.samples import newest_live_sample
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, Views


@dataclass
class Refetched:
    urls: int = 0
    citations: int = 0
    not_modified: int = 0
    unfetched: list[str] = field(default_factory=list)  # through our own outage


def refetch(store: Store, settings: Settings, views: Views, clock: Clock, tally: Refetched) -> None:
    """Fetches the pages of the citations in the temporary table `latest`, and adds them to the tally."""
    citations: dict[str, list[Cited]] = {}
    earlier: dict[str, Earlier] = {}
    removed_bodies = {row["body_sha256"] for row in views.stream("steps/recheck/removed_bodies")}
    for row in views.stream("steps/recheck/pages", judge_version=judge_version(settings.read)):
        citations[row["url"]] = [Cited(**cited) for cited in row["citations"]]
        if row["body_sha256"] and row["body_sha256"] not in removed_bodies:
            earlier[row["url"]] = Earlier.from_row(row)
    if not citations:
        return
    not_modified: list[Row] = []

    async def jobs() -> AsyncGenerator[Job, None]:
        requests = [earlier[url].request if url in earlier else Request(url) for url in citations]
        async with _fetcher(store, settings) as fetcher, aclosing(fetcher.fetch_all(requests)) as replies:
            async for answer in replies:
                url, before = answer.url, earlier.get(answer.url)
                is_confirmed = before is not None and before.is_confirmed_by(answer)
                must_ask_again = before is not None and is_not_modified(answer) and not is_confirmed
                reply = replace(await fetcher.fetch(Request(url)) if must_ask_again else answer, fetched_at=clock())
                if reply.failure == Outcome.OWN_OUTAGE:
                    tally.unfetched.append(url)
                    continue
                tally.urls += 1
                tally.citations += len(citations[url])
                if before and is_confirmed:
                    not_modified.append(before.fetch_row(reply, citations[url]))
                    progress.advance()
                else:
                    yield Job(reply, citations[url], Purpose.RECHECK)

    try:
        with Progress("Pages re-checked", len(citations)) as progress:
            run_to_end(judge_jobs(jobs(), store, settings, progress))
    finally:
        _carry_forward(store, views, not_modified)
    tally.not_modified += len(not_modified)


def _fetcher(store: Store, settings: Settings) -> Fetcher:
    """Sites that answered last night tell dead links from our own outage."""
    with store.views(newest_live_sample(store)) as views:
        return Fetcher(settings.fetch, [row["url"] for row in views.rows("steps/samples/answered_urls")])


def _carry_forward(store: Store, views: Views, not_modified: list[Row]) -> None:
    fetches = pa.RecordBatch.from_pylist(not_modified, FETCHES.schema)
    views.attach("not_modified", pa.Table.from_batches([fetches]))
    judgements = store.write(ALL_JUDGEMENTS, views.batches("steps/recheck/carried_judgements", now=wall_clock()))
    store.commit("recheck", [store.write(FETCHES, [fetches]), judgements])
