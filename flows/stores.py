"""The steps of one flow run share a `Store`, so that its commit log is read once."""

from functools import lru_cache

from prefect.runtime import flow_run

from citewatch.schemas.settings import Settings
from citewatch.warehouse.store import Store


def store_of_run(settings: Settings) -> Store:
    return _store(settings.store, flow_run.id) if flow_run.id else Store(settings.store)


@lru_cache(maxsize=1)
def _store(location: str, _run_id: str) -> Store:
    return Store(location)
