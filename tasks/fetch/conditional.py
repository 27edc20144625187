"""Conditional requests, and what is archived when the answer is 304."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from citewatch.schemas.replies import Reply, Request
from citewatch.warehouse.views import Row

# Last-Modified counts whole seconds, so it would hide a second edit within the same one.
_SETTLED_AFTER = timedelta(seconds=2)
_OF_THE_BODY = frozenset({"content-type", "content-length", "content-encoding", "content-range", "transfer-encoding"})


@dataclass(frozen=True, slots=True)
class StoredVersion:
    """The version of a page that the store has, and that a 304 would confirm. Its body is not loaded."""

    reply: Reply
    body_sha256: str
    size_bytes: int

    @classmethod
    def from_row(cls, row: Row) -> "StoredVersion":
        headers = tuple((header["name"], header["value"]) for header in row["headers"])
        reply = Reply(row["url"], row["fetched_at"], headers=headers, redirects=tuple(row["redirects"]))
        return cls(reply, row["body_sha256"], row["size_bytes"])

    @property
    def request(self) -> Request:
        reply = self.reply
        modified_at, sent_at = _time_in(reply, "last-modified"), _time_in(reply, "date") or reply.fetched_at
        is_settled = modified_at is not None and sent_at - modified_at >= _SETTLED_AFTER
        return Request(reply.url, reply.header("etag"), reply.header("last-modified") if is_settled else None)

    def is_confirmed_by(self, reply: Reply) -> bool:
        """Whether the reply is a 304 for this very version: from the same final URL, and with no other ETag."""
        tags = {tag.removeprefix("W/") for tag in (reply.header("etag"), self.reply.header("etag")) if tag}
        was_asked = self.request != Request(reply.url)
        return was_asked and is_not_modified(reply) and reply.final_url == self.reply.final_url and len(tags) <= 1

    def updated_by(self, reply: Reply) -> Reply:
        """The 304, with the stored headers that it does not replace, as a cache would keep it."""
        fresh = tuple(header for header in reply.headers if header[0] not in _OF_THE_BODY)
        kept = tuple(header for header in self.reply.headers if header[0] not in dict(fresh))
        return replace(reply, headers=kept + fresh)


def is_not_modified(reply: Reply) -> bool:
    return reply.status == HTTPStatus.NOT_MODIFIED and not reply.failure


def _time_in(reply: Reply, header: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if (time := parsedate_to_datetime(reply.header(header) or "")).tzinfo:
            return time
    return None
