"""Settings of the log readers, and of the sources that the nightly run pulls."""

import re
from datetime import date
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, SecretStr, field_validator, model_validator

from citewatch.schemas.settings.base import Section

FORMATS = ("jsonl", "json", "csv", "tsv", "parquet", "xlsx", "sse", "markdown")
AUTO = "auto"
SOURCE_LABEL = "source"  # its value is the name of the configured source
LANGFUSE_API = "/api/public/"
_OTHER_NAMES = {"ndjson": "jsonl", "md": "markdown", "text": "markdown", "txt": "markdown"}
_PASSWORD_IN_URL = re.compile(r"://[^/@:]*:[^/]*@|[?&](password|token|api_?key|secret)=", re.IGNORECASE)

Targets = Annotated[
    tuple[SecretStr, ...], BeforeValidator(lambda urls: urls.split() if isinstance(urls, str) else urls)
]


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
    provider: str | None = None
    """Whose responses the log holds, such as `xai`. The default is to go by their shape and their model."""
    claims: bool = False
    """Keep the sentences of the answer that each citation is attached to. This stores parts of answers."""
    document_field: str | None = None
    """The column or nested path that holds the cited document's text. `auto` takes a provider's retrieved chunks."""
    timezone: str = "UTC"
    """The zone of times that name none, such as `Europe/Berlin`."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """How to read a date such as 01/02/2026. Without it, a log that leaves the order in doubt is refused."""
    labels: tuple[str, ...] = ()
    """Columns or nested paths to keep as labels, beside `model`, `provider` and `opened`."""
    ignore_sites: tuple[str, ...] = ()
    """Sites or hosts, such as `example.com`, whose rows are only counted. Hosts under them are included."""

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

    @field_validator("date_order", "provider", mode="before")
    @classmethod
    def _in_any_case(cls, name: object) -> object:
        return name.strip().lower() if isinstance(name, str) else name

    @field_validator("labels", "ignore_sites", mode="before")
    @classmethod
    def _split_at_commas(cls, names: object) -> object:
        return [name.strip() for name in names.split(",") if name.strip()] if isinstance(names, str) else names

    @model_validator(mode="after")
    def _document_is_not_the_quote(self) -> Self:
        if self.document_field and self.document_field == self.quote_field:
            raise ValueError("document_field and quote_field must differ: a text is never judged against itself")
        return self


class SourceSettings(LogSettings):
    """One `[[sources]]` table. It has a `path`, a `query` or a `url`, and may override any setting of `[logs]`."""

    name: str = Field(min_length=1)
    """Names the source in reports and keys its cursor. Under a new name, a source is read from its start."""
    threshold: float | None = Field(default=None, ge=0, le=1)
    """This source's own threshold. The default is the general one."""
    max_dead_links: float | None = Field(default=None, ge=0, le=1)
    """This source's own limit on dead links. The default is the general one."""
    notify: Targets = ()
    """Apprise URLs that get the alerts on this source, which the general targets get too."""

    path: str | None = None
    """Files: a file, folder or glob, local or an fsspec URL such as `s3://bucket/logs/*.jsonl.gz`."""
    endpoint_url: str | None = None
    """Files: the address of an S3 server other than Amazon's."""
    key_env: str | None = None
    """Files: the environment variable that holds the S3 access key id. The default is the usual AWS look-up."""
    secret_env: str | None = None
    """Files: the environment variable that holds the S3 secret key."""

    query: str | None = None
    """SQL: a query in which `:start` and `:end` stand for the bounds of a day, in UTC."""
    url: str | None = Field(default=None, repr=False)
    """SQL: `sqlite:///FILE`, `duckdb:///FILE` or `postgresql://USER@HOST/DATABASE`. HTTP: the endpoint, in which
    `{start}`, `{end}` and `{day}` stand for the bounds and the date of a day."""
    url_env: str | None = None
    """SQL and HTTP: the environment variable that holds the `url`, for one with a secret in it."""
    password_env: str | None = None
    """SQL and HTTP: the environment variable that holds the password of the user in the `url`."""

    token_env: str | None = None
    """HTTP: the environment variable that holds the token."""
    token_header: str = "Authorization"
    """HTTP: the header for the token. `Authorization` gets `Bearer` before it, and any other the bare token."""
    rows_field: str | None = None
    """HTTP: the nested path of the list of rows in a reply. The default is to look under the usual names."""
    next_field: str | None = None
    """HTTP: the nested path of the next page's URL or cursor. The default is a `Link` header, then the usual names."""
    cursor_param: str = "cursor"
    """HTTP: the query parameter that takes the next page's cursor."""
    page_param: str | None = None
    """HTTP: the query parameter that takes page numbers, from 1 until a page is empty."""
    offset_param: str | None = None
    """HTTP: the query parameter that takes the number of rows to skip. The default is the reply's name, or `offset`."""
    write_scores: bool = False
    """Langfuse: write each trace's result back [as scores](sources.md#langfuse)."""
    retries: NonNegativeInt = 3
    """HTTP: how often to ask again after a network error, a 408, a 429 or a 5xx status."""
    retry_wait_s: PositiveFloat = 1
    """HTTP: the wait before the first retry. It doubles each time, and a `Retry-After` header overrides it."""

    timeout_s: PositiveFloat = 60
    """How long to wait for a silent server."""
    first_day: date | None = None
    """SQL and HTTP: the first day to read. The default is `lookback_days` before the day of the first run."""
    lookback_days: NonNegativeInt = 14
    """SQL and HTTP: how many days before the last run's day to read again, for rows that came late."""

    @property
    def kind(self) -> Literal["files", "sql", "http"]:
        if self.path is not None:
            return "files"
        return "http" if self.query is None else "sql"

    def over(self, defaults: LogSettings) -> LogSettings:
        """The log settings that hold for this source."""
        overridden = self.model_fields_set & LogSettings.model_fields.keys()
        return defaults.model_copy(update={name: getattr(self, name) for name in overridden})

    @field_validator("url", "path", "endpoint_url")
    @classmethod
    def _holds_no_secret(cls, url: str | None) -> str | None:
        if url and _PASSWORD_IN_URL.search(url):
            raise ValueError(
                "must not hold a secret: put that in an environment variable, and name the variable in "
                "url_env, password_env, token_env or secret_env"
            )
        return url

    @field_validator("key_env", "secret_env", "url_env", "password_env", "token_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name is not None and not name.isidentifier():
            raise ValueError("must be the name of an environment variable, not its value")
        return name

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        places = sum(place is not None for place in (self.path, self.url, self.url_env))
        if places != 1:
            raise ValueError("a source needs exactly one of path, url and url_env")
        if self.path is not None and self.query is not None:
            raise ValueError("a query needs a url, such as sqlite:///app.db, and no path")
        if self.kind == "http" and self.url and not self.url.startswith(("http://", "https://")):
            raise ValueError("a url that is not http(s) needs a query; files go in path")
        if self.write_scores and (self.kind != "http" or LANGFUSE_API not in (self.url or LANGFUSE_API)):
            raise ValueError(f"write_scores is for a Langfuse source, whose url has {LANGFUSE_API} in it")
        return self
