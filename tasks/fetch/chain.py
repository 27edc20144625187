"""One URL's chain of redirects: its cookies, secret headers, retries and time spent."""

from collections.abc import Callable
from dataclasses import dataclass, field

import aiohttp
from yarl import URL

from citewatch.schemas.replies import Headers, Request
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch import robots
from citewatch.tasks.fetch.failures import FetchError
from citewatch.tasks.fetch.urls import host_in
from citewatch.tasks.sites import entry_for, site_of

_SHORTEST_SECRET = 8
_LONGEST_ARCHIVED = 8192
_NEVER_ARCHIVED = frozenset({"set-cookie", "set-cookie2", "cookie", "authorization", "proxy-authorization"})


@dataclass(slots=True)
class Chain:
    settings: FetchSettings
    request: Request
    on_leaving_site: Callable[[], None] | None = None
    is_page: bool = True  # or else robots.txt
    redirects: list[str] = field(default_factory=list)
    retries: int = 0
    elapsed_s: float = 0.0
    _cookies: aiohttp.CookieJar | None = None
    _secrets_sent_to: URL | None = None  # the last hop that got a site's headers

    @property
    def time_left_s(self) -> float:
        return self.settings.total_timeout_s - self.elapsed_s

    @property
    def has_time_to_retry(self) -> bool:
        return self.time_left_s >= min(self.settings.timeout_s, self.settings.total_timeout_s) / 2

    @property
    def max_size_bytes(self) -> int:
        return self.settings.max_size_bytes if self.is_page else robots.MAX_SIZE_BYTES

    def for_robots(self, origin: str) -> "Chain":
        """A chain for the origin's robots.txt, with this chain's limits on where a site's headers may go."""
        request = Request(
            f"{origin}/robots.txt", for_page=self.request.for_page, own_host_only=self.request.own_host_only
        )
        return Chain(self.settings, request, is_page=False, _secrets_sent_to=self._secrets_sent_to)

    def redirect(self, url: URL, headers: Headers, onward: URL) -> None:
        """Notes that `url` answered with these headers and sent us onward."""
        if len(self.redirects) >= (self.settings.max_redirects if self.is_page else robots.MAX_REDIRECTS):
            raise FetchError(Outcome.TOO_MANY_REDIRECTS, f"still redirected after {len(self.redirects)} hops")
        self.redirects.append(str(onward))
        self._keep_cookies(url, headers)
        if self.on_leaving_site and site_of(self.redirects[-1]) != site_of(self.request.url):
            self.on_leaving_site()

    def headers_for(self, url: URL) -> dict[str, str]:
        validators = {"if-none-match": self.request.etag, "if-modified-since": self.request.last_modified}
        headers = {name: value for name, value in validators.items() if value and value.isprintable()}
        own = entry_for(host_in(url), self.settings.site_headers)
        if own and self._may_have_secrets(url) and not _is_less_trusted(url, self._secrets_sent_to):
            self._secrets_sent_to = url
            headers |= {name.lower(): value.get_secret_value() for name, value in own.items()}
        if self._cookies is not None:
            pairs = [f"{name}={cookie.coded_value}" for name, cookie in self._cookies.filter_cookies(url).items()]
            if pairs:
                headers["cookie"] = "; ".join([headers["cookie"], *pairs] if "cookie" in headers else pairs)
        return {name.title(): value for name, value in headers.items()}

    def _may_have_secrets(self, url: URL) -> bool:
        return self.request.for_page is None or site_of(self.request.for_page) == site_of(str(url))

    def _keep_cookies(self, url: URL, headers: Headers) -> None:
        if lines := [value for name, value in headers if name == "set-cookie" and value.isprintable()]:
            if self._cookies is None:
                self._cookies = aiohttp.CookieJar(unsafe=True, quote_cookie=False)  # unsafe: for IP literals too
            self._cookies.update_cookies_from_headers(lines, url)

    def archivable(self, headers: Headers) -> Headers:
        """The headers to store: no cookies, no outsize values, and none that echo our own secrets."""
        own = (self._secrets_sent_to and entry_for(host_in(self._secrets_sent_to), self.settings.site_headers)) or {}
        names = _NEVER_ARCHIVED.union(name.lower() for name in own)
        secrets = [value.get_secret_value() for value in own.values() if len(value) >= _SHORTEST_SECRET]
        return tuple(
            (name, value)
            for name, value in headers
            if name not in names and len(value) <= _LONGEST_ARCHIVED and not any(secret in value for secret in secrets)
        )


def _is_less_trusted(url: URL, earlier: URL | None) -> bool:
    """A redirect may not take a site's headers from https to http, or to another port."""
    if earlier is None:
        return False
    return (earlier.scheme, url.scheme) == ("https", "http") or url.explicit_port != earlier.explicit_port
