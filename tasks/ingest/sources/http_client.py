"""Requests to one HTTP endpoint. Its credentials go to no other origin.

This uses urllib, because httpx sends a custom token header along with a redirect to another host, and logs each URL,
which may hold a secret.
"""

import base64
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.message import Message
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.client import HTTPException, HTTPMessage
from typing import IO
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

import orjson

from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.settings.logs import SourceSettings
from citewatch.tasks.ingest.cleaning import clean_url
from citewatch.tasks.ingest.sources.credentials import secret

_URL_SIGNS = "%/:?#[]@!$&'()*+,;=~"
_MAX_WAIT_S = 300
_MAX_PAGE_BYTES = 4_000_000_000
_ERROR_BYTES_READ = 4096


def origin_of(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc.lower()


class _Redirects(HTTPRedirectHandler):
    def redirect_request(
        self, req: Request, fp: IO[bytes], code: int, msg: str, headers: HTTPMessage, newurl: str
    ) -> Request | None:
        """Drops the headers on a redirect to another origin, such as a bucket, which must not see the token."""
        if req.get_method() != "GET":  # urllib would go on with a GET, and the write would seem done
            return None
        request = super().redirect_request(req, fp, code, msg, headers, newurl)
        if request and origin_of(newurl) != origin_of(req.full_url):
            request.headers.clear()
        return request


class EndpointClient:
    def __init__(self, source: SourceSettings) -> None:
        url = source.url or secret(source.url_env) or ""
        if not url.startswith(("http://", "https://")):
            raise BadInputError("its URL must start with https:// or http://, unless it has a query")
        self.url = clean_url(url)
        self.requests = 0  # made so far, with retries
        self._source = source
        self._headers = {"Accept": "application/json, */*", "Accept-Encoding": "gzip", "User-Agent": "citewatch"}
        parts = urlsplit(url)
        if parts.username:
            login = f"{unquote(parts.username)}:{secret(source.password_env) or unquote(parts.password or '')}"
            self._headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
        if token := secret(source.token_env):
            if not (token.isascii() and token.isprintable()):
                raise BadInputError(f"the token in {source.token_env} has characters that a header cannot hold")
            needs_scheme = source.token_header.lower() == "authorization" and " " not in token
            self._headers[source.token_header] = f"Bearer {token}" if needs_scheme else token

    @contextmanager
    def get(self, url: str, rows: str | None = None) -> Iterator[tuple[Message, IO[bytes] | None]]:
        """The headers and the whole body, which is None if `rows`, a Range header, lies past the end."""
        past_end = HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE if rows else None
        with self._ask(url, "GET", {"Range": rows} if rows else {}, None, absent=past_end) as reply:
            yield reply

    def post(self, url: str, value: object) -> bytes:
        own_headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}  # nothing unpacks this reply
        with self._ask(url, "POST", own_headers, orjson.dumps(value)) as (headers, body):
            if headers.get_content_type() == "text/html":
                raise CitewatchError("it answered with a web page. It may be a login page.")
            assert body
            body.seek(0)
            return body.read()

    def delete(self, url: str) -> None:
        """What is not there counts as deleted."""
        with self._ask(url, "DELETE", {}, None, absent=HTTPStatus.NOT_FOUND):
            pass

    @contextmanager
    def _ask(
        self, url: str, method: str, own_headers: dict[str, str], data: bytes | None, absent: int | None = None
    ) -> Iterator[tuple[Message, IO[bytes] | None]]:
        """The status `absent` gives no body. Errors name neither the URL nor the body, as both may hold secrets."""
        if origin_of(url) != origin_of(self.url):
            raise CitewatchError(
                "its next page is on another host, which must not get the token: set page_param or offset_param"
            )
        attempts = self._source.retries + 1
        for attempt in range(1, attempts + 1):
            wait_s = self._source.retry_wait_s * 2 ** (attempt - 1)
            request = Request(quote(url, safe=_URL_SIGNS), data, self._headers | own_headers, method=method)
            self.requests += 1
            with tempfile.TemporaryFile() as body:
                try:
                    headers = self._download(request, body)
                except HTTPError as error:
                    with error:
                        if _is_out_of_quota(error):
                            raise CitewatchError("HTTP status 429: the account's quota is used up") from None
                    if error.code == absent:
                        yield error.headers, None
                        return
                    cause = f"HTTP status {error.code}"
                    if error.code not in (408, 429) and error.code < 500:
                        advice = ": check the token" if error.code in (401, 403) else ""
                        raise CitewatchError(cause + advice) from None
                    wait_s = _retry_after_s(error.headers, wait_s)
                except (OSError, HTTPException) as error:
                    reason = error.reason if isinstance(error, URLError) else error
                    cause = getattr(reason, "strerror", None) or type(reason).__name__
                else:
                    yield headers, body
                    return
            if attempt < attempts:
                time.sleep(min(wait_s, _MAX_WAIT_S))
        raise CitewatchError(f"{cause} (tried {attempts} times)" if attempts > 1 else cause)

    def _download(self, request: Request, body: IO[bytes]) -> Message:
        with build_opener(_Redirects).open(request, timeout=self._source.timeout_s) as reply:
            while chunk := reply.read(1 << 16):
                body.write(chunk)
                if body.tell() > _MAX_PAGE_BYTES:
                    raise CitewatchError(f"one page is larger than {_MAX_PAGE_BYTES:,} bytes")
            if reply.length:
                raise ConnectionError(0, "the reply was cut off")
            body.flush()
            headers: Message = reply.headers
            return headers


def _is_out_of_quota(error: HTTPError) -> bool:
    """OpenAI's API gives this the status of a rate limit, but no wait ends it."""
    try:
        return error.code == HTTPStatus.TOO_MANY_REQUESTS and b"insufficient_quota" in error.read(_ERROR_BYTES_READ)
    except (OSError, HTTPException):
        return False


def _retry_after_s(headers: Message, default_s: float) -> float:
    value = headers.get("Retry-After", "").strip()
    try:
        seconds = (
            int(value) if value.isdecimal() else (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
        )
    except (ValueError, TypeError):
        return default_s
    return max(seconds, 0)
