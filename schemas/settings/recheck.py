"""Settings of the re-checks."""

from citewatch.schemas.settings.base import Section


class RecheckSettings(Section):
    pass
