"""Divides a sample by site into batches, and runs each as a task: here, or on a Dask cluster."""

import math

from prefect import task
from prefect.cache_policies import NO_CACHE

from citewatch.schemas.settings import Settings
from citewatch.tasks.pipeline import first_fetch
from citewatch.warehouse.store import Store


@task(task_run_name="Fetch and judge sample {sample}, batch {batch} of {batches}", cache_policy=NO_CACHE)
def judge_batch(settings: Settings, sample: int, batch: int, batches: int) -> None:
    first_fetch.fetch_and_judge(Store(settings.store), settings, sample, batch - 1, batches)


def fetch_and_judge(settings: Settings, sample: int) -> bool:
    """Whether every citation of the sample now has its judgement."""
    store = Store(settings.store)
    batches = math.ceil(first_fetch.unfetched_urls(store, sample) / settings.workers.batch_urls)
    for batch in range(1, batches + 1):
        judge_batch(settings, sample, batch, batches)
    return first_fetch.unfetched_urls(store, sample) == 0
