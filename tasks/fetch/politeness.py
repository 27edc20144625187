"""When a site may be asked: how many at once, how often, and how long a struggling host is left alone."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.schemas.verdicts import Outcome, http_outcome
from citewatch.tasks.fetch.failures import Failure
from citewatch.tasks.fetch.transport import HopReply

Kept = TypeVar("Kept")

REST_S = 60

_TRANSIENT_STATUSES = frozenset({408, 429, *range(500, 600)}) - {501, 505}
_FAILURES_TO_STOP_RETRYING = 3
_FAILURES_TO_REST = 8
_REST_IN_OUTAGE_S = 5
_FORGIVE_AFTER_S = 600
_LONGEST_REST_S = 3600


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

    def __init__(self, settings: FetchSettings) -> None:
        self.request_slots = asyncio.Semaphore(settings.per_site)
        self.delay_s = settings.delay_s
        self.next_start_at = 0.0


class Host:
    """How one scheme, host and port has been answering."""

    def __init__(self, site: Site, settings: FetchSettings) -> None:
        self.crawl_delay_s = 0.0
        self.robots_lock = asyncio.Lock()
        self.robots_failures = 0
        self._site = site
        self._settings = settings
        self._last_start_at = float("-inf")
        self._held_until = 0.0
        self._failures = 0  # URLs in a row
        self._last_failure_at = float("-inf")
        self._rest: Failure | None = None
        self._rest_until = 0.0

    @asynccontextmanager
    async def turn(self, connections: asyncio.Semaphore) -> AsyncIterator[Failure | None]:
        """Waits until a request may start; or gives the reason why the host is not to be asked.

        None of `connections` is held while waiting for the site, so a slow site holds up no other.
        """
        while not (rest := self._resting()):
            if (wait_s := self._held_until - time.monotonic()) > 0:  # the site's other hosts may go meanwhile
                await asyncio.sleep(wait_s)
                continue
            async with self._site.request_slots:
                while not self._is_stopped():
                    if (wait_s := self._pace_wait_s()) > 0:
                        await asyncio.sleep(wait_s)
                        continue
                    async with connections:
                        if self._pace_wait_s() <= 0 and not self._is_stopped():  # either may have changed by now
                            self._last_start_at = time.monotonic()
                            self._site.next_start_at = self._last_start_at + self._site.delay_s
                            yield None
                            return
        yield rest

    def wait_before_retry_s(self, answer: HopReply, retries_made: int) -> float | None:
        """How long to wait before a retry, or None for no retry. A request to slow down holds up the whole host."""
        if not is_transient(answer):
            return None
        wait_s = self._settings.backoff_s * 2.0 ** min(retries_made, 6)
        asked_s = retry_after_s(answer.header("retry-after"), answer.header("date"))
        if answer.status and asked_s is not None and asked_s > self._settings.max_retry_after_s:
            reason = Failure(http_outcome(answer.status), f"the host asked for a pause of {asked_s:,.0f} s")
            self._start_rest(reason, min(asked_s, _LONGEST_REST_S))
            return None
        if asked_s is not None or answer.status == 429:
            self._held_until = max(self._held_until, time.monotonic() + (wait_s if asked_s is None else asked_s))
        if retries_made >= self._settings.retries or self._failures >= _FAILURES_TO_STOP_RETRYING:
            return None
        return wait_s

    def note_result(self, answer: HopReply) -> None:
        """Call it after a URL's last attempt. A host whose pages keep failing is not asked for a while."""
        failure = answer.failure
        if not is_transient(answer) and not (failure and failure.outcome == Outcome.TIMEOUT):
            self._failures = 0
            return
        now = time.monotonic()
        self._failures = 1 + (self._failures if now - self._last_failure_at < _FORGIVE_AFTER_S else 0)
        self._last_failure_at = now
        if failure is None and answer.status and (answer.status == 429 or answer.header("retry-after")):
            failure = Failure(http_outcome(answer.status), f"status {answer.status}")
        if failure and failure.outcome != Outcome.CUT_OFF and self._failures >= _FAILURES_TO_REST:
            detail = f"the host's last {self._failures} pages failed ({failure.detail})"
            self._start_rest(replace(failure, detail=detail), rest_s(failure))

    def _start_rest(self, reason: Failure, seconds: float) -> None:
        if time.monotonic() + seconds > self._rest_until:
            self._rest = Failure(reason.outcome, f"not asked: {reason.detail}")
            self._rest_until = time.monotonic() + seconds

    def _resting(self) -> Failure | None:
        return self._rest if time.monotonic() < self._rest_until else None

    def _is_stopped(self) -> bool:
        return time.monotonic() < max(self._held_until, self._rest_until)

    def _pace_wait_s(self) -> float:
        return max(self._site.next_start_at, self._last_start_at + self.crawl_delay_s) - time.monotonic()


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
