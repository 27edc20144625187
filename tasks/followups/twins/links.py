"""Looks for missed quotes behind their page's canonical, AMP and next-page links."""

from collections import defaultdict
from collections.abc import Sequence

from citewatch.tasks.fetch.failures import FetchError
from citewatch.tasks.fetch.urls import target_of
from citewatch.tasks.followups.twins.records import Miss, Twin
from citewatch.tasks.jobs import Cited
from citewatch.tasks.sites import host_of, site_of
from citewatch.warehouse.views import Views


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
