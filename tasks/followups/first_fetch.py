"""Fetches and judges the citations of a sample that have no first fetch yet."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import UTC, datetime, timedelta

from citewatch.schemas.progress import Progress
from citewatch.schemas.replies import Purpose, Request
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.collect import judge_jobs
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.fetch.fetcher import Fetcher
from citewatch.tasks.jobs import Cited, Job
from citewatch.warehouse.store import Store

_LONGEST_INFERRED_OUTAGE = timedelta(days=7)


def unfetched_urls(store: Store, sample: int) -> int:
    with store.views(sample) as views:
        return int(views.row("steps/samples/unfetched_urls")["urls"])


def fetch_and_judge(
    store: Store, settings: Settings, sample: int, partition: int = 0, partitions: int = 1, *, archive: bool = True
) -> None:
    """With `archive`, a fetch that fails through our own outage is not recorded, so the next run makes it again."""
    with store.views(sample) as views:
        rows = views.stream("steps/samples/unjudged", partition=partition, partitions=partitions)
        citations = {row["url"]: [Cited(**cited) for cited in row["citations"]] for row in rows}
    if not citations:
        return

    async def jobs() -> AsyncGenerator[Job, None]:
        requests = [Request(url) for url in citations]
        async with _fetcher(store, settings, sample) as fetcher, aclosing(fetcher.fetch_all(requests)) as replies:
            async for reply in replies:
                if not (archive and reply.failure == Outcome.OWN_OUTAGE):
                    yield Job(reply, citations.pop(reply.url), Purpose.FIRST)

    label = "Pages judged" if partitions == 1 else f"Pages judged, batch {partition + 1} of {partitions}"
    with Progress(label, len(citations)) as progress:
        run_to_end(judge_jobs(jobs(), store, settings, progress, archive=archive))


def _fetcher(store: Store, settings: Settings, sample: int) -> Fetcher:
    """When only dead sites are left to fetch, they must not pass for our own outage and keep the sample open."""
    with store.views((sample - 1, sample)) as views:
        answered = [row["url"] for row in views.rows("steps/samples/answered_urls")]
        open_for = datetime.now(UTC) - views.row("steps/samples/frozen_at", sample=sample)["frozen_at"]
    if open_for > _LONGEST_INFERRED_OUTAGE:
        return Fetcher(settings.fetch.model_copy(update={"outage_sites": 0}))
    return Fetcher(settings.fetch, answered)
