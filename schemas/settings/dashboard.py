"""Settings of the dashboard."""

from pydantic import Field, NonNegativeInt, PositiveInt

from citewatch.schemas.settings.base import Section


class DashboardSettings(Section):
    location: str | None = Field(default=None, min_length=1)
    """Where `run` publishes the dashboard: a folder, or a URL such as `s3://bucket/dashboard`. The default is
    `dashboard/` in the store."""
    title: str = Field(default="citewatch", min_length=1)
    """The name at the top of the page."""
