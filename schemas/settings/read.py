"""Settings of the page reader."""

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from citewatch.schemas.settings.base import Section


class ReadSettings(Section):
    min_page_chars: NonNegativeInt = 900
    """A page with less text is unreadable. A Chinese, Japanese or Korean character counts as two and a half."""
    deadline_s: PositiveFloat = 30
    """A document that takes longer to read and judge is unreadable."""
    processes: PositiveInt | None = None
    """How many processes read pages. The default is one a core."""
