"""A snippet is on the page when each of its passages is."""

from dataclasses import replace

import pytest

from tests.support.judging import html_page, judged

A = "The lighthouse keeper rowed out to the reef every morning"
B = "She logged the height of the swell in a green notebook"
C = "Dr. Holm says that the landing is not safe after dark"
TITLE, DESCRIPTION = "Life on the reef | Coast Notes", "Forty years of tides, told by those who counted them."
PAGE = replace(
    html_page(
        f"<h2>Mornings</h2><p>{A}. It was cold. {B}.<h2>The landing stage</h2><p>{C}. It is unsafe in any fog."
        "<table><tr><td>North light<td>12<td>white<tr><td>South light<td>30<td>red</table>"
        "<p>灯塔看守人每天早晨划船。风很大。她记录海浪的高度。",
        "en",
    ),
    title=TITLE,
    description=DESCRIPTION,
)

ON_PAGE = [
    f"{A}. {B}.",
    f"{B}. {A}.",
    f"{C} [...] {A}",
    f"{B}.{A}. ...",
    f"{C} · <strong>{A}</strong> ...",
    f"Mornings. The landing stage. {B}. South light. 30. red.",
    f"## The landing stage\n\n{A}\n{C}",
    f"The landing stage {A}.",
    f"Mornings {B}.",
    f"{TITLE} {B}.",
    f"{DESCRIPTION} {A}.",
    f"Mar 3, 2024 — {B}. {A}.",
    f"ged the height of the swell in a gre\n\n...\n\nkeeper\n\n...\n\n{A}",
    f"| South light | 30 | red |\n| North light | 12 | white |\n{A}",
    "她记录海浪的高度。灯塔看守人每天早晨划船。",
]

NOT_ON_PAGE = [
    f"{B}. {A.replace('morning', 'evening')}.",
    f"{B.replace('green ', '')}. {A}.",
    f"{C.replace('not ', '')}. {A}.",
    f"{A}. {C.replace('not', '...')}",
    f"{A}. She sold the boat that winter. {B}.",
    "She logged the height of the reef every morning.",
    f"It was cold. {B.replace('She logged', 'Logged')}.",
    f"{A} ... safe in any fog.",
    f"{A}. South light. 12. red.",
    f"{A}\n| South light | 12 | white |",
    f"{A}. South light 30 white",
]


@pytest.mark.parametrize("snippet", ON_PAGE)
def test_passages_may_be_joined_in_any_way(snippet):
    finding = judged(PAGE, snippet, kind="snippet")
    assert (finding.verdict, finding.rule) == ("on_page", "snippet_passages")
    assert judged(PAGE, snippet).verdict == "not_on_page"


@pytest.mark.parametrize("snippet", NOT_ON_PAGE)
def test_changed_passage_fails_the_snippet(snippet):
    finding = judged(PAGE, snippet, kind="snippet")
    assert (finding.verdict, finding.rule) == ("not_on_page", "passage_not_found")
    assert finding.match_fraction < 1


def test_note_names_the_passage_that_differs():
    finding = judged(PAGE, f"{B}. {A.replace('reef', 'rock')}.", kind="snippet")
    assert finding.outcome == "altered"
    assert finding.note == f"in the passage “{A.replace('reef', 'rock')}”: page says reef, quote says rock"
