"""Signs that a page holds only the start of its article.

Many paid articles are sent whole, with a script to cover them up. So no sign of a paywall counts until the prose is
seen to be short, or to stop at it.
"""

from citewatch.tasks.read.language import weighted_chars
from citewatch.tasks.read.walls.facts import ARTICLE, LONG_TEASER, NOTE, SCRAP, SHORT_ARTICLE, PageFacts
from citewatch.tasks.read.walls.lines import TextLines
from citewatch.tasks.read.walls.markup import MEMBERSHIP_BOXES, PAYWALL_HINTS
from citewatch.tasks.read.walls.phrases import Sign

_MAX_LINES_TO_NOTICE = 8
_MAX_NOTICES = 20
_MAX_LABELS = 2
_MAX_BUTTON_CHARS = 45
_MAX_PURCHASE_CHARS = 160
_MAX_PREVIEW_CHARS = 25_000  # a journal's preview has snippets of each section, and the references
_MIN_DECLARED_WORDS = 150
_WHOLE_SHARE, _TEASER_SHARE = 0.9, 0.6  # of the declared words

_PAYWALL_BOX = (
    ":is(div, section, aside)"
    ":is([class*=paywall i], [id*=paywall i], [data-testid*=paywall i], [class*=regwall i], [class*=paid-content i])"
    ":not([class*=no-paywall i], [class*=non-paywall i], nav *, header *, footer *)"
)
_SCRAMBLED = ":is([class*=obfuscated], [class*=scrambled], [class*=blurred], [class*=text-blur])"
_SCHOLARLY = "meta[name^=citation_ i], meta[name='dc.identifier' i], meta[name^='prism.' i]"


def paywall_notice(page: PageFacts) -> str | None:
    for number in _paywall_notices(page.whole)[:_MAX_NOTICES]:
        notice = page.whole.lines[number]
        if not page.whole.prose and Sign.LOGIN_NEEDED in page.whole.signs[number]:
            continue  # with no teaser, it is a login wall
        sure, paid = not page.declared_free and notice in page.shown.lines, page.declared_free is False
        if not sure and not page.main_under(ARTICLE if paid else SHORT_ARTICLE):
            continue  # a hidden notice on a long page, which need not be searched for its article
        if _is_whole(page) or _prose_after(page, number) >= SHORT_ARTICLE:
            continue
        follows = _follows_article(page, number)
        if (page.main_under(SHORT_ARTICLE) and (sure or paid or follows)) or (sure and _follows_lead(page, number)):
            return f"it says “{notice}”"
        stops = follows and _prose_after(page, number) < NOTE and not _is_paragraph(page, notice)
        if stops and (sure or (paid and page.main_under(ARTICLE))):
            return f"the text stops at “{notice}”"
    return None


def membership_box(page: PageFacts) -> str | None:
    for name in page.codes_among(MEMBERSHIP_BOXES):
        if page.has(f".{name}") and not _is_whole(page):
            return f"the text stops at a membership box ({name})"
    return None


def journal_preview(page: PageFacts) -> str | None:
    lines = (page.whole.lines[number] for number in page.whole.notices(Sign.PURCHASE)[:_MAX_NOTICES])
    offers = [line for line in lines if len(line) < _MAX_PURCHASE_CHARS]
    if offers and page.whole.prose_chars < _MAX_PREVIEW_CHARS and page.has(_SCHOLARLY):
        return next((f"a journal's preview, which says “{line}”" for line in offers if line in page.shown.lines), None)
    return None


def declared_teaser(page: PageFacts) -> str | None:
    if page.declared_free is not False:
        return None
    if _lacks_words(page):
        return f"declared as paid for and as {_declared_words(page):,} words long, and most of them are not here"
    if not page.may_be_under(ARTICLE) or _is_whole(page):
        return None
    paid_chars = _paid_part_chars(page)
    if paid_chars == 0 or _ends_at_offer(page) or _breaks_off(page):
        limit = ARTICLE
    elif (paid_chars or 0) < NOTE and (_has_paywall_box(page) or page.whole.notices(Sign.OFFER)):
        limit = LONG_TEASER
    else:
        limit = SHORT_ARTICLE
    if page.article_under(limit):
        return f"declared as paid for, with {page.article_chars:,} characters of prose"
    return None


def scrambled_text(page: PageFacts) -> str | None:
    if page.declared_free is False:
        paragraphs = page.select(f"{_SCRAMBLED} p, p{_SCRAMBLED}")
        if sum(len(paragraph.text()) for paragraph in paragraphs) > NOTE:
            return "declared as paid for, and the text is scrambled or blurred"
    return None


def cut_at_offer(page: PageFacts) -> str | None:
    whole = page.whole
    cuts = [number for number in whole.prose if whole.is_cut_short(number)]
    if not cuts:
        return None
    offers = {number for number in whole.notices(Sign.OFFER) if Sign.SMALL_PRINT not in whole.signs[number]}
    at_offer = {number for number in cuts if offers & {number + 1, number + 2}}
    if at_offer:
        sure = page.may_be_under(2 * ARTICLE) and not at_offer.isdisjoint(page.article_lines[-3:])
    else:
        boxed = page.may_be_under(SHORT_ARTICLE) and _has_paywall_box(page)
        sure = boxed and page.main_under(SHORT_ARTICLE) and _breaks_off(page) is not None
    if sure and not page.declared_free and not _is_whole(page):
        return f"the text breaks off at “{(_breaks_off(page) or whole.lines[max(at_offer)])[-60:]}”, at a paywall"
    return None


def paywall_box(page: PageFacts) -> str | None:
    if not page.may_be_under(NOTE) or page.declared_free or not _has_paywall_box(page):
        return None
    short = page.main_under(NOTE) and (page.whole.notices(Sign.OFFER) or page.own_chars < SHORT_ARTICLE)
    if short or _lacks_words(page):
        return f"a paywall's box, with {page.main_chars:,} characters of prose"
    return None


def reserved_label(page: PageFacts) -> str | None:
    """A lead of a few paragraphs with such a label right under it. Where there are many labels, they are on links."""
    whole = page.whole
    labels = whole.notices(Sign.RESERVED)
    if not 0 < len(labels) <= _MAX_LABELS or page.declared_free or not page.may_be_under(SHORT_ARTICLE):
        return None
    for number in labels:
        under_lead = any(number - step in page.article_lines for step in (1, 2, 3)) and _follows_lead(page, number)
        if under_lead and whole.lines[number] in page.own.lines and _prose_after(page, number) < SCRAP:
            return None if _is_whole(page) else f"a short lead, and then “{whole.lines[number]}”"
    return None


def _paywall_notices(text: TextLines) -> list[int]:
    """Lines that tell the reader to pay or sign in for the rest of this article."""
    offers, rests = set(text.notices(Sign.OFFER)), text.notices(Sign.REST)
    # Where many lines say "continue reading", they are links under excerpts.
    paired = (n for n in rests if text.says(n, Sign.MEMBER) or (len(rests) <= 2 and offers & {n - 1, n + 1, n + 2}))
    no_newsletters = (number for number in paired if Sign.SMALL_PRINT not in text.signs[number])
    return sorted({*text.notices(Sign.LOCKED), *no_newsletters})


def _has_paywall_box(page: PageFacts) -> bool:
    return not page.codes.isdisjoint(PAYWALL_HINTS) and page.has(_PAYWALL_BOX)


def _is_paragraph(page: PageFacts, notice: str) -> bool:
    """Whether the notice is one more plain paragraph of the article, which then only speaks of paywalls."""
    if len(notice) <= _MAX_BUTTON_CHARS:
        return False
    for node in page.select("p + p, li + li, blockquote p"):
        if " ".join(node.text().split()) == notice and node.css_first("a, button") is None and node.parent:
            return len(node.parent.text()) > NOTE or node.parent.tag == "blockquote"
    return not page.html


def _prose_after(page: PageFacts, notice: int) -> int:
    """The article's length after the notice, without lone or cut-off paragraphs, which are excerpts of others."""
    prose = page.whole.prose
    later = (n for n in page.article_lines if n > notice and not page.whole.is_cut_short(n))
    return sum(prose[n] for n in later if prose[n] > SCRAP or any(n + step in prose for step in (-2, -1, 1, 2)))


def _follows_lead(page: PageFacts, notice: int) -> bool:
    """Whether only a few paragraphs lie between the headline and the notice, whatever readability took to be main."""
    whole = page.whole
    headline = next((n for n, line in enumerate(whole.lines[:notice]) if line in page.head.headlines), notice)
    lead_chars = sum(chars for number, chars in whole.prose.items() if headline < number < notice)
    return 0 < lead_chars < SHORT_ARTICLE and whole.longest_run_chars < SHORT_ARTICLE


def _follows_article(page: PageFacts, notice: int) -> bool:
    before = page.whole.lines[max(notice - _MAX_LINES_TO_NOTICE, 0) : notice]
    return any(weighted_chars(line) > 20 and line in page.article.lines for line in before)


def _ends_at_offer(page: PageFacts) -> bool:
    offers = page.whole.notices(Sign.OFFER)[:_MAX_NOTICES]
    return any(_follows_article(page, number) and _prose_after(page, number) < NOTE for number in offers)


def _breaks_off(page: PageFacts) -> str | None:
    """The article's last paragraph but for a credit, if it ends in an ellipsis."""
    return next((page.whole.lines[n] for n in page.article_lines[-2:] if page.whole.is_cut_short(n)), None)


def _paid_part_chars(page: PageFacts) -> int | None:
    """How much prose the part that is declared as paid for holds; None when there is no such part."""
    part = page.extent.paid_part
    if page.declared_free is not False or not part or not page.has(part):
        return None
    return TextLines("\n".join(" ".join(p.text().split()) for p in page.select(f"{part} p, p{part}"))).prose_chars


def _declared_words(page: PageFacts) -> int:
    words = max(page.extent.words, page.extent.body_words)
    is_spaced = page.chars < 1.2 * len(page.visible.text)
    return words if is_spaced and words >= _MIN_DECLARED_WORDS else 0


def _lacks_words(page: PageFacts) -> bool:
    needed = _TEASER_SHARE * _declared_words(page)
    whole = page.whole
    if sum(whole.lines[number].count(" ") + 1 for number in whole.prose) >= needed:
        return False
    return len(page.own_part.text.split()) < needed


def _is_whole(page: PageFacts) -> bool:
    if _lacks_words(page):
        return False
    if (_paid_part_chars(page) or 0) >= SHORT_ARTICLE:
        return True
    # The copy for search engines may be the teaser itself, so only a stated count can show that all is here.
    words = page.extent.words
    return (
        words >= _MIN_DECLARED_WORDS and sum(len(line.split()) for line in page.article.lines) >= _WHOLE_SHARE * words
    )
