"""Settings of the re-checks."""

from pydantic import NonNegativeInt, PositiveInt

from citewatch.schemas.settings.base import Section


class RecheckSettings(Section):
    ages_days: tuple[PositiveInt, ...] = (1, 7, 30, 90)
    """How many days after its first fetch a citation is fetched again. An empty list turns re-checks off."""
    budget_urls: NonNegativeInt | None = None
    """The most URLs that the nightly run re-checks in a day. The default is the night's count of new URLs."""
    seed: int = 0
    """Decides which URLs are drawn when more are due than the budget allows."""
