"""Settings of the quality gate."""

from pydantic import Field, PositiveInt

from citewatch.schemas.settings.base import Section


class QualitySettings(Section):
    """The bounds of the soft expectations, which warn. The hard ones are identities, and have no bounds."""

    recent_nights: PositiveInt = 14
    """How many earlier samples a sample is compared with."""
    min_volume_ratio: float = Field(default=0.5, ge=0, le=1)
    """Warn when a sample has fewer citations than this multiple of the recent median."""
    max_volume_ratio: float = Field(default=2.0, ge=1)
    """Warn when a sample has more citations than this multiple of the recent median."""
    max_share_shift: float = Field(default=0.15, ge=0, le=1)
    """Warn when a verdict's share is further than this from its recent median: 0.15 is 15 points."""
    max_reject_rise: float = Field(default=0.05, ge=0, le=1)
    """Warn when the share of rejected log rows is more than this above its recent median, or above 0 at first."""
    max_site_share: float = Field(default=0.5, ge=0, le=1)
    """Warn when one site has more than this share of a sample, and `max_share_shift` more than is usual."""
    min_citations: PositiveInt = 30
    """The shares of verdicts and sites are not checked in a sample smaller than this."""
