"""Looks for missed quotes behind their page's canonical, AMP and next-page links."""

from collections import defaultdict
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace

from yarl import URL

from citewatch.schemas.progress import Progress
from citewatch.schemas.replies import Purpose, Request
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.clock import Clock
from citewatch.tasks.collect import judge_jobs
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.fetch.chain import Chain
from citewatch.tasks.fetch.failures import FetchError
from citewatch.tasks.fetch.fetcher import Fetcher
from citewatch.tasks.fetch.transport import Answer
from citewatch.tasks.fetch.urls import target_of
from citewatch.tasks.followups.twins.records import Miss, Twin
from citewatch.tasks.jobs import Cited, Job
from citewatch.tasks.sites import host_of, site_of
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views


class _OnSiteFetcher(Fetcher):
    """Follows no redirect to another site."""

    async def _visit(self, url: URL, chain: Chain) -> Answer:
        if chain.is_page and (site := site_of(str(url))) != site_of(chain.request.url):
            raise FetchError(Outcome.OFF_SITE, f"redirected to {site}; the setting twins.other_sites would follow it")
        return await super()._visit(url, chain)


def unfetched_links(views: Views, sample: int, misses: Sequence[Miss], other_sites: bool) -> dict[str, list[Cited]]:
    """Each link with the citations to look for behind it. No URL is fetched twice for one sample."""
    missed_on: defaultdict[str, list[Cited]] = defaultdict(list)
    for miss in misses:
        missed_on[miss.fetch_id].append(Cited(sample, miss.citation_id, miss.quote))
    wanted: defaultdict[str, list[Cited]] = defaultdict(list)
    for page in views.stream("steps/twins/links"):
        if page["fetch_id"] in missed_on:
            own_sites = {site_of(url) for url in (page["url"], *page["redirects"][-1:])}
            allowed = (link for link in page["twin_links"] if other_sites or _is_on(link, own_sites))
            for link in set(filter(None, map(_as_sent, allowed))):
                wanted[link] += missed_on[page["fetch_id"]]
    if wanted:
        for row in views.stream("steps/twins/fetched_urls"):
            wanted.pop(_as_sent(row["url"]), None)
    return wanted


def fetch_links(store: Store, settings: Settings, links: Mapping[str, list[Cited]], clock: Clock) -> None:
    async def jobs() -> AsyncGenerator[Job, None]:
        fetcher = (Fetcher if settings.twins.other_sites else _OnSiteFetcher)(settings.fetch)
        async with fetcher, aclosing(fetcher.fetch_all(map(Request, links))) as replies:
            async for reply in replies:
                if reply.failure != Outcome.OWN_OUTAGE:
                    yield Job(replace(reply, fetched_at=clock()), links[reply.url], Purpose.TWIN)

    if links:
        with Progress("Linked pages searched", len(links)) as progress:
            run_to_end(judge_jobs(jobs(), store, settings, progress))


def twins_by_link(views: Views) -> dict[str, Twin]:
    """By citation."""
    return {row["citation_id"]: Twin(**row["twin"], how="link") for row in views.stream("steps/twins/found_by_link")}


def _is_on(url: str, sites: set[str]) -> bool:
    return host_of(url).endswith(tuple(sites)) and site_of(url) in sites


def _as_sent(url: str) -> str:
    """Empty for a URL that cannot be fetched."""
    try:
        return str(target_of(url))
    except FetchError:
        return ""
