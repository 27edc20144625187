"""Signs that the cited page is gone: soft 404s, parked domains and servers' own pages."""

import re
from urllib.parse import SplitResult, urlsplit

from citewatch.tasks.read.walls.facts import ARTICLE, NOTE, SHORT_ARTICLE, PageFacts
from citewatch.tasks.read.walls.lines import heading_signs
from citewatch.tasks.read.walls.markup import ERROR_CLASSES, PARKING_SERVICES
from citewatch.tasks.read.walls.phrases import Sign

_FRONT_PAGE = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?(?:/(?:index|default|home|main|start)(?:\.\w+)?)?/*", re.I)
_ERROR_PATH = re.compile(
    r"/(?:(?:error|page)?[-_]?404(?:[-_]\D*)?|(?:page|file)?[-_]?not[-_]?found|error)(?:\.\w+)?/?$", re.I
)
_NAMES_PAGE = re.compile(r"(?:^|&)(?:p|q|v|page|title|\w*id)=")
_FOLDER = re.compile(r"(?:/[a-z]+(?:[-_][a-z]+)?|/20\d\d){0,3}(?:/|\.[a-z]+)?", re.I)
_DOCUMENT_NAME = re.compile(r"(?!page.?\d)(?:[^-_]+[-_]\w|\d{5,}$)", re.I)  # several words, or a long number
_SLUG = re.compile(r"/.+/.*[-_\d]")
_ERROR_TEMPLATE = re.compile(rf"<body[^>]{{0,500}}[\"' ](?:{'|'.join(ERROR_CLASSES)})[\"' ]")
_MAX_HEADING_CHARS = 50
_BARE_404 = frozenset({"404", "Not Found", "Not found", "NOT FOUND", "Nothing Found", "Nothing found"})


def redirect_to_front_page(page: PageFacts) -> str | None:
    if not page.reply.redirects:
        return None
    cited, final = _parts(page.reply.url), _parts(page.reply.final_url)
    if _FRONT_PAGE.fullmatch(cited.path) or not _FRONT_PAGE.fullmatch(final.path):
        return None
    if final.fragment or _NAMES_PAGE.search(final.query):
        return None  # these can name a page
    # Link shorteners and projects that moved lead to another site's front page in good faith.
    moved_away = _host(cited) != _host(final) and not _SLUG.match(cited.path[:500])
    return None if moved_away else f"sent on to the front page, {page.reply.final_url}"


def listing_in_place(page: PageFacts) -> str | None:
    """An article's address leads to, or calls itself, a section's or a language's front page."""
    for address in page.other_addresses:
        if _is_above(address, page.reply.url) and not page.is_cited_as(page.head.title):
            return f"a list of other pages, {address}, in its place" if page.is_listing() else None
    return None


def _is_above(address: str, cited: str) -> bool:
    """Whether the cited address names one document, and this one, on the same host, is a plain folder without it."""
    own, other = _parts(cited), _parts(address)
    if _host(own) != _host(other) or not _FOLDER.fullmatch(other.path) or _NAMES_PAGE.search(other.query):
        return False
    own_path, path = own.path.rstrip("/"), other.path.rstrip("/")
    name = own_path.rpartition("/")[2].partition(".")[0]
    return own_path.count("/") >= path.count("/") and name not in path and _DOCUMENT_NAME.match(name) is not None


def error_address(page: PageFacts) -> str | None:
    address = next((url for url in page.other_addresses if _ERROR_PATH.search(_parts(url).path[-100:])), None)
    if address and page.prose_under(SHORT_ARTICLE):
        return f"its address is that of an error page, {address}"
    return None


def error_template(page: PageFacts) -> str | None:
    may_be_one = page.may_be_under(SHORT_ARTICLE) and page.codes_among(ERROR_CLASSES)
    if may_be_one and _ERROR_TEMPLATE.search(page.html) and page.prose_under(SHORT_ARTICLE):
        return "the site's template for missing pages"
    return None


def not_found_heading(page: PageFacts) -> str | None:
    heading = page.heading(Sign.MISSING, spare_letters=8) or page.heading(Sign.STATUS_404)
    if not heading:
        return None
    limit = ARTICLE if _not_found_notice(page) else SHORT_ARTICLE
    # Error pages often list other articles, which add up to much prose but to no long run of it.
    only_excerpts = page.may_be_under(limit) and page.own.longest_run_chars < SHORT_ARTICLE
    if (only_excerpts and not page.has("pre, code")) or page.prose_under(limit):
        return f"headed “{heading}”"
    return None


def error_heading(page: PageFacts) -> str | None:
    heading = page.heading(Sign.ERROR)
    if heading and page.prose_under(ARTICLE if _not_found_notice(page) else NOTE):
        return f"headed “{heading}”"
    return None


def not_found_notice(page: PageFacts) -> str | None:
    notice = _not_found_notice(page, headings_too=True)
    titled = next((text for text, signs in page.headings.items() if {Sign.THING, Sign.GONE} <= signs.keys()), None)
    if (said := notice or titled or _bare_404(page)) is None:
        return None
    signs = heading_signs(said)
    sure = signs.get(Sign.MISSING) == 0 or Sign.SOUGHT in signs or _opens_page(page, said)
    return f"it says “{said}”" if page.prose_under(SHORT_ARTICLE if sure else NOTE) else None


def parking_service(page: PageFacts) -> str | None:
    services = page.codes_among(PARKING_SERVICES) if page.may_be_under(NOTE) else []
    return f"a parking service's code ({services[0].strip()})" if services and page.prose_under(NOTE) else None


def parked_notice(page: PageFacts) -> str | None:
    heading, notice = page.heading(Sign.PARKED, spare_letters=30), page.notice(Sign.PARKED)
    limit = 2 * ARTICLE if heading and notice else NOTE  # domain dealers add pages of sales talk
    return f"it says “{heading or notice}”" if (heading or notice) and page.prose_under(limit) else None


def server_heading(page: PageFacts) -> str | None:
    if stock := page.heading(Sign.WELCOME, spare_letters=4):
        return f"headed “{stock}”" if page.main_under(2 * ARTICLE) else None  # these explain themselves at length
    heading = page.heading(Sign.SERVER, spare_letters=16) or page.heading(Sign.PLACEHOLDER)
    if not heading:
        return None
    sure = page.heading(Sign.SERVER, spare_letters=4) or page.notice(Sign.SERVER)
    return f"headed “{heading}”" if page.prose_under(SHORT_ARTICLE if sure else NOTE) else None


def server_notice(page: PageFacts) -> str | None:
    notice = page.notice(Sign.SERVER)
    return f"it says “{notice}”" if notice and page.prose_under(NOTE) else None


def _not_found_notice(page: PageFacts, headings_too: bool = False) -> str | None:
    for signs in ((Sign.SOUGHT, Sign.GONE), (Sign.MISSING,), (Sign.THING, Sign.GONE)):
        if page.whole.notices(*signs) and page.may_be_under(ARTICLE):
            # "Can't find what you are looking for?" is an offer of help.
            lines = (line for number in page.own.notices(*signs) if not (line := page.own.lines[number]).endswith("?"))
            if notice := next((line for line in lines if headings_too or line not in page.headings), None):
                return notice
    return None


def _opens_page(page: PageFacts, notice: str) -> bool:
    """Whether the notice is short and comes before all prose, so that it serves as a heading."""
    own = page.own
    ahead = own.lines[: min(own.prose, default=0)]
    return len(notice) <= _MAX_HEADING_CHARS and notice in ahead and own.longest_run_chars < NOTE


def _bare_404(page: PageFacts) -> str | None:
    labels = _BARE_404.intersection(page.whole.lines) if page.may_be_under(NOTE) else ()
    return next((label for label in sorted(labels) if label in page.own.lines), None)


def _parts(url: str) -> SplitResult:
    try:
        return urlsplit(url)
    except ValueError:
        return urlsplit("")


def _host(url: SplitResult) -> str:
    return (url.hostname or "").removeprefix("www.").removeprefix("m.")
