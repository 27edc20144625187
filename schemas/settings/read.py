"""Settings of the page reader."""

from pydantic import PositiveFloat, PositiveInt

from citewatch.schemas.settings.base import Section


class ReadSettings(Section):
    min_page_chars: int = 900
    """A page with less text is unreadable. Characters of dense scripts count for more."""
    deadline_s: PositiveFloat = 30
    """A document that takes longer to read and judge is unreadable."""
    processes: PositiveInt | None = None
    """How many processes read pages. The default is one a core."""
