"""Settings of the drift analysis."""

from pydantic import PositiveInt

from citewatch.schemas.settings.base import Section


class DriftSettings(Section):
    age_edges_days: tuple[PositiveInt, ...] = (8, 15, 31, 91)
    """The ages at which a new age bucket begins."""
