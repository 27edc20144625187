"""The way from a cited URL to its capture. Which capture is taken never depends on a quote."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from enum import Enum, auto

from yarl import URL

from citewatch.schemas.replies import Reply, Request
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch.archives.captures import (
    Archive,
    ArchiveError,
    Capture,
    Listing,
    UnprovenArchiveError,
    WithheldError,
    no_capture_detail,
    page_key,
    without_tracking,
)
from citewatch.tasks.fetch.chain import Chain
from citewatch.tasks.fetch.failures import Failure, FetchError, one_line
from citewatch.tasks.fetch.refresh import refresh_target
from citewatch.tasks.fetch.transport import HopReply
from citewatch.tasks.fetch.urls import target_of

_MOST_TRIES = 5
_BEFORE_ARCHIVES = datetime(1990, 1, 1, tzinfo=UTC)
_ALL_TIME = timedelta(days=36_500)


class Shows(Enum):
    """What a capture shows of its page."""

    PAGE = auto()
    NO_PAGE = auto()  # as a dead link does
    CLOSED_PAGE = auto()  # It is there, and cannot be read, as behind a paywall.
    NOTHING = auto()  # The crawler was refused, or failed.


CaptureReader = Callable[[Reply], Awaitable[Shows]]
Way = dict[Listing, Capture | None]  # the captures that one try went through, redirects first


class CaptureFinder:
    """Finds one cited URL's page as it was at each of its citations' times. Ask in the order of `times`."""

    def __init__(
        self, archive: Archive, settings: Settings, cited_url: str, times: Sequence[datetime], read: CaptureReader
    ) -> None:
        self._archive = archive
        self._settings = settings
        self._cited_url = cited_url
        self._times = times
        self._read = read
        self._max_gap = timedelta(days=settings.backfill.max_gap_days)
        self._started_at = datetime.now(UTC)
        self._listings: dict[str, list[Listing]] = {}
        self._replayed: Way = {}  # for the last time, since the next most often leads the same way
        self._shown: dict[tuple[str, datetime], Shows] = {}

    async def reply_at(self, at: datetime) -> Reply:
        """The nearest capture that can be fetched and is no wall, or else the nearest. With none, it has no status."""
        passed: Way = {}
        used: Way = {}
        replies: list[Reply] = []
        reply: Reply | None
        failure: ArchiveError | None = None
        for _ in range(_MOST_TRIES):
            way: Way = {}
            try:
                replies.append(reply := await self._follow(at, way, passed))
            except WithheldError as error:
                replies.append(reply := self._no_capture(f": {error}"))
            except ArchiveError as error:
                if not way or isinstance(error, UnprovenArchiveError):
                    raise
                failure, reply = failure or error, None
            used |= way
            passed |= dict(list(way.items())[-1:])
            if len(way) > 1 and not self._near(page_key(list(way)[-1].url), at, passed | way):
                passed |= way  # These redirects lead nowhere else.
            is_last = not any(self._near(page_key(listing.url), at, passed | way) for listing in way)
            is_only = is_last and len(replies) == 1 and not failure
            if reply and reply.status and (is_only or await self._shows(reply) in (Shows.PAGE, Shows.NO_PAGE)):
                replies = [reply]
                break
            if is_last:
                break
        self._replayed = {listing: capture for listing, capture in used.items() if capture}
        captured = [reply for reply in replies if reply.status]
        if failure and not captured:
            raise failure
        return (captured or replies)[0]

    async def ever_had(self) -> tuple[bool | None, datetime | None]:
        """Whether the archive has the page from any time, and from when. None if its captures leave that open.

        The oldest captures are tried, and those nearest to the citation. One of an error page does not count.
        """
        self._max_gap = _ALL_TIME
        passed: Way = {}
        is_open = False
        for at in (self._times[-1], _BEFORE_ARCHIVES):
            self._times = [at]
            for key in [key for key, listed in self._listings.items() if any(each.is_guess for each in listed)]:
                del self._listings[key]  # A TimeGate is asked for each time anew.
            for _ in range(_MOST_TRIES):
                way: Way = {}
                try:
                    reply = await self._follow(at, way, passed, skip_missing=True)
                except WithheldError:
                    return None, None
                shows = await self._shows(reply) if reply.status else Shows.NO_PAGE
                if shows in (Shows.PAGE, Shows.CLOSED_PAGE):
                    return True, reply.fetched_at
                is_open |= shows is Shows.NOTHING
                if not way:
                    break
                passed |= dict(list(way.items())[:1])
        return (None if is_open or way else False), None

    async def _shows(self, reply: Reply) -> Shows:
        if (key := (reply.final_url, reply.fetched_at)) not in self._shown:
            self._shown[key] = await self._read(reply)
        return self._shown[key]

    async def _follow(self, at: datetime, way: Way, passed: Way, *, skip_missing: bool = False) -> Reply:
        """One try: the nearest capture that is not `passed`, and where its archived redirects lead."""
        try:
            url = target_of(self._cited_url)
        except FetchError as error:
            return self._without_capture(error.failure)
        chain = Chain(self._settings.fetch, Request(self._cited_url))
        while capture := await self._nearest(url, at, way, passed, skip_missing):
            try:
                onward = _onward(capture.answer, url)
                if onward is None:
                    return _reply(capture, chain)
                chain.redirect(url, (), onward)
            except FetchError as error:
                return _reply(replace(capture, answer=replace(capture.answer, failure=error.failure)), chain)
            url = onward
        return self._no_capture(f", but for a redirect to {url}" if chain.redirects else "")

    async def _nearest(self, url: URL, at: datetime, way: Way, passed: Way, skip_missing: bool) -> Capture | None:
        """The nearest capture that has not been used yet. The URL's own spelling comes first, tracking aside."""
        key = page_key(url)
        if key not in self._listings:
            listings = await self._archive.listings(url, self._times, self._max_gap)
            self._listings[key] = [each for each in listings if not (skip_missing and each.status in (404, 410))]
        plain = without_tracking(url)
        listing = min(
            self._near(key, at, passed | way),
            key=lambda each: (without_tracking(each.url) != plain, abs(each.at - at), each.url != plain, each.at),
            default=None,
        )
        if listing is None:
            return None
        way[listing] = None
        capture = way[listing] = self._replayed.get(listing) or await self._archive.replay(listing)
        if capture and listing.is_guess:
            others = (Listing(listing.url, then) for then in capture.neighbours if then != capture.captured_at)
            self._listings[key] = list(dict.fromkeys([*self._listings[key], *others]))
        # An archive serves the nearest capture that it can, however far off.
        return capture if capture and abs(capture.captured_at - at) <= self._max_gap else None

    def _near(self, key: str, at: datetime, used: Way) -> list[Listing]:
        within = (each for each in self._listings[key] if abs(each.at - at) <= self._max_gap)
        return [each for each in within if each not in used and (each.at == at or not each.is_guess)]

    def _no_capture(self, addition: str) -> Reply:
        detail = no_capture_detail(self._settings.backfill.max_gap_days) + addition
        return self._without_capture(Failure(Outcome.NO_CAPTURE, detail))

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
