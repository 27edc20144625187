"""Settings of how a night's work is divided."""

from pydantic import PositiveInt

from citewatch.schemas.settings.base import Section


class WorkerSettings(Section):
    batch_urls: PositiveInt = 100_000
    """A sample with more URLs is split by site into batches of about this size, each a Prefect task."""
    dask_address: str | None = None
    """The Dask scheduler that runs the batches, such as `tcp://127.0.0.1:8786`. It needs the `dask` extra."""
