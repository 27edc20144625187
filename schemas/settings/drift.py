"""Settings of the drift analysis."""

from pydantic import NonNegativeInt, PositiveInt

from citewatch.schemas.settings.base import Section


class DriftSettings(Section):
    age_edges_days: tuple[PositiveInt, ...] = (8, 15, 31, 91)
    """The ages at which a new age bucket begins."""
    window_citations: PositiveInt = 100_000
    """The paired result covers the most recently re-checked samples, up to about this many citations."""
    removed_quotes: NonNegativeInt = 20
    """How many of the latest removed quotes are shown."""
