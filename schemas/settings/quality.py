"""Settings of the quality gate."""

from citewatch.schemas.settings.base import Section


class QualitySettings(Section):
    pass
