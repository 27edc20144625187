"""Judges the stored replies again with today's reader and rules. Nothing here reaches the network."""

from dataclasses import replace

from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import CITATIONS
from citewatch.tasks.checks.version import judge_version
from citewatch.tasks.collect import collect
from citewatch.tasks.fetch.stored import StoredPlan
from citewatch.warehouse.damage import require_erasures
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views


def judge_again(store: Store, settings: Settings) -> tuple[int, int, int]:
    """Judges what another version judged. Gives the numbers of fetches judged, pruned, and with a lost body."""
    require_erasures(store, "judging again")
    with store.views() as views:
        views.execute("steps/rejudge/find_stale", judge_version=judge_version(settings.read))
        return _judge_stale(store, settings, views)


def judge_as_quotes(store: Store, settings: Settings, citation_ids: list[str]) -> None:
    """Makes quotes of these snippets, and judges their stored pages again. Their ids and samples' hashes stay."""
    with store.views() as views:
        views.execute("steps/rejudge/find_quoted_snippets", citation_ids=citation_ids)
        snippets, snapshot = views.rows("steps/rejudge/quoted_snippets", citation_ids=citation_ids), views.snapshot
    for file in snapshot.files_of(CITATIONS.name):
        first, last = file.ranges["sample"]
        if ids := [row["citation_id"] for row in snippets if first <= row["sample"] <= last]:
            with store.views(as_of=replace(snapshot, files={file.path: file})) as views:
                quotes = store.write(CITATIONS, views.batches("steps/rejudge/as_quotes", citation_ids=ids))
            store.commit("quote", [quotes], remove=[file.path])
    with store.views() as views:
        views.execute("steps/rejudge/find_quoted_snippets", citation_ids=citation_ids)
        _judge_stale(store, settings, views)


def _judge_stale(store: Store, settings: Settings, views: Views) -> tuple[int, int, int]:
    samples = views.rows("steps/rejudge/stale_counts")
    rows = (row for each in samples for row in views.stream("steps/rejudge/stale_fetches", sample=each["sample"]))
    plan = StoredPlan("Pages judged again", rows, sum(each["fetches"] for each in samples))
    judged = collect(store, settings, plan).pages
    return judged, sum(each["pruned"] for each in samples), plan.missing
