"""How much of a run each site has had. A run fetches in several steps, and they all draw on one allowance."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass
class SiteTime:
    """A site's time is what its pace and its replies take. Waiting for our own connections is no part of it."""

    limit_s: float
    crawl_limit_s: float  # in place of that, for the pages of a host that has a `Crawl-delay`
    spent_s: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))  # by site
    used_up: set[str] = field(default_factory=set)  # the sites that had a page turned away
    last_page_at: dict[str, float] = field(default_factory=dict)  # by origin, where there is a `Crawl-delay`
    rendered_pages: int = 0  # of all sites, since the steps share the browser's budget too

    def take(self, site: str, seconds: float, *, has_crawl_delay: bool) -> bool:
        """Books the time for one request, if the site has that much left."""
        if self.spent_s[site] + seconds > (self.crawl_limit_s if has_crawl_delay else self.limit_s):
            self.used_up.add(site)
            return False
        self.spent_s[site] += seconds
        return True


_OF_THIS_RUN: ContextVar[SiteTime] = ContextVar("site_time")


@contextmanager
def limiting_sites(limit_s: float, crawl_limit_s: float | None = None) -> Iterator[None]:
    """All pages that are collected within the block share these limits."""
    token = _OF_THIS_RUN.set(SiteTime(limit_s, limit_s if crawl_limit_s is None else crawl_limit_s))
    try:
        yield
    finally:
        _OF_THIS_RUN.reset(token)


def site_time(limit_s: float) -> SiteTime:
    """That of the enclosing `limiting_sites`; or else, as on a Dask worker, a new one with this limit."""
    return _OF_THIS_RUN.get(None) or SiteTime(limit_s, limit_s)
