"""What a publisher tells search engines about an article: whether it is paid for, which part, and how long it is."""

import re
from typing import NamedTuple

ACCESS_FIELDS = ("isAccessibleForFree", "content_tier")
# Classes of the boxes that membership software puts in place of the rest, and never on an open article.
MEMBERSHIP_BOXES = (
    "gh-post-upgrade-cta",
    "pmpro_content_message",
    "mepr-unauthorized-message",
    "wc-memberships-content-restricted-message",
    "leaky_paywall_message_wrap",
    "rcp_paid_only",
    "swpm-more-tag-not-logged-in",
    "wp-block-premium-content-logged-out-view",
    "jetpack-subscriber-paywall",
)

# Patterns and not a JSON parser: the same fields come as JSON-LD, microdata and escaped attributes, often broken.
_FREE = re.compile(r"isAccessibleForFree[\\\"']*(?:&quot;)?\s*(?::|content=)[\s\\\"']*(?:https?://schema.org/)?(\w+)")
_LOCKED_TIER = re.compile(r"content_tier[\"']\s+content=[\"']locked")
_PAID_PART = re.compile(r'"cssSelector"\s*:\s*"([.#][A-Za-z_][A-Za-z0-9_-]{0,80})"')
_WORD_COUNT = re.compile(r'"word[cC]ount"\s*:\s*"?(\d{2,6})')
_ARTICLE_BODY = re.compile(r'"articleBody"\s*:\s*"((?:[^"\\]++|\\.)*+)"')
_TAG = re.compile(r"(?:<|\\u003[cC])[a-z/\\]")


class DeclaredLength(NamedTuple):
    paid_part: str | None  # a CSS selector
    words: int  # 0 when not declared
    body_words: int  # in the copy of the article that the page has for search engines


def declared_free(html: str) -> bool | None:
    """None when the page does not say."""
    answers = {answer.lower() for answer in _FREE.findall(html)}
    if "false" in answers or _LOCKED_TIER.search(html):
        return False
    return True if "true" in answers else None


def declared_extent(html: str) -> DeclaredLength:
    part, words, body = _PAID_PART.search(html), _WORD_COUNT.search(html), _ARTICLE_BODY.search(html)
    body_words = len(body[1].split()) if body and not _TAG.search(body[1]) else 0
    return DeclaredLength(part[1] if part else None, int(words[1]) if words else 0, body_words)
