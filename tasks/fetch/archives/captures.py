"""What all archives have in common."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Protocol
from urllib.parse import unquote

from yarl import URL

from citewatch.tasks.fetch.failures import FetchError
from citewatch.tasks.fetch.transport import HopReply
from citewatch.tasks.fetch.urls import target_of

NOT_MODIFIED = 304  # a crawler's own conditional request, whose record holds no page

_TRACKING = re.compile(
    r"(utm|mtm|pk|hsa)_\w+|(g|d|fb|ms|tw|tt|y)cl(k?id)|[gw]braid|gad_\w+|srsltid|mc_[ce]id|_hs(enc|mi)|_g[al]|igshid"
    r"|mkt_tok|ref_src|li_fat_id",
    re.IGNORECASE,
)


class ArchiveError(Exception):
    """The archive failed. That says nothing about whether it has a capture."""


class DamagedCaptureError(ArchiveError):
    """The page's only capture is damaged, so asking again would not help."""


class UnprovenArchiveError(ArchiveError):
    """The server said "not found", but has not yet given any answer that shows it to be an archive."""


class WithheldError(Exception):
    """The archive may not be asked about this URL, or will not say. There is no capture to be had, and no failure."""


@dataclass(frozen=True, slots=True)
class RecordPlace:
    """Where a record lies: `skip` bytes into the gzip member, or the plain record, at `start`."""

    volume: int
    start: int
    skip: int


@dataclass(frozen=True, slots=True)
class Listing:
    """A capture as an index names it."""

    url: URL
    at: datetime
    place: RecordPlace | None = None
    status: int | None = None  # if the index says
    is_guess: bool = False  # There is no index, and a TimeGate will find the capture nearest to `at`.


@dataclass(frozen=True, slots=True)
class Capture:
    captured_at: datetime
    origin: str
    answer: HopReply
    neighbours: tuple[datetime, ...] = ()  # the times of other captures, as a TimeGate names them


class Archive(Protocol):
    origin: str

    async def listings(self, url: URL, times: Sequence[datetime], max_gap: timedelta) -> list[Listing]:
        """The captures of the page near these times, which are in order. There may be others among them."""

    async def replay(self, listing: Listing) -> Capture | None:
        """Gets the listed capture, or None if the archive does not have it after all."""


def page_key(url: URL) -> str:
    """A key shared by the spellings of one page's URL. Letter case counts, as it does to a link shortener."""
    authority = url.raw_authority.removeprefix("www.")
    return f"{authority}{unquote(url.raw_path).rstrip('/')}?{unquote(without_tracking(url).raw_query_string)}"


def without_tracking(url: URL) -> URL:
    """The URL less the parameters that only tell a site where its visitor came from."""
    kept = [pair for pair in url.raw_query_string.split("&") if not _TRACKING.fullmatch(pair.partition("=")[0])]
    return URL(f"{str(url).partition('?')[0]}?{'&'.join(kept)}".removesuffix("?"), encoded=True)


def url_or_none(text: str) -> URL | None:
    try:
        return target_of(text)
    except FetchError:
        return None


def no_capture_detail(max_gap_days: float) -> str:
    return f"no capture within {max_gap_days:g} days of the citation"
