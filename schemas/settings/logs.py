"""Settings of the log readers."""

from citewatch.schemas.settings.base import Section


class LogSettings(Section):
    format: str | None = None
    """The format of the logs. The default is to recognise it from the content."""
    quote_field: str | None = None
    """The column or nested path that holds the quote."""
    url_field: str | None = None
    """The column or nested path that holds the URL."""
    time_field: str | None = None
    """The column or nested path that holds the time."""
    quotes_in_answers: bool = False
    """Also read the quotations in the answers of provider responses and traces."""
