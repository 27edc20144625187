"""The words that a judgement is given in."""

from enum import StrEnum


class Kind(StrEnum):
    QUOTE = "quote"
    SNIPPET = "snippet"
    LINK = "link"


class Verdict(StrEnum):
    ON_PAGE = "on_page"
    NOT_ON_PAGE = "not_on_page"
    UNREADABLE = "unreadable"
    REFUSED = "refused"


class LinkHealth(StrEnum):
    """The values of the SQL macro `link_health`."""

    DEAD = "dead"
    ALIVE = "alive"
    NEITHER = "neither"  # a refusal or silence says nothing of whether the page is there


class Outcome(StrEnum):
    """Every outcome but `http_<status>`, which `http_outcome` makes."""

    VERBATIM = "verbatim"
    SPLIT = "split"
    REFORMATTED = "reformatted"
    ELIDED = "elided"

    ALTERED = "altered"
    MOSTLY_MISSING = "mostly_missing"
    MISSING = "missing"

    TOO_SHORT = "too_short"
    NO_QUOTE = "no_quote"
    OTHER_LANGUAGE = "other_language"
    SAME_TEXT = "same_text"

    BAD_URL = "bad_url"
    PRIVATE_ADDRESS = "private_address"
    ROBOTS_DISALLOWED = "robots_disallowed"
    ROBOTS_UNREADABLE = "robots_unreadable"
    PROVIDER_REDIRECT = "provider_redirect"
    NOT_ASKED = "not_asked"
    NO_SUCH_HOST = "no_such_host"
    NETWORK = "network"
    TLS = "tls"
    TIMEOUT = "timeout"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    TOO_LARGE = "too_large"
    CUT_OFF = "cut_off"
    BAD_ENCODING = "bad_encoding"
    OWN_OUTAGE = "own_outage"
    INTERNAL_ERROR = "internal_error"
    NO_CAPTURE = "no_capture"
    NO_DOCUMENT = "no_document"
    OFF_SITE = "off_site"

    BOT_WALL = "bot_wall"
    PAYWALL = "paywall"
    LOGIN_WALL = "login_wall"
    CONSENT_WALL = "consent_wall"
    SOFT_404 = "soft_404"
    PARKED_DOMAIN = "parked_domain"
    SERVER_PAGE = "server_page"
    ENTRY_GATE = "entry_gate"
    WRAPPER = "wrapper"
    NEEDS_SCRIPT = "needs_script"
    TOO_LITTLE_TEXT = "too_little_text"
    PDF_WITHOUT_TEXT = "pdf_without_text"
    UNSUPPORTED_TYPE = "unsupported_type"
    READER_FAILED = "reader_failed"


_OUTCOMES_OF = {
    Verdict.ON_PAGE: (Outcome.VERBATIM, Outcome.SPLIT, Outcome.REFORMATTED, Outcome.ELIDED),
    Verdict.NOT_ON_PAGE: (Outcome.ALTERED, Outcome.MOSTLY_MISSING, Outcome.MISSING),
    Verdict.REFUSED: (Outcome.TOO_SHORT, Outcome.NO_QUOTE, Outcome.OTHER_LANGUAGE, Outcome.SAME_TEXT),
}


def http_outcome(status: int) -> str:
    return f"http_{status}"


VERDICT_OF: dict[str, Verdict] = {
    **{http_outcome(status): Verdict.UNREADABLE for status in range(100, 1000)},
    **{outcome.value: Verdict.UNREADABLE for outcome in Outcome},
    **{outcome.value: verdict for verdict, outcomes in _OUTCOMES_OF.items() for outcome in outcomes},
}
