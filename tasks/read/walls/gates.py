"""Signs that something stands before the page: a bot challenge, a login, a consent form or a script."""

import re

from citewatch.tasks.read.language import weighted_chars
from citewatch.tasks.read.walls.facts import ARTICLE, LONG_TEASER, NOTE, SCRAP, SHORT_ARTICLE, PageFacts
from citewatch.tasks.read.walls.markup import CHALLENGE_VENDORS
from citewatch.tasks.read.walls.phrases import Sign

_LOGIN_ADDRESS = re.compile(
    r"[/.](?:log[-_]?[io]n|sign[-_]?[io]n|sign[-_]?up|sso|authwall|authorize|servicelogin)\b", re.I
)
_CONSENT_ADDRESS = re.compile(r"//(?:consent|guce|myprivacy)\.|/(?:\w*consent|cookie-?wall|zustimmung)/?$", re.I)
_APP_ROOT = "#root:empty, #app:empty, #__next:empty, #__nuxt:empty, #react-root:empty, app-root, [ng-view], [ui-view]"
_PLACEHOLDER = re.compile(r"\{\{[^{}\n]{1,80}\}\}")


def challenge_code(page: PageFacts) -> str | None:
    codes = page.codes_among(CHALLENGE_VENDORS)
    if (
        codes
        and codes[0] not in page.visible.text
        and page.may_be_under(SHORT_ARTICLE)
        and page.prose_under(SHORT_ARTICLE)
    ):
        return f"a challenge by {CHALLENGE_VENDORS[codes[0]]}"
    return None


def challenge_heading(page: PageFacts) -> str | None:
    heading = page.heading(Sign.CHALLENGE, spare_letters=8) or page.heading(Sign.BLOCKED)
    if heading and page.prose_under(ARTICLE if page.notice(Sign.CHALLENGE) else NOTE):
        return f"headed “{heading}”"
    return None


def challenge_notice(page: PageFacts) -> str | None:
    notice = page.notice(Sign.CHALLENGE) or page.heading(Sign.CHALLENGE, spare_letters=60)
    return f"it says “{notice}”" if notice and page.prose_under(NOTE) else None


def login_address(page: PageFacts) -> str | None:
    address = _sent_to(page, _LOGIN_ADDRESS)
    return f"sent on to {address}" if address and page.prose_under(SHORT_ARTICLE) else None


def login_heading(page: PageFacts) -> str | None:
    heading = page.heading(Sign.LOGIN, spare_letters=24)
    if not heading:
        return None
    if heading != page.head.title and len(page.head.headlines) > 1:
        limit = NOTE if page.heading(Sign.LOGIN) or _asks_for_password(page) else 0  # it may head a box of the page
    elif page.heading(Sign.LOGIN):
        limit = ARTICLE if _asks_for_password(page) else NOTE
    else:
        limit = SHORT_ARTICLE if _asks_for_password(page) else 0
    return f"headed “{heading}”" if limit and page.prose_under(limit) else None


def login_notice(page: PageFacts) -> str | None:
    notice = page.notice(Sign.LOGIN_NEEDED) or page.heading(Sign.LOGIN_NEEDED, spare_letters=30)
    return f"it says “{notice}”" if notice and page.prose_under(NOTE) else None


def login_form(page: PageFacts) -> str | None:
    """A password form outside the menus and sidebars, with little text beside it."""
    if not page.may_be_under(NOTE) or not _asks_for_password(page):
        return None
    little = page.own_chars < LONG_TEASER and page.own.prose_chars < NOTE
    if page.own_part.asks_for_password and little and page.main_under(NOTE):
        return "a password form, and next to no prose"
    return None


def consent_address(page: PageFacts) -> str | None:
    address = _sent_to(page, _CONSENT_ADDRESS)
    return f"sent on to {address}" if address and page.prose_under(ARTICLE) else None


def consent_form(page: PageFacts) -> str | None:
    """Consent wording and an accept button, with no article behind them."""
    whole = page.whole
    asks = [whole.lines[number] for number, signs in whole.signs.items() if Sign.CONSENT in signs]
    if not asks or not whole.notices(Sign.ACCEPT):
        return None
    if (heading := page.heading(Sign.CONSENT_HEADING, spare_letters=24)) and page.prose_under(
        ARTICLE if len(asks) > 2 else NOTE
    ):
        return f"headed “{heading}”"
    mostly_consent = sum(map(weighted_chars, asks)) > max(whole.prose_chars, page.chars / 4)
    is_policy = any(Sign.CONSENT in signs or Sign.SMALL_PRINT in signs for signs in page.headings.values())
    if mostly_consent and not is_policy and page.prose_under(NOTE):
        return f"it says “{max(asks, key=len)}”"
    return None


def script_notice(page: PageFacts) -> str | None:
    notices = page.whole.notices(Sign.SCRIPT)
    if not notices or not page.may_be_under(NOTE):
        return None
    bare = page.own_chars < (SHORT_ARTICLE if page.own.prose_chars < SCRAP else NOTE)
    return f"it says “{page.whole.lines[notices[0]]}”" if bare and page.main_under(NOTE) else None


def script_fallback(page: PageFacts) -> str | None:
    """A short summary in <noscript>. Forums and blogs that put their whole text there have more."""
    if page.whole.notices(Sign.SCRIPT) and page.may_be_under(SHORT_ARTICLE):
        fallback_chars = sum(len(" ".join(node.text().split())) for node in page.select("noscript"))
        if fallback_chars > len(page.visible.text) / 2 and page.prose_under(SHORT_ARTICLE):
            return "a demand for JavaScript, and a summary in <noscript>"
    return None


def empty_app(page: PageFacts) -> str | None:
    if page.chars < SCRAP / 3 and "<script" in page.html:
        return f"scripts, and {len(page.visible.text)} characters of text"
    if page.may_be_under(NOTE) and page.has(_APP_ROOT) and page.own_chars < NOTE and page.main_under(NOTE):
        return "an empty frame for a script to fill"
    return None


def unfilled_template(page: PageFacts) -> str | None:
    if page.visible.text.count("{{") >= 5 and page.prose_under(NOTE) and not page.has("pre, code") and page.html:
        placeholders = _PLACEHOLDER.findall(page.own_part.text)
        if len(placeholders) >= 5:
            return f"placeholders such as {placeholders[0]} where the text should be"
    return None


def _asks_for_password(page: PageFacts) -> bool:
    return page.has("input[type=password i]")


def _sent_to(page: PageFacts, address: re.Pattern[str]) -> str | None:
    """The final or canonical address, if it is of this kind and the cited one is not."""
    if address.search(page.reply.url.partition("?")[0]):
        return None
    urls = (url.partition("?")[0] for url in (*page.reply.redirects[-1:], page.head.canonical or ""))
    return next((url for url in urls if address.search(url)), None)
