"""Finds the quotes that are not on their page, but on another: the wrong source, and not an invention."""

from citewatch.schemas.replies import Purpose
from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import TWIN_SEARCHES
from citewatch.tasks.clock import Clock, wall_clock
from citewatch.tasks.collect import collect
from citewatch.tasks.fetch.origins import UrlPlan
from citewatch.tasks.followups.twins.links import twins_by_link, unfetched_links
from citewatch.tasks.followups.twins.records import Miss, Twin
from citewatch.warehouse.store import Store


def find_twins(store: Store, settings: Settings, sample: int, *, clock: Clock = wall_clock) -> None:
    """Each miss is looked for once: in the sample, and failing that behind its page's links."""
    wanted = settings.twins
    found: dict[str, Twin] = {}
    with store.views(sample) as views:
        searched_before = views.snapshot
        misses = [Miss(**row) for row in views.stream("steps/twins/misses")]
        if not (misses and (wanted.search_sample or wanted.follow_links)):
            return
        if wanted.search_sample:
            from citewatch.tasks.followups.twins.in_sample import twins_in_sample  # it loads the judge

            found = twins_in_sample(store, views, misses, settings)
        left = [miss for miss in misses if wanted.follow_links and miss.citation_id not in found]
        links = unfetched_links(views, sample, left, wanted.other_sites)
        found |= twins_by_link(views)  # of a search that was interrupted
    if links:
        plan = UrlPlan("Linked pages searched", Purpose.TWIN, links, same_site_only=not wanted.other_sites, clock=clock)
        collect(store, settings, plan)
        with store.views(sample) as views:
            found |= twins_by_link(views)
    twins = {citation_id: twin._asdict() for citation_id, twin in found.items()}
    rows = [{"sample": sample, "citation_id": miss.citation_id} | twins.get(miss.citation_id, {}) for miss in misses]
    store.commit("twins", [store.write_rows(TWIN_SEARCHES, rows)], unless_changed=(TWIN_SEARCHES, searched_before))
