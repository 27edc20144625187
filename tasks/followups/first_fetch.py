"""Fetches and judges the citations of a sample that have no first fetch yet."""

from datetime import UTC, datetime, timedelta

from citewatch.schemas.replies import Purpose
from citewatch.schemas.settings import Settings
from citewatch.tasks.collect import collect
from citewatch.tasks.fetch.origins import UrlPlan
from citewatch.tasks.jobs import citations_in
from citewatch.warehouse.store import Store

_LONGEST_INFERRED_OUTAGE = timedelta(days=7)  # after that the sites are taken to be dead, so that the sample closes


def unfetched_urls(store: Store, sample: int) -> int:
    with store.views(sample) as views:
        return int(views.row("steps/samples/unfetched_urls")["urls"])


def fetch_and_judge(
    store: Store, settings: Settings, sample: int, partition: int = 0, partitions: int = 1, *, archive: bool = True
) -> None:
    """Does one of `partitions` shares of the sample. A site's pages all lie in one share."""
    with store.views(sample) as views:
        rows = views.stream("steps/samples/unjudged", partition=partition, partitions=partitions)
        citations = {row["url"]: citations_in(row) for row in rows}
        frozen_at = views.row("steps/samples/frozen_at", sample=sample)["frozen_at"]
    if datetime.now(UTC) - frozen_at > _LONGEST_INFERRED_OUTAGE:
        settings = settings.model_copy(update={"fetch": settings.fetch.model_copy(update={"outage_sites": 0})})
    label = "Pages judged" if partitions == 1 else f"Pages judged, batch {partition + 1} of {partitions}"
    collect(store, settings, UrlPlan(label, Purpose.FIRST, citations), archive=archive, share=1 / partitions)
