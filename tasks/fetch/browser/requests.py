"""Answers the requests of one page in the browser: the page from its archived reply, and the rest by our fetcher."""

import asyncio
import time
from contextlib import suppress

from playwright.async_api import Error, Route

from citewatch.schemas.replies import Reply, Request
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch.addresses import Resolver, is_public
from citewatch.tasks.fetch.fetcher import Fetcher
from citewatch.tasks.sites import host_of, is_ip_literal, site_of

_DATA_TYPES = ("xhr", "fetch")
_LOADED_TYPES = ("script", "stylesheet", *_DATA_TYPES)  # no pictures, media, fonts, frames or beacons
_ALLOW_ORIGIN = "access-control-allow-origin"
_PASSED_HEADERS = ("content-type", "content-security-policy", _ALLOW_ORIGIN, "access-control-allow-credentials")
_NO_CONTENT = 204


def public_only(settings: FetchSettings) -> FetchSettings:
    """The settings for what a public page loads. Leave to fetch private pages is no leave for a stranger's script."""
    return settings.model_copy(update={"allow_private": False, "private_hosts": ()})


async def is_private(url: str, settings: FetchSettings) -> bool:
    """Whether a page that was fetched with these settings may be at a private address."""
    if dict(settings) == dict(public_only(settings)):
        return False
    host = host_of(url)
    try:
        found = (
            [host] if is_ip_literal(host) else [one["host"] for one in await Resolver(settings.resolve).resolve(host)]
        )
    except (OSError, ValueError):
        return True
    return not all(map(is_public, found))


class PageRequests:
    def __init__(self, page: Reply, fetcher: Fetcher, *, own_host_only: bool, most: int, most_bytes: int) -> None:
        self.lacked = ""  # the first thing that did not come, and on which the page's text may depend
        self._page = page
        self._site = site_of(page.final_url)
        self._fetcher = fetcher
        self._own_host_only = own_host_only
        self._left, self._bytes_left = most, most_bytes
        self._is_opened = False
        self._under_way: set[asyncio.Task[Reply]] = set()
        self._last_at = time.monotonic()

    @property
    def quiet_for_s(self) -> float:
        return 0 if self._under_way else time.monotonic() - self._last_at

    def cancel(self) -> None:
        """Ends the requests under way, and makes no more."""
        self._left = 0
        for fetching in self._under_way:
            fetching.cancel()

    async def answer(self, route: Route) -> None:
        with suppress(Error):  # the page was closed meanwhile
            request = route.request
            if request.is_navigation_request() and not self._is_opened:
                self._is_opened = True
                await route.fulfill(status=200, headers=_headers_of(self._page), body=self._page.body)
            elif request.is_navigation_request():
                await route.fulfill(status=_NO_CONTENT)  # the page stays where it is, and a frame stays empty
            elif request.method != "GET" or request.resource_type not in _LOADED_TYPES:
                await route.abort()
            elif reply := await self._fetch(request.url, is_data=request.resource_type in _DATA_TYPES):
                # Unless it has one, Playwright adds a header that would let the page read any site's reply.
                closed = {} if site_of(request.url) == self._site else {_ALLOW_ORIGIN: "none"}
                await route.fulfill(status=reply.status, headers=closed | _headers_of(reply), body=reply.body)
            else:
                await route.abort()

    async def _fetch(self, url: str, *, is_data: bool) -> Reply | None:
        """None for all but a success. A challenge comes with an error status, so its script never runs."""
        is_own = site_of(url) == self._site
        if self._left <= 0 or self._bytes_left <= 0:
            if is_own:
                self._note_lack(url, "the page asked for too much")
            return None
        self._left -= 1
        # The browser does not see a redirect, and would take another site's data for that of the first.
        request = Request(url, same_site_only=is_data, for_page=self._page.final_url, own_host_only=self._own_host_only)
        fetching = asyncio.create_task(self._fetcher.fetch(request))
        self._under_way.add(fetching)
        await asyncio.wait([fetching])
        self._under_way.remove(fetching)
        self._last_at = time.monotonic()
        if fetching.cancelled():
            return None
        reply = fetching.result()
        self._bytes_left -= len(reply.body)
        if not reply.failure and reply.status and 200 <= reply.status < 300:
            return reply
        # Much that other sites serve is dead or closed to robots for good, and holds no text.
        is_gone = reply.status in (404, 410) or reply.failure == Outcome.OFF_SITE
        if not is_gone and (is_own or (reply.is_passing_failure and reply.failure != Outcome.NO_SUCH_HOST)):
            self._note_lack(url, reply.detail or f"HTTP {reply.status}")
        return None

    def _note_lack(self, url: str, why: str) -> None:
        self.lacked = self.lacked or f"rendered without {url.partition('?')[0][:100]}: {why}"


def _headers_of(reply: Reply) -> dict[str, str]:
    return {name: value for name, value in reply.headers if name in _PASSED_HEADERS and value.isprintable()}
