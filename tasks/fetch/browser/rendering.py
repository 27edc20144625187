"""Runs a page's scripts in Chromium, and gives what the page then holds as a reply."""

import asyncio
import os
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime
from typing import Any, Self

from playwright.async_api import Browser, Error, Page, Playwright, async_playwright

from citewatch.schemas.progress import log
from citewatch.schemas.replies import BROWSER, Reply
from citewatch.schemas.settings import Settings
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch.browser.program import OFFLINE_FLAGS, find_chromium
from citewatch.tasks.fetch.browser.requests import PageRequests, is_private, public_only
from citewatch.tasks.fetch.failures import one_line
from citewatch.tasks.fetch.fetcher import Fetcher

_QUIET_S = 0.75  # with no request and no new text for this long, a page is taken to be ready
_LOOK_EVERY_S = 0.15
_LAST_STEPS_S = 5  # for reading a page out, and again for closing it
_VARIABLES = ("PATH", "HOME", "TMPDIR", "LANG", "LD_LIBRARY_PATH")  # the others may hold the user's secrets
_HTML = (("content-type", "text/html; charset=utf-8"),)

_TEXT_LENGTH = "document.documentElement.textContent.length"
_MARKUP = """most => {
    document.querySelectorAll("noscript").forEach(element => element.remove());
    const rootsIn = parent => [...parent.querySelectorAll("*")]
        .flatMap(element => element.shadowRoot ? [element.shadowRoot, ...rootsIn(element.shadowRoot)] : []);
    const root = document.documentElement;
    const start = root.cloneNode().outerHTML.replace(/<\\/html>$/, "");
    return `<!doctype html>${start}${root.getHTML({shadowRoots: rootsIn(root)})}</html>`.slice(0, most + 1);
}"""


class Renderer:
    """An async context manager. `make_fetcher` gives a fetcher with the run's manners for the given settings."""

    def __init__(self, settings: Settings, make_fetcher: Callable[[FetchSettings], Fetcher] = Fetcher) -> None:
        self._settings = settings
        self._make_fetcher = make_fetcher
        self._resources = AsyncExitStack()
        self._starting = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._cannot_start: Error | None = None
        self.is_sandboxed = True

    async def __aenter__(self) -> Self:
        # Two fetchers, so that a public page cannot be handed a pooled connection to a private host.
        fetch = self._settings.fetch
        self._for_private = await self._resources.enter_async_context(self._make_fetcher(fetch))
        self._for_public = await self._resources.enter_async_context(self._make_fetcher(public_only(fetch)))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._resources.aclose()

    async def render(self, url: str, page: Reply) -> Reply:
        """Opens the reply as `url`, which is not fetched again. Never raises for what a page or the browser does."""
        began = time.monotonic()
        answer: dict[str, Any]
        try:
            body, lacked = await self._render(url, page)
            answer = {"status": 200, "headers": _HTML, "body": body, "detail": one_line(lacked)}
            if len(body) > self._settings.fetch.max_size_bytes:
                answer = {"failure": Outcome.TOO_LARGE, "detail": "the rendered page is over the limit on size"}
        except TimeoutError:
            answer = {"failure": Outcome.TIMEOUT, "detail": "the page's scripts did not end"}
        except Error as error:
            answer = {"failure": Outcome.READER_FAILED, "detail": f"the browser failed: {_cause(error)}"}
        return Reply(url, datetime.now(UTC), elapsed_s=time.monotonic() - began, origin=BROWSER, **answer)

    async def _render(self, url: str, reply: Reply) -> tuple[bytes, str]:
        fetch, limits = self._settings.fetch, self._settings.browser
        private = await is_private(url, fetch)
        fetcher = self._for_private if private else self._for_public
        requests = PageRequests(
            reply, fetcher, own_host_only=private, most=limits.max_requests, most_bytes=fetch.max_size_bytes
        )
        context = await (await self._running_browser()).new_context(
            user_agent=fetch.user_agent,
            viewport={"width": 1280, "height": 8000},  # so that what waits to be scrolled to is loaded
            service_workers="block",
            accept_downloads=False,
        )
        try:
            await context.route("**/*", requests.answer)
            page = await context.new_page()
            try:
                async with asyncio.timeout(limits.deadline_s):
                    await page.goto(url, timeout=0)
                    await _until_quiet(page, requests)
                lacked = requests.lacked
            except TimeoutError:
                lacked = f"still loading after {limits.deadline_s:g} s"
            async with asyncio.timeout(_LAST_STEPS_S):
                markup = await page.evaluate(_MARKUP, fetch.max_size_bytes)
            return str(markup).encode(errors="replace"), lacked
        finally:
            requests.cancel()
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(context.close(), _LAST_STEPS_S)

    async def _running_browser(self) -> Browser:
        """Starts it at first, and again after a page has crashed it."""
        async with self._starting:
            if self._cannot_start:
                raise self._cannot_start
            if self._browser is None or not self._browser.is_connected():
                try:
                    self._browser = await self._resources.enter_async_context(await self._launch())
                except Error as error:
                    log.warning("Chromium does not start, so no page is rendered: %s", _cause(error))
                    self._cannot_start = error
                    raise
            return self._browser

    async def _launch(self) -> Browser:
        self._playwright = self._playwright or await self._resources.enter_async_context(async_playwright())
        try:
            return await self._playwright.chromium.launch(
                executable_path=find_chromium(self._settings.browser),
                args=OFFLINE_FLAGS,
                chromium_sandbox=self.is_sandboxed,
                env={name: os.environ[name] for name in _VARIABLES if name in os.environ},
            )
        except Error as error:
            if not self.is_sandboxed or "sandbox" not in error.message.lower():
                raise
        self.is_sandboxed = False  # as for root, and in most containers
        log.info("This system does not allow Chromium's sandbox, so pages are rendered without it.")
        return await self._launch()


async def _until_quiet(page: Page, requests: PageRequests) -> None:
    length, changed_at = None, time.monotonic()
    while min(requests.quiet_for_s, time.monotonic() - changed_at) < _QUIET_S:
        await asyncio.sleep(_LOOK_EVERY_S)
        if length != (length := await page.evaluate(_TEXT_LENGTH)):
            changed_at = time.monotonic()


def _cause(error: Error) -> str:
    return one_line(error.message.partition("\n")[0])
