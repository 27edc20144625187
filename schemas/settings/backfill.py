"""Settings of the backfill."""

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from citewatch.schemas.settings.base import Section


class BackfillSettings(Section):
    max_gap_days: float = Field(default=30, ge=0, le=36_500)
    """A capture that is further than this from the citation's time, before or after, counts as no capture."""
    searches_per_minute: PositiveFloat | None = None
    """The most queries to an archive's index. The default is 24 for the Wayback Machine, and else no limit."""
    requests_per_minute: PositiveFloat = 480
    """The most requests of any kind to an archive."""
    connections: PositiveInt = 4
    """The most requests at once to an archive."""
    timeout_s: PositiveFloat = 90
    """The time for one request to an archive."""
    pause_s: NonNegativeFloat = 60
    """How long all requests wait after a status 429 that has no `Retry-After`."""
    failures_in_a_row: PositiveInt = 10
    """When the archive fails for this many URLs in a row, the run stops and leaves the rest to the next."""
