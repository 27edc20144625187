"""Settings of the dashboard."""

from citewatch.schemas.settings.base import Section


class DashboardSettings(Section):
    pass
