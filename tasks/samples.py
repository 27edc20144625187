"""Looks up the store's samples. A sample is open from when it is frozen until its counts are published."""

from datetime import date

from citewatch.schemas.errors import BadInputError
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views


def open_samples(store: Store) -> list[int]:
    with store.views() as views:
        return [row["sample"] for row in views.rows("steps/samples/open")]


def newest_live_sample(store: Store) -> int | None:
    with store.views() as views:
        sample: int | None = views.row("steps/samples/newest")["live_sample"]
    return sample


def archive_only_numbers(store: Store) -> list[int]:
    with store.views() as views:
        return [row["sample"] for row in views.rows("steps/backfill/archive_only_numbers")]


def urls_frozen_on(store: Store, day: date) -> int:
    """How many distinct URLs the runs of this day brought."""
    with store.views() as views:
        first, last = views.row("steps/samples/of_day", day=day).values()
    if first is None:
        return 0
    with store.views((first, last)) as views:
        return int(views.row("steps/samples/urls_of_day", day=day)["urls"])


def closed_samples(store: Store, only: int | None = None) -> list[int]:
    """The samples that have passed the quality gate, oldest first, or just `only`. Raises if there is none."""
    with store.views() as views:
        closed = [row["sample"] for row in views.rows("reports/export/closed_samples")]
    location = store.folder.location
    if not closed:
        raise BadInputError(f"No sample in {location} has passed the quality gate yet. Make one with: citewatch run")
    if only is not None and only not in closed:
        raise BadInputError(f"{location} has no published sample {only}. The newest is {closed[-1]}.")
    return closed if only is None else [only]


def published_verdicts(store: Store, samples: set[int]) -> dict[int, list[tuple[str, str, int]]]:
    """For each of these samples that is closed, how many citations of each kind have each verdict."""
    with store.views(samples) as views:
        return {row["sample"]: row["verdicts"] for row in views.rows("steps/tries/published_verdicts")}


def load_counts(views: Views, sample: int, *, anew: bool = False) -> None:
    """Fills the temporary table `sample_counts`: with the published tallies, or else by counting the judgements."""
    if anew or not views.row("steps/samples/load_published_counts", sample=sample)["Count"]:
        views.execute("steps/samples/load_current_counts", sample=sample)
