"""The fetch stage for a list of URLs, and the table of the origins that their pages can come from."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing, closing, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import NamedTuple

from citewatch.schemas.replies import Purpose, Request
from citewatch.schemas.settings import Settings
from citewatch.tasks.clock import Clock
from citewatch.tasks.fetch.conditional import StoredVersion, is_not_modified
from citewatch.tasks.fetch.documents import DocumentFolders, is_for_folders, logged_reply
from citewatch.tasks.fetch.failures import FetchError
from citewatch.tasks.fetch.fetcher import Fetcher
from citewatch.tasks.fetch.politeness import LONGEST_PAUSE, Manners, Pause
from citewatch.tasks.fetch.site_time import site_time
from citewatch.tasks.fetch.urls import origin_of, target_of
from citewatch.tasks.jobs import Cited, Job
from citewatch.warehouse.bodies import read_bodies
from citewatch.warehouse.store import Store

_FILES_AT_ONCE = 8


@dataclass(frozen=True)
class UrlPlan:
    """URLs to fetch now, each from the first origin that serves it."""

    label: str
    purpose: Purpose
    citations: Mapping[str, Sequence[Cited]]  # by URL
    stored: Mapping[str, StoredVersion] = field(default_factory=dict)  # by URL; these are fetched only if modified
    same_site_only: bool = False  # follow no redirect to another site
    clock: Clock | None = None  # dates the replies, in place of the real time
    wait_until: datetime | None = None  # makes this a second try, which waits for the pauses that end by then

    def __len__(self) -> int:
        return len(self.citations)

    async def jobs(self, store: Store, settings: Settings) -> AsyncGenerator[Job, None]:
        shares: dict[Origin, dict[str, list[Cited]]] = {origin: {} for origin in ORIGINS}
        for url, citations in self.citations.items():
            for cited in citations:
                origin = next(origin for origin in ORIGINS if origin.serves(url, cited, settings))
                shares[origin].setdefault(url, []).append(cited)
        for origin, served in shares.items():
            if served:
                async with aclosing(origin.fetch(replace(self, citations=served), store, settings)) as jobs:
                    async for job in jobs:
                        yield replace(job, reply=replace(job.reply, fetched_at=self.clock())) if self.clock else job


class Origin(NamedTuple):
    """`fetch` gives each citation of the plan in one job. A page that it cannot get is a reply with a `failure`."""

    serves: Callable[[str, Cited, Settings], bool]
    fetch: Callable[[UrlPlan, Store, Settings], AsyncGenerator[Job, None]]


async def _from_the_log(plan: UrlPlan, store: Store, settings: Settings) -> AsyncGenerator[Job, None]:
    """The texts that were archived when their sample was frozen."""
    by_text: defaultdict[str, defaultdict[str, list[Cited]]] = defaultdict(lambda: defaultdict(list))
    for url, citations in plan.citations.items():
        for cited in citations:
            by_text[cited.document or ""][url].append(cited)
    with closing(read_bodies(store, list(by_text))) as bodies:
        for body_sha256, body in bodies:
            for url, citations in by_text.pop(body_sha256).items():
                yield Job(logged_reply(url, body), citations, plan.purpose)
                await asyncio.sleep(0)  # lets the readers take it
    for gone in by_text.values():
        for url, citations in gone.items():
            yield Job(logged_reply(url, None), citations, plan.purpose)


async def _from_folders(plan: UrlPlan, store: Store, settings: Settings) -> AsyncGenerator[Job, None]:
    folders = await asyncio.to_thread(DocumentFolders, settings.fetch)
    urls = list(plan.citations)
    for start in range(0, len(urls), _FILES_AT_ONCE):
        reading = (asyncio.to_thread(folders.reply, url) for url in urls[start : start + _FILES_AT_ONCE])
        for reply in await asyncio.gather(*reading):
            yield Job(reply, plan.citations[reply.url], plan.purpose)


async def _from_the_web(plan: UrlPlan, store: Store, settings: Settings) -> AsyncGenerator[Job, None]:
    requests = [
        plan.stored[url].request if url in plan.stored else Request(url, same_site_only=plan.same_site_only)
        for url in plan.citations
    ]
    sample = max(cited.sample for citations in plan.citations.values() for cited in citations)
    answered, manners = manners_for(store, settings, sample)
    manners = replace(manners, wait_until=plan.wait_until)
    fetcher = Fetcher(settings.fetch, answered, manners=manners)
    async with fetcher, aclosing(fetcher.fetch_all(requests)) as replies:
        async for reply in replies:
            citations, stored = plan.citations[reply.url], plan.stored.get(reply.url)
            if stored is None or not is_not_modified(reply):
                yield Job(reply, citations, plan.purpose)
            elif stored.is_confirmed_by(reply):
                yield Job(stored.updated_by(reply), citations, plan.purpose, not_modified=True)
            else:
                yield Job(await fetcher.fetch(Request(reply.url)), citations, plan.purpose)


def manners_for(store: Store, settings: Settings, sample: int) -> tuple[list[str], Manners]:
    """URLs of sites that were reached lately, and the run's manners, with the pauses that still last.

    With those URLs, a plan of only dead links is not taken for our own outage.
    """
    now, pauses = datetime.now(UTC), {}
    with store.views() as views:
        recent = {row["sample"] for row in views.rows("steps/samples/recent", since=now - LONGEST_PAUSE)}
    with store.views({sample - 1, sample, *recent}) as views:
        for row in views.stream("steps/tries/pauses", now=now):
            with suppress(FetchError):
                pauses[origin_of(target_of(row["url"]))] = Pause(row["retry_at"], row["outcome"])
        answered = [row["url"] for row in views.rows("steps/samples/answered_urls")]
    return answered, Manners(pauses, site_time(settings.fetch.max_site_s))


# In order. The web comes last, and takes what is left: for a URL that it cannot fetch, it says why.
ORIGINS = [
    Origin(lambda url, cited, settings: cited.document is not None, _from_the_log),
    Origin(lambda url, cited, settings: is_for_folders(url, settings.fetch), _from_folders),
    Origin(lambda url, cited, settings: True, _from_the_web),
]
