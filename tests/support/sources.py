"""Pull sources night after night."""

from datetime import date

from citewatch.schemas.log_rows import Cursor, SourceDown
from citewatch.schemas.settings.logs import LogSettings, SourceSettings
from citewatch.tasks.ingest.sources import pull_sources
from tests.support.logs import rows


class Nights:
    """Keeps the cursors from one pull to the next, as the store does."""

    def __init__(self, *sources, **source):
        self.sources = [SourceSettings(**{"name": "app", **each}) for each in sources or [source]]
        self.cursors = {}
        self.items = []

    def pull(self, day_of_march=14):
        """The quotes that came. All items are kept in `items`."""
        self.items = list(pull_sources(self.sources, LogSettings(), self.cursors, date(2026, 3, day_of_march)))
        self.cursors |= {item.source: item.position for item in self.items if isinstance(item, Cursor)}
        return [row.quote for row in rows(self.items)]

    @property
    def down(self):
        return " ".join(item.cause for item in self.items if isinstance(item, SourceDown))
