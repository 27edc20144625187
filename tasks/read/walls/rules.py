"""The wall rules, in order. The first that sees something decides, and its id is written on the judgement."""

from collections.abc import Callable
from typing import NamedTuple

from citewatch.schemas.pages import Unreadable
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.read.walls import dead_ends, gates, teasers
from citewatch.tasks.read.walls.document import Document
from citewatch.tasks.read.walls.sizes import ARTICLE

_MAX_SEEN_CHARS = 200
_MAX_WALL_CHARS = 200_000  # no wall has this much text, and examining it would be slow


class Rule(NamedTuple):
    id: str
    outcome: Outcome
    sees: Callable[[Document], str | None]

    def apply(self, page: Document) -> Unreadable | None:
        if (seen := self.sees(page)) is None:
            return None
        if len(seen) > _MAX_SEEN_CHARS:
            seen = seen[:_MAX_SEEN_CHARS] + ("…”" if seen.endswith("”") else "…")
        return Unreadable(self.outcome, self.id, seen)


def _under_floor(page: Document) -> str | None:
    floor = page.settings.min_page_chars
    if len(page.visible.text) < floor and page.chars < floor:
        return f"{len(page.visible.text):,} characters of text, under the floor of {floor:,}"
    return None


def _only_surroundings(page: Document) -> str | None:
    """Menus and footers lift nearly any page over the floor, so it holds for the page's own text too, with slack."""
    floor = page.settings.min_page_chars
    if not page.html or not page.may_be_under(floor // 2) or page.whole.prose_chars >= ARTICLE:
        return None
    if page.own_chars >= floor:
        return None
    if (page.own_chars < floor // 2 or page.own.prose_chars < floor // 3) and page.main_under(floor):
        return f"menus and links, with {max(page.own_chars, 0):,} characters of text of its own"
    return None


FLOOR = Rule("too_little_text", Outcome.TOO_LITTLE_TEXT, _under_floor)

RULES = (
    Rule("challenge_code", Outcome.BOT_WALL, gates.challenge_code),
    Rule("challenge_heading", Outcome.BOT_WALL, gates.challenge_heading),
    Rule("parking_service", Outcome.PARKED_DOMAIN, dead_ends.parking_service),
    Rule("parked_notice", Outcome.PARKED_DOMAIN, dead_ends.parked_notice),
    Rule("consent_address", Outcome.CONSENT_WALL, gates.consent_address),
    Rule("login_address", Outcome.LOGIN_WALL, gates.login_address),
    Rule("error_address", Outcome.SOFT_404, dead_ends.error_address),
    Rule("redirect_to_front_page", Outcome.SOFT_404, dead_ends.redirect_to_front_page),
    Rule("not_found_heading", Outcome.SOFT_404, dead_ends.not_found_heading),
    Rule("error_template", Outcome.SOFT_404, dead_ends.error_template),
    Rule("server_heading", Outcome.SERVER_PAGE, dead_ends.server_heading),
    Rule("login_heading", Outcome.LOGIN_WALL, gates.login_heading),
    Rule("paywall_notice", Outcome.PAYWALL, teasers.paywall_notice),
    Rule("membership_box", Outcome.PAYWALL, teasers.membership_box),
    Rule("journal_preview", Outcome.PAYWALL, teasers.journal_preview),
    Rule("declared_teaser", Outcome.PAYWALL, teasers.declared_teaser),
    Rule("scrambled_text", Outcome.PAYWALL, teasers.scrambled_text),
    Rule("cut_at_offer", Outcome.PAYWALL, teasers.cut_at_offer),
    Rule("paywall_box", Outcome.PAYWALL, teasers.paywall_box),
    Rule("reserved_label", Outcome.PAYWALL, teasers.reserved_label),
    Rule("challenge_notice", Outcome.BOT_WALL, gates.challenge_notice),
    Rule("consent_form", Outcome.CONSENT_WALL, gates.consent_form),
    Rule("server_notice", Outcome.SERVER_PAGE, dead_ends.server_notice),
    Rule("error_heading", Outcome.SOFT_404, dead_ends.error_heading),
    Rule("not_found_notice", Outcome.SOFT_404, dead_ends.not_found_notice),
    Rule("login_notice", Outcome.LOGIN_WALL, gates.login_notice),
    Rule("login_form", Outcome.LOGIN_WALL, gates.login_form),
    Rule("script_notice", Outcome.NEEDS_SCRIPT, gates.script_notice),
    Rule("script_fallback", Outcome.NEEDS_SCRIPT, gates.script_fallback),
    Rule("empty_app", Outcome.NEEDS_SCRIPT, gates.empty_app),
    Rule("unfilled_template", Outcome.NEEDS_SCRIPT, gates.unfilled_template),
    FLOOR,
    Rule("only_surroundings", Outcome.TOO_LITTLE_TEXT, _only_surroundings),
)


def find_wall(page: Document) -> Unreadable | None:
    if len(page.visible.text) > _MAX_WALL_CHARS:
        return FLOOR.apply(page)
    return next(filter(None, (rule.apply(page) for rule in RULES)), None)
