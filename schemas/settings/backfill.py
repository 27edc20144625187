"""Settings of the backfill."""

from citewatch.schemas.settings.base import Section


class BackfillSettings(Section):
    pass
