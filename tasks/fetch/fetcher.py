"""The fetcher: from a cited URL to a reply, politely and safely."""

import asyncio
import math
import resource
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Self

from yarl import URL

from citewatch.schemas.replies import Reply, Request
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch import robots
from citewatch.tasks.fetch.batch import Batch
from citewatch.tasks.fetch.chain import Chain
from citewatch.tasks.fetch.failures import Failure, FetchError, internal_error, one_line
from citewatch.tasks.fetch.outage import OutageWatch
from citewatch.tasks.fetch.politeness import REST_S, Host, Manners, Recent, Site, is_transient, rest_s
from citewatch.tasks.fetch.refresh import refresh_target
from citewatch.tasks.fetch.transport import HopReply, Transport
from citewatch.tasks.fetch.urls import is_provider_redirect, origin_of, target_of
from citewatch.tasks.sites import site_of

_FILES_FOR_OTHERS = 96
_FILES_PER_CONNECTION = 3  # IPv6 and IPv4 may race, and as many connections again may be idle


class Fetcher:
    """An async context manager, for one batch or for days. The limits hold across all its calls.

    `answered_before` are URLs that an earlier run reached. With them, a batch of nothing but dead sites is not taken
    for our own outage: before it says so, the fetcher tries to connect to the last few of these.
    """

    def __init__(
        self,
        settings: FetchSettings,
        answered_before: Iterable[str] = (),
        *,
        manners: Manners | None = None,
    ) -> None:
        self._manners = manners or Manners()
        self._settings = settings
        self._answered_before = answered_before
        self._token = robots.product_token(settings.user_agent)
        self._robots = robots.robots_cache()

    async def __aenter__(self) -> Self:
        settings = self._settings
        connections = usable_connections(settings.connections, resource.getrlimit(resource.RLIMIT_NOFILE)[0])
        self.most_connections = connections
        self._connections = asyncio.Semaphore(connections)
        sites = Recent(lambda name: Site(name, settings))
        self._hosts = Recent(lambda origin: Host(origin, sites[site_of(origin)], settings, self._manners))
        self._outage = OutageWatch(settings.outage_sites, lambda url: self._transport.can_connect(url))
        for url in self._answered_before:
            with suppress(FetchError):
                self._outage.add_reachable(target_of(url))
        self._transport: Transport = Transport(settings, connections, self._outage.note_reached)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.close()

    def fetch_all(self, requests: Iterable[Request]) -> AsyncGenerator[Reply, None]:
        """One reply a request, as they finish. Fetching pauses while replies go unread; `aclose` cancels it."""
        return Batch(self.fetch, self._connections, self._settings.per_site).replies(requests)

    async def fetch(self, request: Request, on_leaving_site: Callable[[], None] | None = None) -> Reply:
        """Never raises for what a URL or a server does: that is the reply's `failure`."""
        chain = Chain(self._settings, request, on_leaving_site)
        answer = await self._follow(chain)
        failure, now = answer.failure, datetime.now(UTC)
        return Reply(
            url=request.url,
            fetched_at=now,
            status=answer.status,
            headers=chain.archivable(answer.headers),
            body=b"" if failure else answer.body,  # half a page is never judged
            redirects=tuple(chain.redirects),
            failure=str(failure.outcome) if failure else None,
            detail=one_line(failure.detail) if failure else "",
            elapsed_s=chain.elapsed_s,
            attempts=1 + chain.retries,
            retry_at=answer.retry_at if answer.retry_at and answer.retry_at >= now else None,
        )

    async def _follow(self, chain: Chain) -> HopReply:
        """The answer at the end of the redirects."""
        try:
            url = target_of(chain.request.url)
            while True:
                answer = await self._visit(url, chain)
                onward = _onward(answer, url, chain)
                if onward is None:
                    if is_provider_redirect(url) and not answer.failure and (answer.status or 0) < 300:
                        raise FetchError(Outcome.PROVIDER_REDIRECT, "the provider's redirect led to no other page")
                    return answer
                chain.redirect(url, answer.headers, onward)
                url = onward
        except FetchError as error:
            return HopReply(failure=error.failure)
        except Exception as error:  # a bug in our code or a parser must not end the run, nor be blamed on the site
            return HopReply(failure=internal_error(error))

    async def _visit(self, url: URL, chain: Chain) -> HopReply:
        if chain.request.same_site_only and (site := site_of(str(url))) != site_of(chain.request.url):
            raise FetchError(Outcome.OFF_SITE, f"redirected to another site, {site}")
        if chain.request.own_host_only and url.raw_authority != target_of(chain.request.for_page or "").raw_authority:
            raise FetchError(Outcome.OFF_SITE, "a page at a private address loads from its own host only")
        if is_provider_redirect(url) and not self._settings.follow_provider_redirects:
            detail = "a search provider's redirect; the setting fetch.follow_provider_redirects would follow it"
            raise FetchError(Outcome.PROVIDER_REDIRECT, detail)
        origin = origin_of(url)
        host, refusal = self._hosts[origin], None
        # The user has opted in to this one hop, which its host's robots.txt forbids. The publisher's applies next.
        if chain.is_page and self._settings.robots and not is_provider_redirect(url):
            rules = self._robots.get(origin) or await self._fetch_robots(origin, host, chain.for_robots(origin))
            refusal, longest_s = rules.refusal(url, self._token), self._settings.max_crawl_delay_s
            host.crawl_delay_s = min(rules.crawl_delay_s(self._token), math.inf if longest_s is None else longest_s)
        answer = HopReply(failure=refusal) if refusal else await self._ask(url, host, chain)
        answer.retry_at = host.paused_until
        return answer

    async def _ask(self, url: URL, host: Host, chain: Chain) -> HopReply:
        """One hop, with its retries."""
        if chain.time_left_s <= 0:
            detail = f"the redirects took over {self._settings.total_timeout_s:g} s in all"
            return HopReply(failure=Failure(Outcome.TIMEOUT, detail))
        answer = None
        while True:
            async with host.turn(self._connections, is_page=chain.is_page) as rest:
                if rest:
                    return answer if answer and answer.status else HopReply(failure=rest)
                chain.retries += answer is not None
                limit_s = min(self._settings.timeout_s, chain.time_left_s)
                answer = await self._transport.get(url, chain.headers_for(url), limit_s, chain.max_size_bytes)
                wait_s = host.wait_before_retry_s(answer, chain.retries)
            chain.elapsed_s += answer.elapsed_s
            if answer.failure:
                self._outage.note_failure(url, answer.failure)
            if wait_s is None or not chain.has_time_to_retry or self._is_hopeless(answer):
                break
            await asyncio.sleep(wait_s)
        if answer.failure:
            answer.failure = await self._outage.assess(url, answer.failure)
        host.note_result(answer, is_page=chain.is_page)
        return answer

    def _is_hopeless(self, answer: HopReply) -> bool:
        return answer.failure is not None and (self._outage.is_declared or self._timed_out_again(answer))

    def _timed_out_again(self, answer: HopReply) -> bool:
        """Whether this is a timeout in a second try. To sit through more of them would hold up the run's end."""
        return bool(self._manners.wait_until and answer.failure and answer.failure.outcome == Outcome.TIMEOUT)

    async def _fetch_robots(self, origin: str, host: Host, chain: Chain) -> robots.Robots:
        async with host.robots_lock:
            if rules := self._robots.get(origin):
                return rules
            answer = await self._follow(chain)
            rules = robots.read_robots(answer, self._token)
            host.robots_failures = host.robots_failures + 1 if rules.unreachable else 0
            if rules.unreachable is None:
                self._robots[origin] = replace(rules, keep_s=REST_S) if is_transient(answer) else rules
            elif host.robots_failures > 1 or self._timed_out_again(
                answer
            ):  # one bad moment must not cost all its pages
                self._robots[origin] = replace(rules, keep_s=rest_s(rules.unreachable))
            return rules


def _onward(answer: HopReply, url: URL, chain: Chain) -> URL | None:
    if answer.failure:
        return None
    if answer.location is not None:
        return target_of(answer.location, url)
    return refresh_target(answer, url) if chain.is_page else None


def usable_connections(wanted: int, open_files_limit: int) -> int:
    if open_files_limit == resource.RLIM_INFINITY:
        return wanted
    return max(1, min(wanted, (open_files_limit - _FILES_FOR_OTHERS) // _FILES_PER_CONNECTION))
