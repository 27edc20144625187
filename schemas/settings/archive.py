"""Settings of the page archive."""

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat

from citewatch.schemas.settings.base import Section


class ArchiveSettings(Section):
    commit_every_s: PositiveFloat = 30
    """The longest time between commits while pages are fetched. A killed run fetches that much again."""
    keep_days: NonNegativeInt | None = None
    """`prune` removes a body this many days after its last fetch. Without this setting it removes none."""
    grace_s: NonNegativeFloat = 3600
    """On an object store, how long a file that no longer counts is kept for readers that began before."""
