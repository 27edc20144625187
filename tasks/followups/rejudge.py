"""Judges the stored replies again with today's reader and rules. Nothing here reaches the network."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import closing

from citewatch.schemas.comparisons import RejudgeResult, Restatement
from citewatch.schemas.progress import Progress
from citewatch.schemas.replies import Purpose
from citewatch.schemas.settings import Settings
from citewatch.schemas.summaries import Rate
from citewatch.tasks.analysis.archives import remember_figures
from citewatch.tasks.collect import judge_jobs
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.examine import judge_version
from citewatch.tasks.fetch.stored import stored_replies
from citewatch.tasks.jobs import Cited, Job
from citewatch.tasks.publish.dashboard import publish_dashboard
from citewatch.tasks.samples import publish_counts
from citewatch.warehouse.locks import only_run
from citewatch.warehouse.store import Store


def rejudge(store: Store, settings: Settings) -> RejudgeResult:
    """Each step asks the store what is left, so a killed run is finished by the next."""
    with only_run(store.folder, "rejudge"):
        fetches, pruned, missing = judge_again(store, settings)
        restated = list(restate_counts(store))
        remember_figures(store)
        return RejudgeResult(
            judge_version=judge_version(settings.read),
            fetches=fetches,
            pruned=pruned,
            missing=missing,
            restated=restated,
            dashboard=publish_dashboard(store, settings),
        )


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


def restate_counts(store: Store) -> Iterator[Restatement]:
    """An open sample stays open: only the nightly run's quality gate closes it."""
    with store.views() as views:
        outdated = views.rows("steps/rejudge/outdated_samples")
    for row in outdated:
        before = _published_rate(store, row["sample"])
        publish_counts(store, row["sample"])
        yield Restatement(**row, before=before, after=_published_rate(store, row["sample"]))


def _published_rate(store: Store, sample: int) -> Rate:
    with store.views(sample) as views:
        return Rate(**views.row("steps/rejudge/published_rate")["rate"])
