"""Judges the stored replies again with today's reader and rules. Nothing here reaches the network."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import closing

from citewatch.schemas.progress import Progress
from citewatch.schemas.replies import Purpose
from citewatch.schemas.settings import Settings
from citewatch.tasks.collect import judge_jobs
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.examine import judge_version
from citewatch.tasks.fetch.stored import stored_replies
from citewatch.tasks.jobs import Cited, Job
from citewatch.warehouse.store import Store


def judge_again(store: Store, settings: Settings) -> tuple[int, int, int]:
    """How many fetches were judged, how many had a pruned body, and how many a lost one."""
    missing = 0
    with store.views() as views:
        views.execute("steps/rejudge/find_stale", judge_version=judge_version(settings.read))
        samples = views.rows("steps/rejudge/stale_counts")

        async def jobs() -> AsyncGenerator[Job, None]:
            nonlocal missing
            rows = (
                row for each in samples for row in views.stream("steps/rejudge/stale_fetches", sample=each["sample"])
            )
            with closing(stored_replies(store, rows)) as replies:
                for row, reply in replies:
                    if reply is None:
                        missing += 1
                        continue
                    citations = [Cited(**cited) for cited in row["citations"]]
                    yield Job(reply, citations, Purpose(row["purpose"]), row["fetch_id"], archived=True)
                    await asyncio.sleep(0)  # lets the readers take it

        progress = Progress("Pages judged again", sum(each["fetches"] for each in samples))
        if progress.total:
            with progress:
                run_to_end(judge_jobs(jobs(), store, settings, progress))
    return progress.done, sum(each["pruned"] for each in samples), missing
