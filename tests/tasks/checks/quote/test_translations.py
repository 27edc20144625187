"""A translation is not a misquote."""

import pytest

from tests.support.judging import html_page, judged

GERMAN = (
    "<nav>Home News Sign in</nav><p>Der Wärter ruderte jeden Morgen zum Riff hinaus und notierte die Höhe der Wellen."
)
ENGLISH = "The keeper rowed out to the reef every morning and wrote down the height of the waves."
INVENTED = "A private firm has offered to build a bridge across the sound by next summer."


@pytest.mark.parametrize(
    ("page", "declared", "quote", "outcome"),
    [
        (GERMAN, "de", ENGLISH, "other_language"),
        (GERMAN, None, ENGLISH, "other_language"),
        (GERMAN, "en", ENGLISH, "other_language"),
        (ENGLISH, "en", "灯塔看守人每天早晨划船到礁石上记录海浪的高度。", "other_language"),
        (ENGLISH, "en", "Le gardien ramait chaque matin pour noter la hauteur des vagues.", "other_language"),
        (GERMAN, "de", "Eine private Firma will bis zum Sommer eine Brücke über den Sund bauen.", "missing"),
        (GERMAN, "en", "Eine private Firma will bis zum Sommer eine Brücke über den Sund bauen.", "missing"),
        (f"{GERMAN} Er sagte: {ENGLISH}", "de", ENGLISH, "verbatim"),
        (f"{GERMAN} Er sagte: {ENGLISH}", "de", ENGLISH.replace("morning", "night"), "altered"),
        (f"{GERMAN} Er sagte: {ENGLISH}", "de", INVENTED, "missing"),
        (GERMAN, "de", "for each wave in the list: height = measure(wave) and then print(height)", "missing"),
        (GERMAN, "de", "12 14 19 23 31 44 58 60 72", "missing"),
        ("12 14 19 23 31 44 58 60 72", "de", ENGLISH, "missing"),
    ],
)  # fmt: skip
def test_quote_is_refused_only_if_no_passage_is_in_its_language(page, declared, quote, outcome):
    assert judged(html_page(page, declared), quote).outcome == outcome


def test_translated_snippet_is_refused_too():
    finding = judged(html_page(GERMAN, "de"), f"{ENGLISH} ... {INVENTED}", kind="snippet")
    assert (finding.verdict, finding.note) == ("refused", "no passage of the page is in the quote's language (en)")
