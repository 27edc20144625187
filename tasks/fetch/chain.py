"""What is carried from hop to hop on the way to one URL's page."""

from dataclasses import dataclass, field

import aiohttp
from yarl import URL

from citewatch.schemas.replies import Headers, Request
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.tasks.fetch.sites import entry_for
from citewatch.tasks.fetch.urls import host_in

_SHORTEST_SECRET = 8
_NEVER_ARCHIVED = frozenset({"set-cookie", "set-cookie2", "cookie", "authorization", "proxy-authorization"})


@dataclass(slots=True)
class Chain:
    settings: FetchSettings
    request: Request
    max_redirects: int
    max_size_bytes: int
    is_page: bool = True  # or else robots.txt
    redirects: list[str] = field(default_factory=list)
    retries: int = 0
    elapsed_s: float = 0.0
    _cookies: aiohttp.CookieJar | None = None
    _entrusted: URL | None = None  # the last hop that got a site's headers

    @property
    def time_left_s(self) -> float:
        return self.settings.total_timeout_s - self.elapsed_s

    def headers_for(self, url: URL) -> dict[str, str]:
        validators = {"if-none-match": self.request.etag, "if-modified-since": self.request.last_modified}
        headers = {name: value for name, value in validators.items() if value and value.isprintable()}
        own = entry_for(host_in(url), self.settings.site_headers)
        if own and not _is_less_trusted(url, self._entrusted):
            self._entrusted = url
            headers |= {name.lower(): value.get_secret_value() for name, value in own.items()}
        if self._cookies is not None:
            pairs = [f"{name}={cookie.coded_value}" for name, cookie in self._cookies.filter_cookies(url).items()]
            if pairs:
                headers["cookie"] = "; ".join([headers["cookie"], *pairs] if "cookie" in headers else pairs)
        return {name.title(): value for name, value in headers.items()}

    def keep_cookies(self, url: URL, headers: Headers) -> None:
        if lines := [value for name, value in headers if name == "set-cookie" and value.isprintable()]:
            if self._cookies is None:
                self._cookies = aiohttp.CookieJar(unsafe=True, quote_cookie=False)  # unsafe: for IP literals too
            self._cookies.update_cookies_from_headers(lines, url)

    def archivable(self, headers: Headers) -> Headers:
        """Without cookies, and without our own secrets where the server echoes them."""
        own = (self._entrusted and entry_for(host_in(self._entrusted), self.settings.site_headers)) or {}
        names = _NEVER_ARCHIVED.union(name.lower() for name in own)
        secrets = [value.get_secret_value() for value in own.values() if len(value) >= _SHORTEST_SECRET]
        return tuple(
            (name, value)
            for name, value in headers
            if name not in names and not any(secret in value for secret in secrets)
        )


def _is_less_trusted(url: URL, earlier: URL | None) -> bool:
    """A redirect may not take a site's headers from https to http, or to another port."""
    if earlier is None:
        return False
    return (earlier.scheme, url.scheme) == ("https", "http") or url.explicit_port != earlier.explicit_port
