"""Divides a sample by site into batches, and runs each as a task: here, or on a Dask cluster."""

import math

from prefect import task
from prefect.cache_policies import NO_CACHE

from citewatch.flows.stores import store_of_run
from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.progress import Progress
from citewatch.schemas.settings import Settings
from citewatch.tasks.followups import first_fetch

_BATCHES_A_DASK_THREAD = 2  # so that the others can take over the share of a slow or lost worker


@task(task_run_name="Fetch and judge sample {sample}, batch {batch} of {batches}", cache_policy=NO_CACHE)
def judge_batch(settings: Settings, sample: int, batch: int, batches: int) -> None:
    first_fetch.fetch_and_judge(store_of_run(settings), settings, sample, batch - 1, batches)


def fetch_and_judge(settings: Settings, sample: int) -> bool:
    """Whether every citation of the sample now has its judgement."""
    store = store_of_run(settings)
    batches = math.ceil(first_fetch.unfetched_urls(store, sample) / settings.workers.batch_urls)
    if batches and settings.workers.dask_address:
        # The workers have working folders of their own.
        _judge_on_dask(settings.model_copy(update={"store": store.folder.url("")}), sample, batches)
    else:
        for batch in range(1, batches + 1):
            judge_batch(settings, sample, batch, batches)
    return first_fetch.unfetched_urls(store, sample) == 0


def _judge_on_dask(settings: Settings, sample: int, least_batches: int) -> None:
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise BadInputError("`workers.dask_address` is set: install citewatch with its `dask` extra.") from None

    address = settings.workers.dask_address
    with DaskTaskRunner(address=address) as runner:
        try:
            threads = sum(runner.client.nthreads().values())
        except OSError as error:
            raise CitewatchError(f"The Dask scheduler at {address} does not answer: {error}") from error
        batches = max(least_batches, _BATCHES_A_DASK_THREAD * threads)
        futures = [
            runner.submit(judge_batch, {"settings": settings, "sample": sample, "batch": batch, "batches": batches})
            for batch in range(1, batches + 1)
        ]
        with Progress("Batches judged", batches) as progress:
            for future in futures:
                future.result()
                progress.advance()
