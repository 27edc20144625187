"""Settings of the search for a missed quote on other pages."""

from citewatch.schemas.settings.base import Section


class TwinSettings(Section):
    pass
