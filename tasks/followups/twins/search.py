"""Finds twins: other pages that have a quote which its own page lacks. Such a quote is misattributed, not invented."""

from collections import defaultdict
from collections.abc import Sequence

from citewatch.schemas.replies import Purpose
from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import TWIN_SEARCHES
from citewatch.tasks.clock import Clock, wall_clock
from citewatch.tasks.collect import collect
from citewatch.tasks.fetch.failures import FetchError
from citewatch.tasks.fetch.origins import UrlPlan
from citewatch.tasks.fetch.urls import target_of
from citewatch.tasks.jobs import Cited
from citewatch.tasks.sites import host_of, site_of
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, Views


def find_twins(
    store: Store, settings: Settings, sample: int, *, again: bool = False, clock: Clock = wall_clock
) -> None:
    """Each miss is looked for once: in the sample, and failing that behind its page's links.

    With `again`, for a sample that has gained pages, so are the misses that were looked for in vain.
    """
    wanted = settings.twins
    found: dict[str, Row] = {}  # by citation
    with store.views(sample) as views:
        searched_before = views.snapshot
        misses = views.rows("steps/twins/misses", again=again)
        if not (misses and (wanted.search_sample or wanted.follow_links)):
            return
        if wanted.search_sample:
            from citewatch.tasks.followups.twins.in_sample import twins_in_sample  # it loads the judge

            found = twins_in_sample(store, views, misses, settings)
        left = [miss for miss in misses if wanted.follow_links and miss["citation_id"] not in found]
        links = _unfetched_links(views, sample, left, wanted.other_sites)
        found |= _twins_by_link(views)  # of a search that was interrupted
    if links:
        plan = UrlPlan("Linked pages searched", Purpose.TWIN, links, same_site_only=not wanted.other_sites, clock=clock)
        collect(store, settings, plan)
        with store.views(sample) as views:
            found |= _twins_by_link(views)
    rows = [
        {"sample": sample, "citation_id": miss["citation_id"]} | found.get(miss["citation_id"], {})
        for miss in misses
        if miss["is_new"] or miss["citation_id"] in found
    ]
    store.commit("twins", [store.write_rows(TWIN_SEARCHES, rows)], unless_changed=(TWIN_SEARCHES, searched_before))


def _unfetched_links(views: Views, sample: int, misses: Sequence[Row], other_sites: bool) -> dict[str, list[Cited]]:
    """The canonical, AMP and next-page links that the sample has not fetched, each with the citations to look for."""
    missed_on: defaultdict[str, list[Cited]] = defaultdict(list)
    for miss in misses:
        missed_on[miss["fetch_id"]].append(Cited(sample, miss["citation_id"], miss["quote"], miss["kind"]))
    wanted: defaultdict[str, list[Cited]] = defaultdict(list)
    for page in views.stream("steps/twins/links"):
        if page["fetch_id"] in missed_on:
            own_sites = {site_of(url) for url in (page["url"], *page["redirects"][-1:])}
            allowed = (link for link in page["twin_links"] if other_sites or _is_on(link, own_sites))
            for link in set(filter(None, map(_as_sent, allowed))):
                wanted[link] += missed_on[page["fetch_id"]]
    hosts = set(map(host_of, wanted))
    for row in views.stream("steps/twins/fetched_urls") if wanted else ():
        if host_of(row["url"]) in hosts:
            wanted.pop(_as_sent(row["url"]), None)
    return wanted


def _twins_by_link(views: Views) -> dict[str, Row]:
    """The twins that were found behind links, by citation."""
    return {row["citation_id"]: row["twin"] | {"how": "link"} for row in views.stream("steps/twins/found_by_link")}


def _is_on(url: str, sites: set[str]) -> bool:
    return host_of(url).endswith(tuple(sites)) and site_of(url) in sites


def _as_sent(url: str) -> str:
    """The URL as the fetcher would spell it; empty if it cannot be fetched."""
    try:
        return str(target_of(url))
    except FetchError:
        return ""
