"""Divides a sample by site into batches, and runs each as a task: here, or on a Dask cluster."""

import math

from citewatch.flows.runs import Run, stage
from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.progress import Progress
from citewatch.tasks.followups import first_fetch

_BATCHES_A_DASK_THREAD = 2  # so that the others can take over the share of a slow or lost worker


@stage("Fetch and judge sample {sample}, batch {batch} of {batches}", tag="collect", retry=True)
def collect_batch(run: Run, sample: int, batch: int, batches: int) -> None:
    first_fetch.fetch_and_judge(run.store, run.settings, sample, batch - 1, batches)


def collect_pages(run: Run, sample: int) -> bool:
    """Fetches, reads and checks the sample's pages. Returns whether every citation now has its judgement."""
    batches = math.ceil(first_fetch.unfetched_urls(run.store, sample) / run.settings.workers.batch_urls)
    if batches and run.settings.workers.dask_address:
        # The workers have working folders of their own.
        settings = run.settings.model_copy(update={"store": run.store.folder.url("")})
        _collect_on_dask(Run(settings, run.day), sample, batches)
    else:
        for batch in range(1, batches + 1):
            collect_batch(run, sample, batch, batches)
    return first_fetch.unfetched_urls(run.store, sample) == 0


def _collect_on_dask(run: Run, sample: int, least_batches: int) -> None:
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise BadInputError("`workers.dask_address` is set: install citewatch with its `dask` extra.") from None

    address = run.settings.workers.dask_address
    with DaskTaskRunner(address=address) as runner:
        try:
            threads = sum(runner.client.nthreads().values())
        except OSError as error:
            raise CitewatchError(f"The Dask scheduler at {address} does not answer: {error}") from error
        batches = max(least_batches, _BATCHES_A_DASK_THREAD * threads)
        futures = [
            runner.submit(collect_batch.task, {"run": run, "sample": sample, "batch": batch, "batches": batches})
            for batch in range(1, batches + 1)
        ]
        with Progress("Batches judged", batches) as progress:
            for future in futures:
                future.result()
                progress.advance()
