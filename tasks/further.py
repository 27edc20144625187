"""Holds back the jobs whose document is more than one reply, and makes the further fetches that they want."""

import pickle
import tempfile
import threading
from collections import defaultdict
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, aclosing
from typing import Self

from citewatch.schemas.pages import Rest, Via
from citewatch.schemas.replies import Purpose, Request
from citewatch.schemas.settings import Settings
from citewatch.tasks.fetch.fetcher import Fetcher
from citewatch.tasks.fetch.origins import manners_for
from citewatch.tasks.jobs import Examined, Job
from citewatch.warehouse.store import Store

_LIVE_PURPOSES = (Purpose.FIRST, Purpose.RECHECK)


class FurtherFetches:
    """A job is recorded only once it wants nothing more, so a killed run leaves no judgement that lacks its look."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._resources = AsyncExitStack()
        self._holding = threading.Lock()
        self._held: defaultdict[str, list[tuple[Rest, int]]] = defaultdict(list)  # by URL, with places in the spool
        self._samples: set[int] = set()
        self._fetcher: Fetcher | None = None

    async def __aenter__(self) -> Self:
        self._spool = self._resources.enter_context(tempfile.TemporaryFile(prefix="citewatch-"))  # noqa: SIM115
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._resources.aclose()

    def __len__(self) -> int:
        """How many jobs are held."""
        return sum(map(len, self._held.values()))

    def sift(self, job: Job, examined: Examined) -> list[tuple[Job, Examined]]:
        """Takes a job that has been checked, and gives back those that are ready to be recorded. Safe in threads."""
        if not examined.wanted or job.archived or job.purpose not in _LIVE_PURPOSES:
            return [(job, examined)]
        rest = examined.wanted[0]
        if rest.via is Via.SCRIPT:
            return [(job, examined)]
        with self._holding:
            self._samples.add(job.sample)
            self._held[rest.url or ""].append((rest, self._spool.seek(0, 2)))
            pickle.dump(job, self._spool)
        return []

    async def jobs(self) -> AsyncGenerator[Job, None]:
        """The held jobs, each with one more fetch."""
        held, self._held = self._held, defaultdict(list)
        if self._fetcher is None:
            answered, manners = manners_for(self._store, self._settings, max(self._samples))
            fetcher = Fetcher(self._settings.fetch, answered, manners=manners)
            self._fetcher = await self._resources.enter_async_context(fetcher)
        requests = [Request(url, same_site_only=True) for url in held]
        async with aclosing(self._fetcher.fetch_all(requests)) as replies:
            async for reply in replies:
                for rest, place in held[reply.url]:
                    yield self._unspooled(place).with_further(rest, reply)

    def _unspooled(self, place: int) -> Job:
        with self._holding:
            self._spool.seek(place)
            job: Job = pickle.load(self._spool)
            return job
