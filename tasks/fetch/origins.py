"""The fetch stage for a list of URLs, and the table of the origins that their pages can come from."""

from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import NamedTuple

from citewatch.schemas.replies import Purpose, Request
from citewatch.schemas.settings import Settings
from citewatch.tasks.clock import Clock
from citewatch.tasks.fetch.conditional import StoredVersion, is_not_modified
from citewatch.tasks.fetch.failures import FetchError
from citewatch.tasks.fetch.fetcher import Fetcher
from citewatch.tasks.fetch.politeness import LONGEST_PAUSE, Manners, Pause
from citewatch.tasks.fetch.site_time import site_time
from citewatch.tasks.fetch.urls import origin_of, target_of
from citewatch.tasks.jobs import Cited, Job
from citewatch.warehouse.store import Store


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
        left = dict(self.citations)
        for origin in ORIGINS:
            if served := {url: left.pop(url) for url in list(left) if origin.serves(url, settings)}:
                async with aclosing(origin.fetch(replace(self, citations=served), store, settings)) as jobs:
                    async for job in jobs:
                        yield replace(job, reply=replace(job.reply, fetched_at=self.clock())) if self.clock else job


class Origin(NamedTuple):
    """`fetch` gives one job for each URL of the plan. A page that it cannot get is a reply with a `failure`."""

    serves: Callable[[str, Settings], bool]
    fetch: Callable[[UrlPlan, Store, Settings], AsyncGenerator[Job, None]]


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
    Origin(lambda url, settings: True, _from_the_web),
]
