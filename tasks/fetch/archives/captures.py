"""What all archives have in common, and the way from a cited URL to its capture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Protocol
from urllib.parse import unquote

from yarl import URL

from citewatch.schemas.replies import Reply, Request
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch.chain import Chain
from citewatch.tasks.fetch.failures import Failure, FetchError, one_line
from citewatch.tasks.fetch.refresh import refresh_target
from citewatch.tasks.fetch.transport import HopReply
from citewatch.tasks.fetch.urls import target_of

NOT_MODIFIED = 304  # a crawler's own conditional request, whose record holds no page


class ArchiveError(Exception):
    """The archive failed. That says nothing about whether it has a capture."""


class DamagedCaptureError(ArchiveError):
    """The page's only capture is damaged, so asking again would not help."""


class UnprovenArchiveError(ArchiveError):
    """The server said "not found", but has not yet given any answer that shows it to be an archive."""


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


@dataclass(frozen=True, slots=True)
class Capture:
    captured_at: datetime
    origin: str
    answer: HopReply


class Archive(Protocol):
    origin: str

    async def listings(self, url: URL, times: Sequence[datetime], max_gap: timedelta) -> list[Listing]:
        """The captures of the page near these times, which are in order. There may be others among them."""

    async def replay(self, listing: Listing) -> Capture | None:
        """Gets the listed capture, or None if the archive does not have it after all."""


def page_key(url: URL) -> str:
    """A key shared by the spellings of one page's URL. Letter case counts, as it does to a link shortener."""
    authority = url.raw_authority.removeprefix("www.")
    return f"{authority}{unquote(url.raw_path).rstrip('/')}?{unquote(url.raw_query_string)}"


def url_or_none(text: str) -> URL | None:
    try:
        return target_of(text)
    except FetchError:
        return None


def no_capture_detail(max_gap_days: float) -> str:
    return f"no capture within {max_gap_days:g} days of the citation"


class CaptureFinder:
    """Finds one cited URL's page as it was at each of its citations' times. Ask in the order of `times`."""

    def __init__(self, archive: Archive, settings: Settings, cited_url: str, times: Sequence[datetime]) -> None:
        self._archive = archive
        self._settings = settings
        self._cited_url = cited_url
        self._times = times
        self._max_gap = timedelta(days=settings.backfill.max_gap_days)
        self._started_at = datetime.now(UTC)
        self._listings: dict[str, list[Listing]] = {}
        self._last_way: dict[Listing, Capture | None] = {}  # the next time most often leads the same way

    async def reply_at(self, at: datetime) -> Reply:
        """The page as it was at that time, following archived redirects. Without a capture, it has no status."""
        try:
            url = target_of(self._cited_url)
        except FetchError as error:
            return self._without_capture(error.failure)
        chain = Chain(self._settings.fetch, Request(self._cited_url))
        way: dict[Listing, Capture | None] = {}
        try:
            while capture := await self._nearest(url, at, way):
                try:
                    onward = _onward(capture.answer, url)
                    if onward is None:
                        return _reply(capture, chain)
                    chain.redirect(url, (), onward)
                except FetchError as error:
                    return _reply(replace(capture, answer=replace(capture.answer, failure=error.failure)), chain)
                url = onward
        finally:
            self._last_way = way
        detail = no_capture_detail(self._settings.backfill.max_gap_days)
        if chain.redirects:
            detail += f", but for a redirect to {url}"
        return self._without_capture(Failure(Outcome.NO_CAPTURE, detail))

    async def _nearest(self, url: URL, at: datetime, way: dict[Listing, Capture | None]) -> Capture | None:
        """The nearest capture that this chain of redirects has not used yet, preferring the URL's exact spelling."""
        key = page_key(url)
        if key not in self._listings:
            self._listings[key] = await self._archive.listings(url, self._times, self._max_gap)
        near = [each for each in self._listings[key] if abs(each.at - at) <= self._max_gap and each not in way]
        listing = min(near, key=lambda each: (each.url != url, abs(each.at - at), each.at), default=None)
        if listing is None:
            return None
        capture = self._last_way[listing] if listing in self._last_way else await self._archive.replay(listing)
        way[listing] = capture
        # An archive serves the nearest capture that it can, however far off.
        return capture if capture and abs(capture.captured_at - at) <= self._max_gap else None

    def _without_capture(self, failure: Failure) -> Reply:
        outcome, detail = str(failure.outcome), one_line(failure.detail)
        return Reply(self._cited_url, self._started_at, failure=outcome, detail=detail, origin=self._archive.origin)


def _onward(answer: HopReply, url: URL) -> URL | None:
    if answer.location is not None:
        return target_of(answer.location, url)
    return None if answer.failure else refresh_target(answer, url)


def _reply(capture: Capture, chain: Chain) -> Reply:
    answer, failure = capture.answer, capture.answer.failure
    return Reply(
        url=chain.request.url,
        fetched_at=capture.captured_at,
        status=answer.status,
        headers=chain.archivable(answer.headers),
        body=b"" if failure else answer.body,
        redirects=tuple(chain.redirects),
        failure=str(failure.outcome) if failure else None,
        detail=one_line(failure.detail) if failure else "",
        origin=capture.origin,
    )
