"""Settings of the alerts."""

from citewatch.schemas.settings.base import Section


class AlertSettings(Section):
    pass
