"""When a site may be asked: how many at once, how often, and how long a struggling host is left alone."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Generic, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

from citewatch.schemas.progress import log
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.schemas.verdicts import Outcome, http_outcome
from citewatch.tasks.fetch.failures import Failure
from citewatch.tasks.fetch.site_time import SiteTime
from citewatch.tasks.fetch.transport import HopReply

Kept = TypeVar("Kept")

REST_S = 60
BRIEF_WAIT_S = 5  # a wait that `max_wait_s` does not forbid, however low it is
LONGEST_PAUSE = timedelta(days=3)  # so that one wrong header does not lose a host for good

_TRANSIENT_STATUSES = frozenset({408, 429, *range(500, 600)}) - {501, 505}
_FAILURES_TO_STOP_RETRYING = 3
_FAILURES_TO_REST = 8
_REST_IN_OUTAGE_S = 5
_FORGIVE_AFTER_S = 600


class Pause(NamedTuple):
    """A host's request to be left alone."""

    until: datetime
    outcome: str  # of the reply that asked


@dataclass(frozen=True)
class Manners:
    """What a fetcher that serves one step of a run must know of the other steps."""

    pauses: Mapping[str, Pause] = field(default_factory=dict)  # by origin
    site_time: SiteTime | None = None  # without it, a site may take any time
    # Only in a second try, which waits for a pause that ends by then, and does not repeat a request that timed out.
    wait_until: datetime | None = None


class Recent(Generic[Kept]):
    """Makes one item a key, and keeps it while it is in use or among the most recently used."""

    def __init__(self, make: Callable[[str], Kept], size: int = 10_000) -> None:
        self._make = make
        self._alive: WeakValueDictionary[str, Kept] = WeakValueDictionary()
        self._recent: LRUCache[str, Kept] = LRUCache(size)

    def __getitem__(self, key: str) -> Kept:
        item = self._alive.get(key)
        if item is None:
            item = self._alive[key] = self._make(key)
        self._recent[key] = item
        return item


class Site:
    """How many requests a site may have at once, and when the next may start."""

    def __init__(self, name: str, settings: FetchSettings) -> None:
        self.name = name
        self.request_slots = asyncio.Semaphore(settings.per_site)
        self.delay_s = settings.delay_s
        self.next_start_at = 0.0


class Host:
    """How one scheme, host and port has been answering."""

    def __init__(self, origin: str, site: Site, settings: FetchSettings, manners: Manners) -> None:
        self.crawl_delay_s = 0.0
        self.paused_until: datetime | None = None  # as the host itself asked
        self.robots_lock = asyncio.Lock()
        self.robots_failures = 0
        self._origin = origin
        self._manners = manners
        self._site = site
        self._settings = settings
        self._last_page_at = manners.site_time.last_page_at if manners.site_time else {}
        self._has_had_a_page = origin in self._last_page_at
        self._has_been_asked = False
        self._long_pause_may_help = True
        self._held_until = 0.0
        self._failures = 0  # URLs in a row
        self._last_failure_at = float("-inf")
        self._rest: Failure | None = None
        self._rest_until = 0.0
        if pause := manners.pauses.get(origin):
            self._pause(pause.outcome, (pause.until - datetime.now(UTC)).total_seconds())

    @asynccontextmanager
    async def turn(self, connections: asyncio.Semaphore, *, is_page: bool) -> AsyncIterator[Failure | None]:
        """Waits until a request may start; or gives the reason why the host is not to be asked.

        None of `connections` is held while waiting for the site, so a slow site holds up no other.
        """
        crawl_delay_s = self.crawl_delay_s if is_page else 0.0
        if not self._resting() and not self._book_time(crawl_delay_s):
            cause = f"it asks for {crawl_delay_s:g} s between pages, and " if crawl_delay_s else ""
            yield Failure(
                Outcome.NOT_ASKED, f"not asked: {self._site.name} has had its time; {cause}more would not fit"
            )
            return
        while not (rest := self._resting()):
            if (wait_s := self._held_until - time.monotonic()) > 0:  # the site's other hosts may go meanwhile
                await asyncio.sleep(wait_s)
                continue
            async with self._site.request_slots:
                while not self._is_stopped():
                    if (wait_s := self._pace_wait_s(crawl_delay_s)) > 0:
                        await asyncio.sleep(wait_s)
                        continue
                    async with connections:
                        if self._pace_wait_s(crawl_delay_s) <= 0 and not self._is_stopped():  # may have changed
                            self._site.next_start_at = time.monotonic() + self._site.delay_s
                            if crawl_delay_s:
                                self._last_page_at[self._origin] = time.monotonic()
                            yield None
                            return
        yield rest

    def wait_before_retry_s(self, answer: HopReply, retries_made: int) -> float | None:
        """How long to wait before a retry, or None for no retry. A request to slow down holds up the whole host."""
        self._has_been_asked = True
        # The pace was booked beforehand. What a slow reply takes beyond that is known only now.
        self._add_time(answer.elapsed_s / self._settings.per_site - max(self._site.delay_s, self.crawl_delay_s))
        if not is_transient(answer):
            return None
        wait_s = self._settings.backoff_s * 2.0 ** min(retries_made, 6)
        asked_s = retry_after_s(answer.header("retry-after"), answer.header("date"))
        if answer.status and asked_s is not None:
            if not self._pause(http_outcome(answer.status), asked_s):
                return None
        elif answer.status == 429:
            self._hold(wait_s)
        if retries_made >= self._settings.retries or self._failures >= _FAILURES_TO_STOP_RETRYING:
            return None
        return wait_s

    def note_result(self, answer: HopReply, *, is_page: bool) -> None:
        """Call it after a URL's last attempt. A host whose pages keep failing is not asked for a while."""
        failure = answer.failure
        if not is_transient(answer) and not (failure and failure.outcome == Outcome.TIMEOUT):
            self._failures = 0
            self._long_pause_may_help |= is_page
            return
        now = time.monotonic()
        self._failures = 1 + (self._failures if now - self._last_failure_at < _FORGIVE_AFTER_S else 0)
        self._last_failure_at = now
        if failure is None and answer.status and (answer.status == 429 or answer.header("retry-after")):
            failure = Failure(http_outcome(answer.status), f"status {answer.status}")
        if failure and failure.outcome != Outcome.CUT_OFF and self._failures >= _FAILURES_TO_REST:
            detail = f"the host's last {self._failures} pages failed ({failure.detail})"
            self._start_rest(replace(failure, detail=detail), rest_s(failure))

    def _pause(self, outcome: str, asked_s: float) -> bool:
        """Leaves the host alone as it asked. Returns whether its URLs wait for that; if not, they fail at once."""
        seconds = min(asked_s, LONGEST_PAUSE.total_seconds())
        until, wait_until = datetime.now(UTC) + timedelta(seconds=seconds), self._manners.wait_until
        self.paused_until = max(until, self.paused_until or until)
        is_in_time = wait_until is None or until <= wait_until
        allowed_s = max(self._settings.max_wait_s if is_in_time else 0, BRIEF_WAIT_S)
        if seconds > min(self._settings.max_retry_after_s, allowed_s):
            is_held = time.monotonic() < self._held_until  # a request that was under way got the same answer
            if not (wait_until and is_in_time and (self._long_pause_may_help or is_held)):
                self._start_rest(Failure(outcome, f"the host asked for a pause of {asked_s:,.0f} s"), seconds)
                return False
            if self._has_been_asked and not is_held:
                log.info("Waiting %.0f s for %s, which asked for another pause.", seconds, self._site.name)
            self._long_pause_may_help = False  # until the host serves a page again
        self._hold(seconds)
        return True

    def _hold(self, seconds: float) -> None:
        now = time.monotonic()
        self._add_time(now + seconds - max(self._held_until, now))
        self._held_until = max(self._held_until, now + seconds)

    def _book_time(self, crawl_delay_s: float) -> bool:
        """Whether one more request fits into the site's time. A host's first page waits for no `Crawl-delay`."""
        seconds = max(self._site.delay_s, crawl_delay_s if self._has_had_a_page else 0.0)
        is_slowed = seconds > self._site.delay_s
        self._has_had_a_page |= crawl_delay_s > 0
        if site_time := self._manners.site_time:
            return site_time.take(self._site.name, seconds, has_crawl_delay=is_slowed)
        return seconds <= self._settings.max_site_s

    def _add_time(self, seconds: float) -> None:
        if seconds > 0 and self._manners.site_time:
            self._manners.site_time.spent_s[self._site.name] += seconds

    def _start_rest(self, reason: Failure, seconds: float) -> None:
        if time.monotonic() + seconds > self._rest_until:
            self._rest = Failure(reason.outcome, f"not asked: {reason.detail}")
            self._rest_until = time.monotonic() + seconds

    def _resting(self) -> Failure | None:
        return self._rest if time.monotonic() < self._rest_until else None

    def _is_stopped(self) -> bool:
        return time.monotonic() < max(self._held_until, self._rest_until)

    def _pace_wait_s(self, crawl_delay_s: float) -> float:
        last_page_at = self._last_page_at.get(self._origin, float("-inf"))
        return max(self._site.next_start_at, last_page_at + crawl_delay_s) - time.monotonic()


def is_transient(answer: HopReply) -> bool:
    return answer.failure.transient if answer.failure else answer.status in _TRANSIENT_STATUSES


def rest_s(failure: Failure) -> float:
    """How long a host is not asked after this failure."""
    return _REST_IN_OUTAGE_S if failure.outcome == Outcome.OWN_OUTAGE else REST_S


def retry_after_s(value: str, server_date: str = "") -> float | None:
    """The seconds that a Retry-After header asks for. A date is measured from the server's own, if it sent one."""
    value = value.strip()
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return min(float(value), 1e9)
    if (then := _http_date(value)) is None:
        return None
    return max((then - (_http_date(server_date) or datetime.now(UTC))).total_seconds(), 0)


def _http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
