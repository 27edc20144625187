"""An archive's index, in the CDX dialects of the Wayback Machine and of pywb."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus

from yarl import URL

from citewatch.tasks.fetch.archives.archive_client import WAYBACK, ArchiveClient, check_not_excluded, failure_of
from citewatch.tasks.fetch.archives.captures import NOT_MODIFIED, ArchiveError, Listing, page_key, url_or_none
from citewatch.tasks.fetch.transport import HopReply

_NO_SUCH_API = (400, 404, 405, 410, 501)
_MOST_PAGES = 200


class NoIndexError(ArchiveError):
    """What answers at this address is no CDX server."""


class IndexRefusedError(ArchiveError):
    """The index answered 403, and did not say whether it refuses us or the URL."""


@dataclass(frozen=True)
class Index:
    url: URL
    replay_base: str
    query: dict[str, str]
    absent_statuses: tuple[int, ...] = _NO_SUCH_API


def possible_indexes(base: URL) -> list[Index]:
    """Where an archive with this base URL may have its index, the likeliest first."""
    root = str(base).removesuffix("/web")
    # No filter on the status: it would hide revisits and redirects.
    paged = {"fl": "timestamp,original,statuscode,mimetype", "limit": "5000", "showResumeKey": "true"}
    wayback = Index(URL(f"{root}/cdx/search/cdx", encoded=True), f"{root}/web", paged)
    pywb = Index(URL(f"{base}/cdx", encoded=True), str(base), {}, (*_NO_SUCH_API, 401, 403))  # many keep it private
    if base == WAYBACK:
        return [wayback]
    return [pywb, wayback] if base.raw_path == "/" or root != str(base) else [pywb]


def timestamp(moment: datetime) -> str:
    return f"{moment.year:04}{moment:%m%d%H%M%S}"


async def search(
    client: ArchiveClient, index: Index, url: URL, since: datetime, until: datetime
) -> list[Listing] | None:
    """Asks the index for the URL's captures. None for a blank answer, which is how pywb says that it has nothing."""
    # A star at the end would ask for every URL that begins so.
    query = {"url": str(url).replace("*", "%2A"), "output": "json", "from": timestamp(since), "to": timestamp(until)}
    listings: list[Listing] = []
    for _ in range(_MOST_PAGES):
        answer = await client.get(index.url.with_query(query | index.query), is_search=True)
        rows, resume_key = _rows_in(answer, index)
        if not listings and not answer.body.strip():
            return None
        listings += [listing for row in rows if (listing := _listing(row)) and page_key(listing.url) == page_key(url)]
        if resume_key is None:
            return listings
        query["resumeKey"] = resume_key
    raise ArchiveError("the index's list of captures does not end")


def _rows_in(answer: HopReply, index: Index) -> tuple[list[dict[str, str]], str | None]:
    """Parses one page of an index into its rows and the key of the next page."""
    check_not_excluded(answer)
    if answer.status == HTTPStatus.FORBIDDEN and answer.status not in index.absent_statuses:
        raise IndexRefusedError(str(failure_of(answer)))
    if answer.location is not None or answer.status in index.absent_statuses or answer.header("memento-datetime"):
        raise NoIndexError(f"the index answered HTTP {answer.status}")
    if answer.failure or answer.status != 200:
        raise failure_of(answer)
    body = answer.body.strip()
    if not body.startswith((b"[", b"{")) and (body or "html" in answer.header("content-type")):
        raise NoIndexError("the index answered with something that is not CDX JSON")
    try:
        if not body.startswith(b"["):
            return [dict(json.loads(line)) for line in body.splitlines()], None
        names, *rows = json.loads(body) or [[]]
        resume_key = str(rows.pop()[0]) if rows[-2:-1] == [[]] else None
        return [dict(zip(names, row, strict=True)) for row in rows if row], resume_key
    except (ValueError, TypeError, LookupError):
        raise ArchiveError("the index's JSON is cut off or malformed") from None


def _listing(row: dict[str, str]) -> Listing | None:
    try:
        at = datetime.strptime(str(row["timestamp"])[:14].ljust(14, "0"), "%Y%m%d%H%M%S").replace(tzinfo=UTC)
        url = url_or_none(str(row.get("original") or row["url"]))
    except (KeyError, ValueError):
        raise ArchiveError("the index gave a row without a time or a URL") from None
    is_revisit = "warc/revisit" in (row.get("mimetype"), row.get("mime"))
    status = str(row.get("statuscode") or row.get("status"))
    holds_no_page = status == str(NOT_MODIFIED) and not is_revisit
    return Listing(url, at, status=int(status) if status.isdecimal() else None) if url and not holds_no_page else None
