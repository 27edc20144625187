"""A sample is open from when it is frozen until its counts are published."""

from datetime import UTC, date, datetime

from citewatch.schemas.tables.derived import ALL_TALLIES
from citewatch.warehouse.store import Store


def open_samples(store: Store) -> list[int]:
    with store.views() as views:
        return [row["sample"] for row in views.rows("steps/samples/open")]


def is_open(store: Store, sample: int) -> bool:
    with store.views(sample) as views:
        return bool(views.rows("steps/samples/open"))


def newest_live_sample(store: Store) -> int | None:
    with store.views() as views:
        sample: int | None = views.row("steps/samples/newest")["live_sample"]
    return sample


def urls_frozen_on(store: Store, day: date) -> int:
    """How many distinct URLs the runs of this day brought."""
    with store.views() as views:
        first, last = views.row("steps/samples/of_day", day=day).values()
    if first is None:
        return 0
    with store.views((first, last)) as views:
        return int(views.row("steps/samples/urls_of_day", day=day)["urls"])


def publish_counts(store: Store, sample: int) -> None:
    """Closes the sample, or restates a closed one."""
    with store.views(sample) as views:
        tallies = store.write(ALL_TALLIES, views.batches("steps/samples/new_tallies", now=datetime.now(UTC)))
    store.commit("tally", [tallies])
