"""The wall rules, in order. The first that sees something decides, and its id is written on the judgement."""

from collections.abc import Callable
from typing import NamedTuple

from citewatch.schemas.pages import Unreadable
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.read.walls import dead_ends, gates, scripts, shells, teasers
from citewatch.tasks.read.walls.facts import ARTICLE, PageFacts
from citewatch.tasks.read.walls.phrases import Sign

_MAX_SEEN_CHARS = 200
_MAX_WALL_CHARS = 200_000  # no wall has this much text, and examining it would be slow
_HARMLESS_SIGNS = {Sign.CONSENT, Sign.SMALL_PRINT}


class WallRule(NamedTuple):
    id: str
    outcome: Outcome
    sees: Callable[[PageFacts], str | None]

    def apply(self, page: PageFacts) -> Unreadable | None:
        if (seen := self.sees(page)) is None:
            return None
        if len(seen) > _MAX_SEEN_CHARS:
            seen = seen[:_MAX_SEEN_CHARS] + ("…”" if seen.endswith("”") else "…")
        return Unreadable(self.outcome, self.id, seen)


def _under_floor(page: PageFacts) -> str | None:
    floor = page.settings.min_page_chars
    if len(page.visible.text) < floor and page.chars < floor and not _is_short_document(page):
        return f"{len(page.visible.text):,} characters of text, under the floor of {floor:,}"
    return None


def _is_short_document(page: PageFacts) -> bool:
    """Whether a page under the floor shows itself to be a whole document, which only lacks the menus of others."""
    head, floor = page.head, page.settings.min_page_chars
    is_named = head.canonical and any(headline.lower() in head.title.lower() for headline in head.headlines)
    if not is_named or any(signs - _HARMLESS_SIGNS for signs in page.whole.signs.values()):
        return False
    is_cut = any(map(page.own.is_cut_short, page.own.prose))
    return page.own_chars >= floor // 2 and page.own.longest_run_chars >= floor // 3 and not is_cut


def _only_surroundings(page: PageFacts) -> str | None:
    """The page reaches `min_page_chars` only through its menus and footers."""
    floor = page.settings.min_page_chars
    if not page.html or not page.may_be_under(floor // 2) or page.whole.prose_chars >= ARTICLE:
        return None
    if (
        page.own_chars >= floor or page.own.prose_chars >= floor * 3 // 4
    ):  # excerpts are prose, even where each is one link
        return None
    if (page.own_chars < floor // 2 or page.own.prose_chars < floor // 3) and page.main_under(floor):
        return f"menus and links, with {max(page.own_chars, 0):,} characters of text of its own"
    return None


FLOOR = WallRule("too_little_text", Outcome.TOO_LITTLE_TEXT, _under_floor)

RULES = (
    WallRule("challenge_code", Outcome.BOT_WALL, gates.challenge_code),
    WallRule("challenge_heading", Outcome.BOT_WALL, gates.challenge_heading),
    WallRule("parking_service", Outcome.PARKED_DOMAIN, dead_ends.parking_service),
    WallRule("parked_notice", Outcome.PARKED_DOMAIN, dead_ends.parked_notice),
    WallRule("consent_address", Outcome.CONSENT_WALL, gates.consent_address),
    WallRule("entry_address", Outcome.ENTRY_GATE, gates.entry_address),
    WallRule("login_address", Outcome.LOGIN_WALL, gates.login_address),
    WallRule("error_address", Outcome.SOFT_404, dead_ends.error_address),
    WallRule("redirect_to_front_page", Outcome.SOFT_404, dead_ends.redirect_to_front_page),
    WallRule("listing_in_place", Outcome.SOFT_404, dead_ends.listing_in_place),
    WallRule("not_found_heading", Outcome.SOFT_404, dead_ends.not_found_heading),
    WallRule("error_template", Outcome.SOFT_404, dead_ends.error_template),
    WallRule("server_heading", Outcome.SERVER_PAGE, dead_ends.server_heading),
    WallRule("login_heading", Outcome.LOGIN_WALL, gates.login_heading),
    WallRule("paywall_notice", Outcome.PAYWALL, teasers.paywall_notice),
    WallRule("membership_box", Outcome.PAYWALL, teasers.membership_box),
    WallRule("journal_preview", Outcome.PAYWALL, teasers.journal_preview),
    WallRule("declared_teaser", Outcome.PAYWALL, teasers.declared_teaser),
    WallRule("scrambled_text", Outcome.PAYWALL, teasers.scrambled_text),
    WallRule("cut_at_offer", Outcome.PAYWALL, teasers.cut_at_offer),
    WallRule("paywall_box", Outcome.PAYWALL, teasers.paywall_box),
    WallRule("reserved_label", Outcome.PAYWALL, teasers.reserved_label),
    WallRule("challenge_notice", Outcome.BOT_WALL, gates.challenge_notice),
    WallRule("consent_form", Outcome.CONSENT_WALL, gates.consent_form),
    WallRule("entry_gate", Outcome.ENTRY_GATE, gates.entry_gate),
    WallRule("server_notice", Outcome.SERVER_PAGE, dead_ends.server_notice),
    WallRule("error_heading", Outcome.SOFT_404, dead_ends.error_heading),
    WallRule("not_found_notice", Outcome.SOFT_404, dead_ends.not_found_notice),
    WallRule("login_notice", Outcome.LOGIN_WALL, gates.login_notice),
    WallRule("login_form", Outcome.LOGIN_WALL, gates.login_form),
    WallRule("login_template", Outcome.LOGIN_WALL, gates.login_template),
    WallRule("page_redirect", Outcome.WRAPPER, shells.page_redirect),
    WallRule("framed_document", Outcome.WRAPPER, shells.framed_document),
    WallRule("abstract_page", Outcome.WRAPPER, shells.abstract_page),
    WallRule("script_notice", Outcome.NEEDS_SCRIPT, scripts.script_notice),
    WallRule("script_fallback", Outcome.NEEDS_SCRIPT, scripts.script_fallback),
    WallRule("empty_app", Outcome.NEEDS_SCRIPT, scripts.empty_app),
    WallRule("unfilled_template", Outcome.NEEDS_SCRIPT, scripts.unfilled_template),
    WallRule("script_route", Outcome.NEEDS_SCRIPT, scripts.script_route),
    WallRule("empty_body_slot", Outcome.NEEDS_SCRIPT, scripts.empty_body_slot),
    WallRule("rest_on_request", Outcome.NEEDS_SCRIPT, scripts.rest_on_request),
    FLOOR,
    WallRule("only_surroundings", Outcome.TOO_LITTLE_TEXT, _only_surroundings),
)


def find_wall(page: PageFacts) -> Unreadable | None:
    if len(page.visible.text) > _MAX_WALL_CHARS:
        return FLOOR.apply(page)
    return next(filter(None, (rule.apply(page) for rule in RULES)), None)
