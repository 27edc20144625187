"""What the markup shows: the code of known walls, and what a publisher declares about a paid article."""

import re
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, MatchKind

# Code that challenge pages have. The scripts that these vendors add to ordinary pages are not here.
_CHALLENGE_CODE = {
    "Cloudflare": ("_cf_chl_opt", "cf-browser-verification", 'id="cf-error-details"', "jschl_answer"),
    "DataDome": ("captcha-delivery.com/",),
    "HUMAN": ('id="px-captcha"',),
    "Imperva": ("_Incapsula_Resource?CWUDNSAI", "_Incapsula_Resource?SWUDNSAI", "distil_r_captcha"),
    "Akamai": ("sec-if-cpt-container", "bm-verify=", "errors&#46;edgesuite&#46;net"),
    "AWS WAF": ("window.gokuProps",),
    "Azure": ("azure_waf_js_challenge", "/.azwaf/"),
    "Anubis": ('id="anubis_challenge"',),
    "Sucuri": ("sucuri_cloudproxy_js",),
    "DDoS-Guard": ("/.well-known/ddos-guard/js-challenge",),
    "SiteGround": ("/.well-known/sgcaptcha/",),
    "Radware": ("captcha.perfdrive.com",),
    "Queue-it": ("queueViewModel",),
}
CHALLENGE_VENDORS = {code: vendor for vendor, codes in _CHALLENGE_CODE.items() for code in codes}
ERROR_CLASSES = ("error404", "error-404", "page-404", "page-not-found")
PARKING_SERVICES = (
    "sedoparking.com",
    "parkingcrew.net",
    "bodis.com",
    "parklogic.com",
    "/parking-lander/",
    "/adsense/domains/caf.js",
    "window.park ",
    "data-adblockkey",
)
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
# A page with none of these strings is spared a search of its tree.
PASSWORD_HINTS = tuple(f"={mark}{word}" for mark in ("", '"', "'") for word in ("password", "Password", "PASSWORD"))
PAYWALL_HINTS = ("aywall", "regwall", "paid-content")
EMBEDDING_HINTS = tuple(f"<{spell(tag)}" for tag in ("frame", "embed", "object") for spell in (str, str.upper))
FULL_TEXT_FIELD = "citation_pdf_url"
_CODES = (
    *(*CHALLENGE_VENDORS, *ERROR_CLASSES, *PARKING_SERVICES, *ACCESS_FIELDS, *MEMBERSHIP_BOXES),
    *(*PASSWORD_HINTS, *PAYWALL_HINTS, *EMBEDDING_HINTS, FULL_TEXT_FIELD),
)
_CODE_FINDER = BytesAhoCorasick([code.encode() for code in _CODES], matchkind=MatchKind.LeftmostFirst)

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


def find_codes(markup: bytes) -> set[str]:
    """Which of all the strings listed above occur in the markup."""
    return {_CODES[index] for index, _, _ in _CODE_FINDER.find_matches_as_indexes(markup)}


def declared_free(html: str) -> bool | None:
    """Whether the article is declared as free to read; None when the page does not say."""
    answers = {answer.lower() for answer in _FREE.findall(html)}
    if "false" in answers or _LOCKED_TIER.search(html):
        return False
    return True if "true" in answers else None


def declared_extent(html: str) -> DeclaredLength:
    part, words, body = _PAID_PART.search(html), _WORD_COUNT.search(html), _ARTICLE_BODY.search(html)
    body_words = len(body[1].split()) if body and not _TAG.search(body[1]) else 0
    return DeclaredLength(part[1] if part else None, int(words[1]) if words else 0, body_words)
