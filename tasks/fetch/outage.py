"""Tells a dead site from our own network being down, without asking any host that was not cited."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from yarl import URL

from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch.failures import Blame, Failure
from citewatch.tasks.fetch.urls import host_in
from citewatch.tasks.sites import site_of_host

_REACHABLE_SITES_KEPT = 4
_LEAST_REACHABLE_SITES = 2
_SITES_WITHOUT_DNS = 3
_SETTLE_S = 0.2
_REMEMBER_S = 120


class OutageWatch:
    """Remembers a few sites that we reached lately. While one of them is reachable, a failure is the site's own."""

    def __init__(self, outage_sites: int, can_connect: Callable[[URL], Awaitable[bool]]) -> None:
        self._outage_sites = outage_sites
        self._can_connect = can_connect
        self._reachable: dict[str, URL] = {}  # by site, the newest last
        self._reached_at = float("-inf")
        self._unreached: dict[str, tuple[Blame, float]] = {}  # by site, since we last reached any
        self.is_declared = False  # an outage was found, and no site has been reached since
        self._probing = asyncio.Lock()
        self._probe_failed_at = float("-inf")

    def add_reachable(self, url: URL) -> None:
        site = site_of_host(host_in(url))
        self._reachable.pop(site, None)
        self._reachable[site] = url
        if len(self._reachable) > _REACHABLE_SITES_KEPT:
            del self._reachable[next(iter(self._reachable))]

    def note_reached(self, url: URL) -> None:
        self._note_network_works()
        self.add_reachable(url)

    def note_failure(self, url: URL, failure: Failure) -> None:
        if failure.blame in (Blame.UNREACHED, Blame.RESOLVER):
            site = site_of_host(host_in(url))
            self._unreached.pop(site, None)
            self._unreached[site] = failure.blame, time.monotonic()
            if len(self._unreached) > max(self._outage_sites, _SITES_WITHOUT_DNS):
                del self._unreached[next(iter(self._unreached))]

    async def assess(self, url: URL, failure: Failure) -> Failure:
        """Returns the failure unchanged, or as `own_outage` if our network seems to be down."""
        if failure.blame in (Blame.SITE, Blame.US) or not self._outage_sites:
            return failure
        failed_at = time.monotonic()
        await asyncio.sleep(_SETTLE_S)  # requests under way may settle the question
        async with self._probing:  # one probe serves all who failed before it ended
            if self._reachable and failed_at > max(self._reached_at, self._probe_failed_at):
                await self._probe()
        evidence = self._evidence(site_of_host(host_in(url))) if failed_at > self._reached_at else None
        if evidence is None:
            return failure
        self.is_declared = True
        detail = f"our network seems to be down: {evidence} ({failure.detail})"
        return Failure(Outcome.OWN_OUTAGE, detail, transient=True, blame=Blame.US)

    def _note_network_works(self) -> None:
        self._reached_at = time.monotonic()
        self._unreached.clear()
        self.is_declared = False

    async def _probe(self) -> None:
        probes = [asyncio.ensure_future(self._can_connect(url)) for url in self._reachable.values()]
        try:
            for probe in asyncio.as_completed(probes):
                if await probe:
                    self._note_network_works()
                    return
            self._probe_failed_at = time.monotonic()
        finally:
            for probe in probes:
                probe.cancel()

    def _evidence(self, site: str) -> str | None:
        if len(self._reachable.keys() - {site}) >= _LEAST_REACHABLE_SITES:
            return "sites that answered earlier are out of reach too"
        blames = [blame for blame, at in self._unreached.values() if time.monotonic() - at < _REMEMBER_S]
        if blames.count(Blame.RESOLVER) >= _SITES_WITHOUT_DNS:
            return "DNS answers for no site"
        if len(blames) >= self._outage_sites:
            return f"{len(blames)} or more sites are out of reach, and none answers"
        return None
