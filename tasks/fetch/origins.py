"""The fetch stage for a list of URLs, and the table of the origins that their pages can come from."""

from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from citewatch.schemas.replies import Purpose, Request
from citewatch.schemas.settings import Settings
from citewatch.tasks.clock import Clock
from citewatch.tasks.fetch.conditional import StoredVersion, is_not_modified
from citewatch.tasks.fetch.fetcher import Fetcher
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
    requests = [plan.stored[url].request if url in plan.stored else Request(url) for url in plan.citations]
    fetcher = Fetcher(settings.fetch, _answered_lately(plan, store), same_site_only=plan.same_site_only)
    async with fetcher, aclosing(fetcher.fetch_all(requests)) as replies:
        async for reply in replies:
            citations, stored = plan.citations[reply.url], plan.stored.get(reply.url)
            if stored is None or not is_not_modified(reply):
                yield Job(reply, citations, plan.purpose)
            elif stored.is_confirmed_by(reply):
                yield Job(stored.updated_by(reply), citations, plan.purpose, not_modified=True)
            else:
                yield Job(await fetcher.fetch(Request(reply.url)), citations, plan.purpose)


def _answered_lately(plan: UrlPlan, store: Store) -> list[str]:
    """URLs of sites that were reached lately. With them, a plan of only dead links is not taken for our own outage."""
    sample = max(cited.sample for citations in plan.citations.values() for cited in citations)
    with store.views() as views:
        newest = views.row("steps/samples/newest")["live_sample"] or sample
    with store.views({sample - 1, sample, newest}) as views:
        return [row["url"] for row in views.rows("steps/samples/answered_urls")]


# In order. The web comes last, and takes what is left: for a URL that it cannot fetch, it says why.
ORIGINS = [
    Origin(lambda url, settings: True, _from_the_web),
]
