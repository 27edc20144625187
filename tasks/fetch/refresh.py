"""Decides whether a page's meta refresh or Refresh header is a redirect, or only a reload."""

import re
from itertools import product

from ahocorasick_rs import BytesAhoCorasick, MatchKind
from yarl import URL

from citewatch.tasks.fetch.failures import FetchError
from citewatch.tasks.fetch.transport import HopReply
from citewatch.tasks.fetch.urls import target_of

_LONGEST_WAIT_S = 1
_ARTICLE_BYTES = 900  # in UTF-8, so that dense scripts count for more
# A forwarding page is small. The bounds keep parsing, which runs on the event loop, short.
_LARGEST_PAGE_BYTES = 128 * 1024
_MOST_TAGS = 3000

_HINT = re.compile(rb"""-equiv\s*=\s*["']?\s*refresh""", re.IGNORECASE)
# Every page is searched on the event loop, and this is twice as fast as lowering its case.
_HINT_STARTS = BytesAhoCorasick(
    [b"-" + bytes(letters) for letters in product(b"eE", b"qQ", b"uU")], matchkind=MatchKind.LeftmostFirst
)
_CONTENT = re.compile(r"\s*([0-9]+(?:\.[0-9]*)?)(?:\s*[;,]\s*|\s+)(?:url\s*=\s*)?(.+)", re.IGNORECASE | re.DOTALL)
# Removed as text: the parser, which runs no scripts, would let tags escape from a <noscript> in the head.
_NEVER_ACTIVE = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(noscript|script|style|template)\b.*?(?:</\1\s*>|\Z)", re.IGNORECASE | re.DOTALL
)
# The parser copies each of these that is left open into every later paragraph, so a small page could take gigabytes.
_FORMATTING_TAG = re.compile(
    r"<(/?)(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])", re.IGNORECASE
)


def refresh_target(answer: HopReply, url: URL) -> URL | None:
    """Where a meta refresh or a Refresh header leads, if it counts as a redirect."""
    if answer.status != 200 or len(answer.body) > _LARGEST_PAGE_BYTES:
        return None
    header = answer.header("refresh")
    if not header and not _has_hint(answer.body):
        return None
    content_type = answer.header("content-type").lower()
    if (content_type and "html" not in content_type) or answer.body.count(b"<") > _MOST_TAGS:
        return None
    active = _NEVER_ACTIVE.sub(b"", answer.body)
    if not header and not _has_hint(active):
        return None

    from selectolax.lexbor import LexborHTMLParser
    from w3lib.encoding import html_to_unicode

    tree = LexborHTMLParser(_FORMATTING_TAG.sub(r"<\1span", html_to_unicode(content_type, active)[1]))
    contents = [
        meta.attributes.get("content") or ""
        for meta in tree.css("meta[http-equiv]")
        if (meta.attributes.get("http-equiv") or "").strip().lower() == "refresh"
    ]
    tree.strip_tags(["nav", "header", "footer"])
    if tree.body is not None and len(" ".join(tree.body.text().split()).encode()) >= _ARTICLE_BYTES:
        return None
    return _target_in(header or next(iter(contents), ""), url)


def _target_in(content: str, url: URL) -> URL | None:
    found = _CONTENT.match(content)
    if not found or float(found[1]) > _LONGEST_WAIT_S:
        return None
    address = found[2].strip()
    if address.startswith(("'", '"')):
        address = address[1:].partition(address[0])[0]
    if address.lower() == "url=":
        return None
    try:
        target = target_of(address, url)
    except FetchError:  # such as an app's own scheme: the page stands as it is
        return None
    return target if target != url else None


def _has_hint(markup: bytes) -> bool:
    return any(_HINT.match(markup, at) for _, at, _ in _HINT_STARTS.find_matches_as_indexes(markup))
