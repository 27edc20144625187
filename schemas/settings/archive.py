"""Settings of the page archive."""

from pydantic import PositiveFloat

from citewatch.schemas.settings.base import Section


class ArchiveSettings(Section):
    commit_every_s: PositiveFloat = 30
    """The longest time between commits while pages are fetched. A killed run fetches that much again."""
