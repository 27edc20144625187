"""Replies whose status line or headers say that the body is not the document."""

import re
from http.client import responses

from citewatch.schemas.pages import Page, Unreadable
from citewatch.schemas.replies import Reply
from citewatch.schemas.verdicts import Outcome, http_outcome

# Headers that come with a challenge only, and their values; `server: cloudflare` and the like come with any page.
_CHALLENGE_HEADERS = {
    "cf-mitigated": ("challenge",),
    "x-amzn-waf-action": ("challenge", "captcha"),
    "x-vercel-mitigated": ("challenge", "deny"),
    "sg-captcha": ("challenge",),
}
_ACCEPTED, _PARTIAL, _REQUEST_DENIED = 202, 206, 999
_WITHOUT_CONTENT = (204, 205)
_RANGE_FROM_START = re.compile(r"bytes 0-(\d{1,18})/(\d{1,18})$")


def refusal(reply: Reply, page: Page) -> Unreadable | None:
    """The reason that outranks whatever the body holds, if there is one."""
    status, challenge = reply.status or 200, _challenge_header(reply)
    if challenge and status < 400:
        return Unreadable(Outcome.BOT_WALL, "challenge_header", f"HTTP {status} with the header {challenge}")
    # A few servers send whole articles with 202, so there the body decides.
    unfinished = status == _ACCEPTED and page.unreadable and page.unreadable.outcome == Outcome.TOO_LITTLE_TEXT
    if unfinished or status in _WITHOUT_CONTENT or not 200 <= status < 300:
        outcome = http_outcome(status) if 100 <= status <= 999 else Outcome.NETWORK
        return Unreadable(outcome, "http_status", _describe(status, challenge, page))
    if status == _PARTIAL and not _is_whole(reply):
        return Unreadable(Outcome.CUT_OFF, "partial_content", "HTTP 206: only a part of the document came")
    return None


def _challenge_header(reply: Reply) -> str | None:
    found = (f"{name}: {value}" for name, value in reply.headers if value.lower() in _CHALLENGE_HEADERS.get(name, ()))
    return next(found, None)


def _is_whole(reply: Reply) -> bool:
    span = _RANGE_FROM_START.match(reply.header("content-range") or "")
    return span is not None and int(span[1]) + 1 == int(span[2])


def _describe(status: int, challenge: str | None, page: Page) -> str:
    seen = f"HTTP {status} {responses.get(status, '')}".rstrip()
    if challenge:
        return f"{seen}, a bot challenge ({challenge})"
    if status == _REQUEST_DENIED:
        return f"{seen}, which sites send to turn bots away"
    return f"{seen}, titled “{page.title[:100]}”" if page.title else seen
