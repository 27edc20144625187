"""Requests to one web archive, at its pace. Nothing else is ever contacted through this client."""

import asyncio
import re
import time
from dataclasses import dataclass
from itertools import count
from typing import Self
from urllib.parse import urlsplit

from yarl import URL

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.progress import log
from citewatch.schemas.replies import Request
from citewatch.schemas.settings import Settings
from citewatch.tasks.fetch.archives.captures import ArchiveError, WithheldError, url_or_none
from citewatch.tasks.fetch.chain import Chain
from citewatch.tasks.fetch.failures import one_line
from citewatch.tasks.fetch.politeness import is_transient, retry_after_s
from citewatch.tasks.fetch.transport import HopReply, Transport

WAYBACK = URL("https://web.archive.org/web")

_WAYBACK_HOSTS = ("web.archive.org", "archive.org", "www.archive.org")
_WAYBACK_SEARCHES_PER_MINUTE = 24
_TOO_MANY_REQUESTS = 429
_LONGEST_PAUSE_S = 900
_SAYS_EXCLUDED = re.compile(r"AccessControlException|Blocked (Site Error|By Robots)|been excluded", re.IGNORECASE)
EXCLUDED = "the archive has excluded this site"


def archive_base(name: str) -> URL:
    """The base URL that `--archive` means, with no slash at its end."""
    url = WAYBACK if name.lower() == "wayback" else url_or_none(name)
    if url is None or url.raw_query_string:
        raise BadInputError("--archive takes `wayback`, or a collection's base URL such as http://127.0.0.1:8080/web.")
    if "@" in urlsplit(name).netloc:
        raise BadInputError("--archive takes no password. Give the archive's host a header in fetch.site_headers.")
    return WAYBACK if url.host in _WAYBACK_HOSTS else URL(str(url).rstrip("/"), encoded=True)


@dataclass
class _Pace:
    every_s: float
    next_at: float = 0.0


class ArchiveClient:
    """An async context manager. The user named the archive, so it may be on a private address."""

    def __init__(self, base: URL, settings: Settings) -> None:
        self.base = base
        self._settings = settings
        searches = settings.backfill.searches_per_minute or (_WAYBACK_SEARCHES_PER_MINUTE if base == WAYBACK else None)
        self._searches = _Pace(60 / searches if searches else 0)
        self._requests = _Pace(60 / settings.backfill.requests_per_minute)
        self._left_alone: str | None = None

    async def __aenter__(self) -> Self:
        trusting = self._settings.fetch.model_copy(update={"allow_private": True})
        self._transport = Transport(trusting, self._settings.backfill.connections, lambda _: None)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.close()

    def is_own(self, url: URL) -> bool:
        is_upgrade = self.base.explicit_port is None and url.scheme == "https"
        return url.raw_authority == self.base.raw_authority and (url.scheme == self.base.scheme or is_upgrade)

    async def get(self, url: URL, headers: dict[str, str] | None = None, *, is_search: bool = False) -> HopReply:
        """Makes one request. It is retried if the archive itself fails, but not for an archived error page."""
        if not self.is_own(url):
            raise ArchiveError(f"the archive sent us away to {one_line(str(url))}, which was not asked")
        fetch, backfill = self._settings.fetch, self._settings.backfill
        chain = Chain(fetch, Request(str(url)))
        headers = chain.headers_for(url) | (headers or {})
        for retries in count():
            await self._turn([self._requests, self._searches] if is_search else [self._requests])
            answer = await self._transport.get(url, headers, backfill.timeout_s, fetch.max_size_bytes)
            answer.headers = chain.archivable(answer.headers)
            if not is_transient(answer) or (answer.header("memento-datetime") and not answer.failure):
                break
            self._slow_down(answer)
            if retries >= fetch.retries:
                break
            await asyncio.sleep(fetch.backoff_s * 2**retries)
        return answer

    async def _turn(self, paces: list[_Pace]) -> None:
        while not self._left_alone:
            now = time.monotonic()
            if (wait_s := max(pace.next_at for pace in paces) - now) <= 0:
                for pace in paces:
                    pace.next_at = now + pace.every_s
                return
            await asyncio.sleep(wait_s)
        raise ArchiveError(self._left_alone)

    def _slow_down(self, answer: HopReply) -> None:
        pause_s = retry_after_s(answer.header("retry-after"), answer.header("date"))
        if pause_s is None and answer.status == _TOO_MANY_REQUESTS:
            pause_s = self._settings.backfill.pause_s
        if not pause_s:
            return
        if pause_s > max(_LONGEST_PAUSE_S, self._settings.backfill.pause_s):
            self._left_alone = f"the archive asked for a pause of {pause_s:,.0f} s"
            return
        log.info("The archive answered HTTP %s. Pausing for %g s.", answer.status, pause_s)
        self._requests.next_at = max(self._requests.next_at, time.monotonic() + pause_s)


def failure_of(answer: HopReply) -> ArchiveError:
    return ArchiveError(
        one_line(answer.failure.detail) if answer.failure else f"the archive answered HTTP {answer.status}"
    )


def check_not_excluded(answer: HopReply) -> None:
    """Raises if the archive itself says that it keeps the site from the public. pywb says so by status 451."""
    if answer.status in (403, 451) and not answer.header("memento-datetime"):
        words = answer.header("x-archive-wayback-runtime-error") + answer.body.decode(errors="replace")
        if answer.status == 451 or _SAYS_EXCLUDED.search(words):
            raise WithheldError(EXCLUDED)
