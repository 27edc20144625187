"""Settings of the fetcher."""

from citewatch.schemas.settings.base import Section


class FetchSettings(Section):
    allow_private: bool = False
    """Fetch from addresses that are not public, such as 127.0.0.1."""
