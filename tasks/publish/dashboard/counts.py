"""Each night's counts, from which the page works out the figures of any period.

A night's file is named for what it is made from, and its rates for the charts are carried over from the last
`index.html`. So a run counts only the nights that are new or have changed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from citewatch.schemas.settings import DashboardSettings
from citewatch.tasks.publish.dashboard.data_scripts import write_data
from citewatch.tasks.publish.dashboard.destination import Destination, family_of
from citewatch.tasks.publish.dashboard.items import MEASURES, NIGHT_ITEMS, find_items, recipe
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

_CITATIONS_AT_ONCE = 100_000

Nights = Mapping[date, Sequence[Row]]  # the closed samples of each night


@dataclass(frozen=True)
class CountedNight:
    day: str
    samples: list[int]
    citations: int
    counts: str  # the family of its file
    rates: list[Row]  # each has a measure, a kind and a rate


def publish_counts(
    store: Store, destination: Destination, nights: Nights, earlier: Sequence[Row], settings: DashboardSettings
) -> list[CountedNight]:
    """Returns the nights, oldest first. `earlier` is what this returned for the last dashboard."""
    with store.views(samples_of(nights)) as views:
        parts = dict(views.execute("reports/dashboard/counts_fingerprints").fetchall())
    how = recipe(store, settings, "count_items", "night_counts", "night_rates")
    families = {
        day: family_of("counts", repr((how, [(row, parts.get(row["sample"])) for row in rows])).encode())
        for day, rows in nights.items()
    }
    known = {night["counts"]: night["rates"] for night in earlier}
    rates = {day: known[family] for day, family in families.items() if destination.keep(family) and family in known}
    for batch in _in_batches({day: rows for day, rows in nights.items() if day not in rates}):
        with store.views(samples_of(batch)) as views:
            find_items(views, NIGHT_ITEMS, settings)
            views.execute("reports/dashboard/count_items")
            for day in batch:
                counts = views.batches("reports/dashboard/night_counts", night=day).read_all()
                write_data(destination, families[day], _by_column(counts))
                rates[day] = []
            bases = [{"measure": name, "list": each} for name, share in MEASURES.items() for each in share.base]
            views.attach("measures", pa.Table.from_pylist(bases))
            for row in views.rows("reports/dashboard/night_rates"):
                rates[row.pop("night")].append(row)
    return [
        CountedNight(
            day.isoformat(),
            sorted(row["sample"] for row in rows),
            sum(row["citations"] for row in rows),
            families[day],
            rates[day],
        )
        for day, rows in sorted(nights.items())
    ]


def samples_of(nights: Nights) -> set[int]:
    return {row["sample"] for rows in nights.values() for row in rows}


def _in_batches(nights: Nights) -> Iterator[Nights]:
    batch: dict[date, Sequence[Row]] = {}
    for day, rows in nights.items():
        batch[day] = rows
        if sum(row["citations"] for rows in batch.values() for row in rows) >= _CITATIONS_AT_ONCE:
            yield batch
            batch = {}
    if batch:
        yield batch


def _by_column(rows: pa.Table) -> Row:
    """Each column as its distinct values, and each row's place among them. It is a fifth of the size."""
    columns = {}
    for name in rows.column_names:
        column = pc.dictionary_encode(rows[name].combine_chunks(), null_encoding="encode")
        values = column.dictionary.to_pylist()
        columns[name] = {
            "values": list(map(orjson.loads, values)) if name == "labels" else values,
            "places": orjson.Fragment(orjson.dumps(column.indices.to_pylist())),
        }
    return columns
