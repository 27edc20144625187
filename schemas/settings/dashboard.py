"""Settings of the dashboard."""

from pydantic import Field, NonNegativeInt, PositiveInt

from citewatch.schemas.settings.base import Section


class DashboardSettings(Section):
    location: str | None = Field(default=None, min_length=1)
    """Where to publish: a folder, or a URL such as `s3://bucket/dashboard`. By default, `dashboard/` in the store."""
    public: bool = False
    """Always leave out quotes, full URLs and response ids, as `report --public` does."""
    title: str = Field(default="citewatch", min_length=1)
    """The name at the top of the page."""
    history_days: PositiveInt = 365
    """How many days the charts reach back."""
    evidence_samples: PositiveInt = 7
    """How many of the newest samples have their failures listed."""
    baseline_samples: PositiveInt = 7
    """How many earlier samples the newest is held against, to tell why the rate moved."""
    max_table_rows: PositiveInt = 50
    """The most rows in a breakdown, and in the list of sites that could not be read."""
    max_failures: PositiveInt = 100_000
    """The most citations listed for one sample. Those that are not on their page go before the unreadable."""
    max_responses: PositiveInt = 20
    """The most responses named for one citation."""
    max_page_chars: NonNegativeInt = 100_000
    """The most archived text shown for one page. With 0, no page text is published."""
