"""Holds back the jobs whose document is more than one reply, and makes the further fetches that they want."""

import asyncio
import heapq
import math
import pickle
import tempfile
import threading
from collections import defaultdict
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, aclosing
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Self

from citewatch.schemas.pages import Page, Rest, Via
from citewatch.schemas.replies import Purpose, Request
from citewatch.schemas.settings import Settings
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.tasks.fetch.browser.program import why_no_browser
from citewatch.tasks.fetch.fetcher import Fetcher
from citewatch.tasks.fetch.origins import UrlPlan, manners_for
from citewatch.tasks.fetch.site_time import site_time
from citewatch.tasks.jobs import Cited, Examined, Job
from citewatch.warehouse.store import Store

if TYPE_CHECKING:
    from citewatch.tasks.fetch.browser.rendering import Renderer

_LIVE_PURPOSES = (Purpose.FIRST, Purpose.RECHECK)


class FurtherFetches:
    """A job is recorded only once it wants nothing more, so a killed run leaves no judgement that lacks its look.

    `share` is how much of the run's budget for the browser these jobs may have.
    """

    def __init__(self, store: Store, settings: Settings, share: float = 1) -> None:
        self._store = store
        self._settings = settings
        self._resources = AsyncExitStack()
        self._holding = threading.Lock()
        self._held: defaultdict[str, list[tuple[Rest, int]]] = defaultdict(list)  # by URL, with places in the spool
        self._ascribed: list[tuple[list[Rest], int]] = []  # the jobs that want alternatives, which come in one round
        self._drawn: list[tuple[bytes, str, Rest, int]] = []  # for the browser: a heap with the worst lot first
        self._allowance = site_time(settings.fetch.max_site_s)
        budget = settings.browser.budget_pages
        self._renderings_left = min(budget - self._allowance.rendered_pages, math.ceil(budget * share))
        self._sample = 0
        self._fetcher: Fetcher | None = None
        self._renderer: Renderer | None = None

    async def __aenter__(self) -> Self:
        self._spool = self._resources.enter_context(tempfile.TemporaryFile(prefix="citewatch-"))  # noqa: SIM115
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._resources.aclose()

    @property
    def holds_jobs(self) -> bool:
        return bool(self._ascribed or self._held or self._drawn)

    def sift(self, job: Job, examined: Examined) -> list[tuple[Job, Examined]]:
        """Takes a job that has been checked, and gives back those that are ready to be recorded. Safe in threads."""
        if not examined.wanted or job.archived or job.purpose not in _LIVE_PURPOSES:
            return [(job, examined)]
        rest = next((rest for rest in examined.wanted if rest.via is not Via.SCRIPT), examined.wanted[0])
        with self._holding:
            self._sample = max(self._sample, job.sample)
            if alternatives := [each for each in examined.wanted if each.via is Via.ALTERNATIVE]:
                self._ascribed.append((alternatives, self._spooled(job, examined)))
                return []
            if rest.via is Via.SCRIPT:
                return self._draw(rest, job, examined)
            self._held[rest.url or ""].append((rest, self._spooled(job, examined)))
            return []

    def jobs(self) -> AsyncGenerator[Job, None]:
        """Held jobs, each with one more fetch. The browser comes last, when all that want it are in the draw."""
        if self._ascribed:
            return self._with_alternatives()
        return self._fetched() if self._held else self._rendered()

    def _draw(self, rest: Rest, job: Job, examined: Examined) -> list[tuple[Job, Examined]]:
        """Keeps the jobs with the best lots, as many as the budget allows, and gives back the one that loses."""
        has_words = self._settings.logs.claims or any(cited.quote for cited in job.citations)
        if not (has_words and self._renderings_left > 0 and self._has_browser):
            return [(job, examined)]
        lot = sha256(f"{self._settings.browser.seed} {rest.url}".encode(errors="replace")).digest()
        is_full = len(self._drawn) >= self._renderings_left
        if is_full and lot <= self._drawn[0][0]:
            return [(job, examined)]
        heapq.heappush(self._drawn, (lot, job.fetch_id, rest, self._spooled(job, examined)))
        return [self._unspooled(heapq.heappop(self._drawn)[-1])] if is_full else []

    @cached_property
    def _has_browser(self) -> bool:
        return why_no_browser(self._settings.browser) is None

    async def _with_alternatives(self) -> AsyncGenerator[Job, None]:
        """An alternative is a cited page in its own right, so it may come from any origin and redirect anywhere."""
        held, self._ascribed = self._ascribed, []
        wanted: defaultdict[str, list[Cited]] = defaultdict(list)
        for rest in dict.fromkeys(rest for rests, _ in held for rest in rests):
            wanted[rest.url or ""].append(Cited(self._sample, "", None, document=rest.document))
        places = {}
        async with aclosing(UrlPlan("", Purpose.FURTHER, wanted).jobs(self._store, self._settings)) as fetched:
            async for job in fetched:
                with self._holding:
                    places[job.reply.url, job.citations[0].document] = self._spooled(job, Examined(Page(), None, {}))
        for rests, place in held:
            job = self._job_at(place)
            for rest in rests:
                job = job.with_further(rest, self._job_at(places[rest.url or "", rest.document]).reply)
            yield job

    async def _fetched(self) -> AsyncGenerator[Job, None]:
        held, self._held = self._held, defaultdict(list)
        if self._fetcher is None:
            self._fetcher = await self._resources.enter_async_context(self._new_fetcher(self._settings.fetch))
        requests = [Request(url, same_site_only=True) for url in held]
        async with aclosing(self._fetcher.fetch_all(requests)) as replies:
            async for reply in replies:
                for rest, place in held[reply.url]:
                    yield self._job_at(place).with_further(rest, reply)

    async def _rendered(self) -> AsyncGenerator[Job, None]:
        from citewatch.tasks.fetch.browser.rendering import Renderer  # Playwright is an extra

        drawn, self._drawn = sorted(self._drawn), []
        self._renderings_left -= len(drawn)
        self._allowance.rendered_pages += len(drawn)
        if self._renderer is None:
            self._renderer = await self._resources.enter_async_context(Renderer(self._settings, self._new_fetcher))
        tabs: set[asyncio.Task[Job]] = set()
        try:
            while drawn or tabs:
                while drawn and len(tabs) < self._settings.browser.pages_at_once:
                    *_, rest, place = drawn.pop()
                    tabs.add(asyncio.create_task(_with_rendering(self._job_at(place), rest, self._renderer)))
                done, tabs = await asyncio.wait(tabs, return_when=asyncio.FIRST_COMPLETED)
                for tab in done:
                    yield tab.result()
        finally:
            for tab in tabs:
                tab.cancel()
            await asyncio.gather(*tabs, return_exceptions=True)

    def _new_fetcher(self, settings: FetchSettings) -> Fetcher:
        answered, manners = manners_for(self._store, self._settings, self._sample)
        return Fetcher(settings, answered, manners=manners)

    def _job_at(self, place: int) -> Job:
        with self._holding:
            return self._unspooled(place)[0]

    def _spooled(self, job: Job, examined: Examined) -> int:
        place = self._spool.seek(0, 2)
        pickle.dump((job, examined), self._spool)
        return place

    def _unspooled(self, place: int) -> tuple[Job, Examined]:
        self._spool.seek(place)
        job, examined = pickle.load(self._spool)
        return job, examined


async def _with_rendering(job: Job, rest: Rest, renderer: "Renderer") -> Job:
    url = rest.url or ""
    replies = (job.reply, *(further.reply for further in job.further.values()))
    page = next(reply for reply in replies if reply.final_url.partition("#")[0] == url.partition("#")[0])
    return job.with_further(rest, await renderer.render(url, page))
