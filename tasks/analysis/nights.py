"""The store's nights. A night is all the live samples of one run day, and its figures are their published counts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime

import pyarrow as pa

from citewatch.schemas.settings import AlertSettings
from citewatch.tasks.samples import load_counts
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views

# A small product needs many nights to prove anything, and they are cheap to read.
_SMALL_HISTORY_CITATIONS = 5000
_SMALL_HISTORY_NIGHTS = 90


@dataclass(frozen=True, slots=True)
class Night:
    day: date
    samples: list[int]  # those that count, oldest first
    citations: int
    is_whole: bool  # False while another of its samples is open
    tallied_at: datetime | None  # when its counts last changed


@dataclass(frozen=True)
class RecentNights:
    """A night and those before it, with their counts in the temporary table `night_counts`."""

    views: Views
    nights: Sequence[Night]  # oldest first

    @property
    def last(self) -> Night:
        return self.nights[-1]

    def start_of_last(self, count: int) -> date:
        """The first day of the last `count` nights."""
        return self.nights[-count:][0].day


def read_nights(store: Store, with_sample: int | None = None) -> list[Night]:
    """The nights that have a published sample, oldest first. `with_sample` counts even if it is not published."""
    with store.views() as views:
        return [Night(**row) for row in views.rows("reports/alerts/nights", with_sample=with_sample)]


def nights_until(store: Store, sample: int) -> list[Night]:
    """The nights up to that of the sample, which is the last."""
    nights = read_nights(store, sample)
    return nights[: 1 + next(place for place, night in enumerate(nights) if sample in night.samples)]


def load_night_counts(views: Views, samples: Sequence[int]) -> None:
    """Fills `sample_counts` for these samples. A single one may be unpublished, as that of `check` is."""
    if len(samples) == 1:
        load_counts(views, samples[0])
    else:
        views.execute("reports/summary/load_night_counts", samples=list(samples))


@contextmanager
def recent_nights(store: Store, settings: AlertSettings, nights: Sequence[Night]) -> Iterator[RecentNights]:
    """Opens the last of these nights, and as many before it as the rules may need."""
    reach = max(settings.baseline_nights + 1, settings.pool_nights, settings.recovery_nights)
    while reach < min(len(nights), _SMALL_HISTORY_NIGHTS):
        if sum(night.citations for night in nights[-reach - 1 :]) > _SMALL_HISTORY_CITATIONS:
            break
        reach += 1
    nights = nights[-reach:]
    rows = [{"sample": sample, "night": night.day} for night in nights for sample in night.samples]
    with store.views({sample for night in nights for sample in night.samples}) as views:
        views.attach("night_samples", pa.Table.from_pylist(rows))
        load_night_counts(views, nights[-1].samples)
        views.execute("reports/alerts/count_sites", night=nights[-1].day)
        views.execute("reports/alerts/count_links")
        yield RecentNights(views, nights)
