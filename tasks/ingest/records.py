"""Citations in one record that is already in memory."""

from datetime import UTC, datetime

from citewatch.schemas.log_rows import LogRow
from citewatch.schemas.settings.logs import LogSettings
from citewatch.schemas.verdicts import Kind


def rows_of(value: object, settings: LogSettings) -> list[LogRow]:
    if not isinstance(value, dict) or not value.get(settings.url_field or "url"):
        return []
    quote = (value.get(settings.quote_field or "quote") or "").strip() or None
    time = value.get(settings.time_field or "timestamp")
    cited_at = datetime.fromisoformat(time) if time else None
    if cited_at:
        cited_at = cited_at.astimezone(UTC) if cited_at.tzinfo else cited_at.replace(tzinfo=UTC)
    labels = {name: str(value[name]) for name in ("model", "provider") if value.get(name)}
    url = value[settings.url_field or "url"].strip()
    return [LogRow(url, quote, Kind.QUOTE if quote else Kind.LINK, cited_at, "<memory>", 1, None, labels)]
