"""A request for a page, and what came back from the web or from an archive."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from hashlib import sha256

from citewatch.schemas.verdicts import Outcome, http_outcome

Headers = tuple[tuple[str, str], ...]  # names are in lower case

LIVE = "live"
BROWSER = "browser"
LOG = "log"
FOLDER = "folder"

_PASSING_FAILURES = frozenset(
    {Outcome.TIMEOUT, Outcome.NETWORK, Outcome.CUT_OFF, Outcome.OWN_OUTAGE, Outcome.INTERNAL_ERROR}
    | {Outcome.NO_SUCH_HOST, Outcome.ROBOTS_UNREADABLE, Outcome.NOT_ASKED}
    | {http_outcome(status) for status in (408, 429, *range(500, 600))}
)


class Purpose(StrEnum):
    FIRST = "first"
    RECHECK = "recheck"
    BACKFILL = "backfill"
    TWIN = "twin"
    FURTHER = "further"


@dataclass(frozen=True, slots=True)
class Request:
    """With an `etag` or `last_modified` the request is conditional, and may be answered by status 304."""

    url: str
    etag: str | None = None
    last_modified: str | None = None
    same_site_only: bool = False  # a redirect to another site is not followed, and fails as `off_site`
    for_page: str | None = None  # the page whose script asks for it; only that site is sent its `site_headers`
    own_host_only: bool = False  # any hop but to that page's host and port fails as `off_site`


@dataclass(frozen=True, slots=True)
class Reply:
    url: str  # as cited
    fetched_at: datetime  # for a capture, the time at which the archive made it
    status: int | None = None  # of the last hop; None when no HTTP reply came
    headers: Headers = ()  # of the last hop, without cookies
    body: bytes = b""  # as sent, less its transfer and content codings
    redirects: tuple[str, ...] = ()  # each URL that we were sent on to, in order
    failure: str | None = None  # the outcome, when no whole reply came; an HTTP error status is no failure
    detail: str = ""  # the failure, in one line; for a rendered page, what it lacked
    elapsed_s: float = 0.0
    attempts: int = 1
    retry_at: datetime | None = None  # the last hop's host asked to be left alone until then
    origin: str = LIVE  # or the WARC file or archive that held the capture

    @property
    def final_url(self) -> str:
        return self.redirects[-1] if self.redirects else self.url

    @property
    def body_sha256(self) -> str | None:
        return sha256(self.body).hexdigest() if self.body else None

    @property
    def is_passing_failure(self) -> bool:
        """Whether a later try may get another answer. The body plays no part, so no verdict can sway it."""
        return (self.failure or http_outcome(self.status or 0)) in _PASSING_FAILURES

    @property
    def is_own_document(self) -> bool:
        return self.origin in (LOG, FOLDER)

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key == name), None)
