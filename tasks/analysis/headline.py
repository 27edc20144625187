"""The headline: a night's pooled figures, and how they stand against the threshold."""

from citewatch.schemas.settings import Settings
from citewatch.schemas.summaries import NightSummary, Summary, Totals
from citewatch.tasks.analysis.nights import nights_until
from citewatch.tasks.analysis.standing import kind_standings, overall_standing
from citewatch.tasks.analysis.summary import totals_of
from citewatch.warehouse.store import Store


def summarise_night(store: Store, settings: Settings, sample: int, known: Summary | None = None) -> NightSummary:
    """The figures of the sample's night. `known`, the sample's own, spares the work if it is the night's only one."""
    nights = nights_until(store, sample)
    samples = nights[-1].samples
    totals = known if known and samples == [sample] else totals_of(store, samples, settings.drift.age_edges_days)
    standings = kind_standings(store, settings, nights)
    return NightSummary(
        **{name: getattr(totals, name) for name in Totals.__annotations__},
        samples=samples,
        standing=overall_standing(standings),
        standings=standings,
    )
