"""A web archive that speaks Memento (RFC 7089). Its CDX index is used where it has one, and else its TimeGate."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime, parsedate_to_datetime
from http import HTTPStatus

from yarl import URL

from citewatch.schemas.replies import Headers
from citewatch.schemas.secret_urls import holds_secret
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch.archives import cdx
from citewatch.tasks.fetch.archives.archive_client import (
    EXCLUDED,
    WAYBACK,
    ArchiveClient,
    check_not_excluded,
    failure_of,
)
from citewatch.tasks.fetch.archives.captures import (
    ArchiveError,
    Capture,
    Listing,
    UnprovenArchiveError,
    WithheldError,
    without_tracking,
)
from citewatch.tasks.fetch.failures import Failure, FetchError
from citewatch.tasks.fetch.transport import HopReply
from citewatch.tasks.fetch.urls import host_in, target_of
from citewatch.tasks.sites import is_among

_MOST_OWN_REDIRECTS = 10
_NEVER_EXCLUDED = URL("http://example.com/")  # only ever named to the archive
_LINKED_TIME = re.compile(r'\bdatetime="([^"]+)"')
_MEMENTO_PATH = re.compile(r"/(\d{14})(?:[a-z]{2}_)?/(https?:)/+", re.IGNORECASE)
_ORIGINAL = "x-archive-orig-"
_FAULTS_OF_THE_CAPTURE = (Outcome.TOO_LARGE, Outcome.BAD_ENCODING)  # asking again would not help


class MementoArchive:
    def __init__(self, client: ArchiveClient, private_hosts: Collection[str] = ()) -> None:
        """No URL of the `private_hosts` is ever named to the archive."""
        self._private_hosts = private_hosts
        self.origin = str(client.base)
        self._client = client
        self._indexes = cdx.possible_indexes(client.base)  # less those that turn out not to be there
        self._index_answers = client.base == WAYBACK
        self._is_proven = False  # to be an archive
        self._has_no_front_page = False
        self._takes_timestamps: bool | None = None  # known once a capture has come

    async def listings(self, url: URL, times: Sequence[datetime], max_gap: timedelta) -> list[Listing]:
        spellings = dict.fromkeys([without_tracking(url), url])
        if is_among(host_in(url), self._private_hosts):
            raise WithheldError("the host is private, so the archive was not asked")
        if holds_secret(str(url)):
            raise WithheldError("the URL is signed or holds a token, so the archive was not asked")
        return list(dict.fromkeys([each for url in spellings for each in await self._listings(url, times, max_gap)]))

    async def _listings(self, url: URL, times: Sequence[datetime], max_gap: timedelta) -> list[Listing]:
        failure = None
        for index in self._indexes:
            try:
                listings = await cdx.search(self._client, index, url, times[0] - max_gap, times[-1] + max_gap)
            except cdx.IndexRefusedError:
                with suppress(cdx.NoIndexError):  # It raises another error if it is we who are refused.
                    await cdx.search(self._client, index, _NEVER_EXCLUDED, times[0], times[0])
                raise WithheldError(EXCLUDED) from None
            except ArchiveError as error:
                if isinstance(error, cdx.NoIndexError) and not (self._index_answers and index in self._indexes):
                    self._indexes = [other for other in self._indexes if other is not index]
                else:
                    failure = error
                continue
            self._indexes, self._index_answers = [index], True
            if listings is None:
                await self._prove_archive(by_front_page=True)
            self._is_proven = True
            return listings or []
        if failure:
            raise failure
        return [Listing(url, at, is_guess=True) for at in times]  # a TimeGate finds the nearest capture itself

    async def replay(self, listing: Listing) -> Capture | None:
        if self._index_answers:
            answer = await self._follow(self._indexes[0].replay_base, listing, by_timestamp=True)
            if answer.status == 404 and not answer.header("memento-datetime"):
                raise ArchiveError(f"the archive lists a capture of {listing.url}, and cannot replay it")
            return self._capture(answer)
        for by_timestamp in (True, False) if self._takes_timestamps is None else (self._takes_timestamps,):
            answer = await self._follow(self.origin, listing, by_timestamp=by_timestamp)
            if answer.status != 404 or answer.header("memento-datetime"):
                capture = self._capture(answer)
                self._takes_timestamps, self._is_proven = by_timestamp, True
                return capture
        await self._prove_archive(by_front_page=self._client.base.raw_path != "/")  # every site has one at its root
        return None

    async def _follow(self, base: str, listing: Listing, *, by_timestamp: bool) -> HopReply:
        """Asks for a capture, following the archive's own redirects. `id_` asks for the bytes as they were captured."""
        when = f"{cdx.timestamp(listing.at)}id_/" if by_timestamp else ""
        url = URL(f"{base}/{when}{listing.url}", encoded=True)
        headers = {"Accept-Datetime": format_datetime(listing.at.astimezone(UTC), usegmt=True)}
        for _ in range(_MOST_OWN_REDIRECTS):
            answer = await self._client.get(url, headers)
            check_not_excluded(answer)
            if answer.status == HTTPStatus.FORBIDDEN and not answer.header("memento-datetime"):
                await self._check_not_refused(base, answer)
                raise WithheldError(EXCLUDED)
            if answer.location is None or answer.header("memento-datetime"):
                return answer
            try:
                url = target_of(answer.location, url)
            except FetchError as error:
                raise ArchiveError(str(error)) from None
            if self._client.is_own(url):
                url = URL(_MEMENTO_PATH.sub(r"/\1id_/\2//", str(url), count=1), encoded=True)
        raise ArchiveError("the archive's own redirects do not end")

    async def _check_not_refused(self, base: str, refusal: HopReply) -> None:
        """Raises unless the archive, which has just answered 403, serves us for another site."""
        answer = await self._client.get(URL(f"{base}/{cdx.timestamp(datetime.now(UTC))}id_/{_NEVER_EXCLUDED}"))
        if not answer.header("memento-datetime") and answer.location is None and answer.status != HTTPStatus.NOT_FOUND:
            raise failure_of(refusal)

    async def _prove_archive(self, *, by_front_page: bool) -> None:
        """Doubts "no capture" until the server has shown itself an archive. pywb says it of a misspelt collection."""
        if by_front_page and not (self._is_proven or self._has_no_front_page):
            answer = await self._client.get(URL(f"{self.origin}/", encoded=True))
            self._has_no_front_page = answer.status is None or answer.status >= 400
            self._is_proven |= not self._has_no_front_page
        if not self._is_proven:
            raise UnprovenArchiveError(f"no archive answers at {self.origin}. Is that the collection's base URL?")

    def _capture(self, answer: HopReply) -> Capture:
        """The capture in a reply. A reply without a Memento-Datetime is the archive's own, not the site's."""
        if not answer.header("memento-datetime") and answer.status == 200 and not answer.failure:
            raise ArchiveError("the archive answered with a page of its own, which has no Memento-Datetime")
        if not answer.header("memento-datetime") or (
            answer.failure and answer.failure.outcome not in _FAULTS_OF_THE_CAPTURE
        ):
            raise failure_of(answer)
        try:
            captured_at = parsedate_to_datetime(answer.header("memento-datetime"))
        except (ValueError, OverflowError):
            raise ArchiveError("the archive sent a Memento-Datetime that is no time") from None
        original = replace(answer, headers=_original_headers(answer.headers), location=self._original(answer.location))
        if "content truncated" in answer.header("warning"):
            original.failure = Failure(Outcome.CUT_OFF, "the archive kept only a part of the page")
        return Capture(
            captured_at.replace(tzinfo=captured_at.tzinfo or UTC), self.origin, original, _neighbours(answer)
        )

    def _original(self, location: str | None) -> str | None:
        """Where an archived redirect led. Some archives rewrite it to point into the archive."""
        if location is None or not (found := _MEMENTO_PATH.search(location)):
            return location
        before = location[: found.start()]
        is_rewritten = "//" not in before or f"//{self._client.base.raw_authority}/" in f"{before}/"
        return f"{found[2]}//{location[found.end() :]}" if is_rewritten else location


def _neighbours(answer: HopReply) -> tuple[datetime, ...]:
    """The times of the captures that a memento's Link header names."""
    times = []
    for spelt in _LINKED_TIME.findall(answer.header("link")):
        with suppress(ValueError, OverflowError):
            times.append(parsedate_to_datetime(spelt).replace(tzinfo=UTC))
    return tuple(times)


def _original_headers(headers: Headers) -> Headers:
    """The site's own headers. Archives put a prefix on those that would clash with theirs."""
    original = tuple((name.removeprefix(_ORIGINAL), value) for name, value in headers if name.startswith(_ORIGINAL))
    names = {name for name, _ in original} - {"content-type"}
    return tuple(pair for pair in headers if not pair[0].startswith(_ORIGINAL) and pair[0] not in names) + original
