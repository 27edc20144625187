"""Signs that something stands before the page: a bot challenge, a login, a consent form or an entry gate."""

import re

from citewatch.tasks.read.head import line_of
from citewatch.tasks.read.language import weighted_chars
from citewatch.tasks.read.walls.facts import ARTICLE, LONG_TEASER, NOTE, SCRAP, SHORT_ARTICLE, PageFacts
from citewatch.tasks.read.walls.lines import HEADING_SEPARATOR
from citewatch.tasks.read.walls.markup import CHALLENGE_VENDORS
from citewatch.tasks.read.walls.phrases import Sign

_LOGIN_ADDRESS = re.compile(
    r"[/.](?:log[-_]?[io]n|sign[-_]?[io]n|sign[-_]?up|sso|authwall|authorize|servicelogin)\b", re.I
)
_CONSENT_ADDRESS = re.compile(r"//(?:consent|guce|myprivacy)\.|/(?:\w*consent|cookie-?wall|zustimmung)/?$", re.I)
_ENTRY_ADDRESS = re.compile(
    r"/(?:age[-_]?(?:gate|check|verif\w+)|over18|splash|(?:country|region|language)[-_]?(?:select\w*|chooser)"
    r"|(?:select|choose)[-_]?(?:country|region|language))(?:\.\w+$|/|$)",
    re.I,
)
_POP_UP_HEADLINE = (
    ":is(dialog, [role*=dialog], [aria-modal], [class*=modal], [class*=popup], [class*=overlay], [class*=banner])"
    ":not(html, body) h1"
)
_ANSWERS = ":is(button, select, input[type=submit]):not(nav *, header *, footer *)"
_SUBMIT = "form:has(input[type=password i]) :is(button, input[type=submit i])"
_LOGIN_TEMPLATE = re.compile(r"(?<!not)(?:^|[\s_-])(?:log[-_]?in|sign[-_]?in|my-?account)(?:[-_]?page)?(?:\s|$)", re.I)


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
        # It may head a box of the page.
        is_login = page.heading(Sign.LOGIN) or page.has_password_field
        limit = NOTE if is_login and page.own_chars < ARTICLE else 0
    elif page.heading(Sign.LOGIN):
        limit = ARTICLE if page.has_password_field else NOTE
    elif page.has_password_field:
        limit = LONG_TEASER if page.may_be_under(LONG_TEASER) and page.own_part.asks_for_password else SHORT_ARTICLE
    else:
        return None
    return f"headed “{heading}”" if limit and page.prose_under(limit) else None


def login_notice(page: PageFacts) -> str | None:
    notice = page.notice(Sign.LOGIN_NEEDED) or page.heading(Sign.LOGIN_NEEDED, spare_letters=30)
    return f"it says “{notice}”" if notice and page.prose_under(NOTE) else None


def login_form(page: PageFacts) -> str | None:
    """A password form outside the menus and sidebars, with little text beside it."""
    if not page.may_be_under(NOTE) or not page.has_password_field:
        return None
    little = page.own_chars < LONG_TEASER and page.own.prose_chars < NOTE
    if page.own_part.asks_for_password and little and page.main_under(NOTE):
        return "a password form, and next to no prose"
    return None


def login_template(page: PageFacts) -> str | None:
    """In any language, a login page is named after its form: by its title, or by the class of its <body>."""
    if not page.may_be_under(LONG_TEASER) or not page.has_password_field:
        return None
    names = {part.strip().lower() for part in HEADING_SEPARATOR.split(page.head.title)} - {""}
    labels = (node.attrs.get("value") or line_of(node) for node in page.select(_SUBMIT))
    name = next((label for label in labels if label.strip().lower() in names), None)
    styles = (f"{body.attrs.get('class') or ''} {body.id or ''}" for body in page.select("body"))
    is_named = name or any(map(_LOGIN_TEMPLATE.search, styles))
    if is_named and page.own_part.asks_for_password and page.prose_under(LONG_TEASER):
        return f"a password form, and a page named after it{f', “{name}”' if name else ''}"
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
    heading = page.heading(Sign.CONSENT_HEADING, spare_letters=24)
    if heading and not page.is_cited_as(heading):
        limit = ARTICLE if len(asks) > 2 and _heads_page(page, heading) else NOTE
        if page.prose_under(limit) or _is_all_consent(page):
            return f"headed “{heading}”"
    mostly_consent = sum(map(weighted_chars, asks)) > max(whole.prose_chars, page.chars / 4)
    is_policy = any(Sign.CONSENT in signs or Sign.SMALL_PRINT in signs for signs in page.headings.values())
    if mostly_consent and not is_policy and page.prose_under(NOTE):
        return f"it says “{max(asks, key=len)}”"
    return None


def _is_all_consent(page: PageFacts) -> bool:
    """Whether the page opens with the choice. All that follows, however long, then lists purposes and partners."""
    heading = page.heading(Sign.CONSENT_HEADING, spare_letters=4)
    if not heading or not _heads_page(page, heading):
        return False
    choice = page.whole.notices(Sign.ACCEPT)[0]
    opens_page = sum(chars for number, chars in page.whole.prose.items() if number < choice) < SHORT_ARTICLE
    is_titled = Sign.CONSENT_HEADING in page.headings[page.head.title]
    return opens_page and (is_titled or max(page.sections.values()) < NOTE)


def entry_gate(page: PageFacts) -> str | None:
    """The page's main matter is a question to the visitor: their age, country, language or profession."""
    heading = page.heading(Sign.GATE, spare_letters=6) or page.heading(Sign.ENTRY, spare_letters=24)
    if heading and _heads_page(page, heading) and page.has("a[href], button, input, select"):
        return (
            f"headed “{heading}”" if page.prose_under(ARTICLE if heading == page.head.title else LONG_TEASER) else None
        )
    if not page.whole.notices(Sign.ENTRY) or not page.prose_under(LONG_TEASER):
        return None
    own = page.own
    for number in own.notices(Sign.ENTRY)[:1]:
        opens_page = sum(chars for n, chars in own.prose.items() if n < number) < SCRAP
        # Under another headline, it is a condition of a shop or an event, or a pop-up over them.
        stands_alone = not any(line in page.head.headlines for line in own.lines[number + 1 :])
        if opens_page and stands_alone and page.has(_ANSWERS) and not page.is_cited_as(page.head.title):
            return f"it says “{own.lines[number]}”"
    return None


def entry_address(page: PageFacts) -> str | None:
    address = _sent_to(page, _ENTRY_ADDRESS)
    return f"sent on to {address}" if address and page.prose_under(ARTICLE) else None


def _heads_page(page: PageFacts, heading: str) -> bool:
    """Whether this is the heading of the whole page and not of a pop-up, and another page was cited."""
    if page.is_cited_as(heading):
        return False
    return heading == page.head.title or (page.head.headlines == (heading,) and not page.has(_POP_UP_HEADLINE))


def _sent_to(page: PageFacts, address: re.Pattern[str]) -> str | None:
    """The final or canonical address, if it is of this kind and the cited one is not."""
    for url in page.other_addresses:
        if address.search(url := url.partition("?")[0]) and not address.search(page.reply.url.partition("?")[0]):
            return url
    return None
