"""Judges the stored replies again with today's reader and rules. Nothing here reaches the network."""

from citewatch.schemas.settings import Settings
from citewatch.tasks.checks.version import judge_version
from citewatch.tasks.collect import collect
from citewatch.tasks.fetch.stored import StoredPlan
from citewatch.warehouse.store import Store


def judge_again(store: Store, settings: Settings) -> tuple[int, int, int]:
    """Judges what another version judged. Gives the numbers of fetches judged, pruned, and with a lost body."""
    with store.views() as views:
        views.execute("steps/rejudge/find_stale", judge_version=judge_version(settings.read))
        samples = views.rows("steps/rejudge/stale_counts")

        rows = (row for each in samples for row in views.stream("steps/rejudge/stale_fetches", sample=each["sample"]))
        plan = StoredPlan("Pages judged again", rows, sum(each["fetches"] for each in samples))
        judged = collect(store, settings, plan).pages
    return judged, sum(each["pruned"] for each in samples), plan.missing
