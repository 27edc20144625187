"""Settings of the log readers."""

from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import field_validator

from citewatch.schemas.settings.base import Section

FORMATS = ("jsonl", "json", "csv", "tsv", "parquet", "xlsx", "sse", "markdown")
_OTHER_NAMES = {"ndjson": "jsonl", "md": "markdown", "text": "markdown", "txt": "markdown"}


class LogSettings(Section):
    format: str | None = None
    """`jsonl`, `json`, `csv`, `tsv`, `parquet`, `xlsx`, `sse` or `markdown`. The default is to go by the content."""
    quote_field: str | None = None
    """The column or nested path that holds the quote."""
    url_field: str | None = None
    """The column or nested path that holds the URL."""
    time_field: str | None = None
    """The column or nested path that holds the time."""
    ref_field: str | None = None
    """The column or nested path that holds the id of the response or trace."""
    answer_field: str | None = None
    """The column or nested path that holds the answer, or the provider's response."""
    quotes_in_answers: bool = False
    """Also read the quotations in the answers of provider responses and traces."""
    timezone: str = "UTC"
    """The zone of times that name none, such as `Europe/Berlin`."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """How to read a date such as 01/02/2026. Without it, a log that leaves the order in doubt is refused."""
    labels: tuple[str, ...] = ()
    """Columns or nested paths to keep as labels, beside `model`, `provider` and `opened`."""

    @field_validator("format")
    @classmethod
    def _known_format(cls, name: str | None) -> str | None:
        if name is None:
            return None
        name = name.strip().lower()
        name = _OTHER_NAMES.get(name, name)
        if name not in FORMATS:
            raise ValueError(
                f"must be one of {', '.join(FORMATS)}; provider responses and traces are recognised inside any of them"
            )
        return name

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        name = name.strip()
        if name.upper() == "UTC":
            return "UTC"
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("must be the name of a time zone, such as Europe/Berlin") from None
        return name

    @field_validator("date_order", mode="before")
    @classmethod
    def _in_any_case(cls, order: object) -> object:
        return order.strip().lower() if isinstance(order, str) else order

    @field_validator("labels", mode="before")
    @classmethod
    def _split_at_commas(cls, names: object) -> object:
        return [name.strip() for name in names.split(",") if name.strip()] if isinstance(names, str) else names
