"""Refusals, unreadable pages, artefacts, evidence and batches."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from citewatch.schemas.pages import Page, Unreadable
from citewatch.schemas.verdicts import Verdict
from citewatch.tasks.checks.quote import judge
from citewatch.tasks.checks.quote.judge import QuotedPage, judge_pages
from tests.support.judging import URL, html_page, judged

SENTENCE = "The tide ran at 4.2 knots past the outer buoy on Monday."
PAGE = f"<h1>Notices</h1><p>Boats stayed in. {SENTENCE} It eased by dusk.</p>"
TEASER = replace(html_page(PAGE), unreadable=Unreadable("paywall", "teaser", "an offer to subscribe"))


@pytest.mark.parametrize(
    ("quote", "outcome"),
    [
        (None, "no_quote"),
        ("", "too_short"),
        ("The tide ran at 4.2 knots past", "too_short"),
        ("The - tide - ran - at - 4.2 - knots ...", "too_short"),
        ("灯塔看守人每天早晨划船", "too_short"),
        ("\0 \x01 \ud800 \u200b . , ; : ! ?", "too_short"),
    ],
)
def test_link_and_short_quote_are_refused_whatever_the_page(quote, outcome):
    on_readable, on_wall = judged(PAGE, quote), judged(TEASER, quote)
    assert {(finding.verdict, finding.outcome) for finding in (on_readable, on_wall)} == {(Verdict.REFUSED, outcome)}
    assert "paywall" in on_wall.note
    assert "unreadable" not in on_readable.note


def test_eight_words_are_enough():
    assert judged(PAGE, "The tide ran at 4.2 knots past the").verdict == Verdict.ON_PAGE


@pytest.mark.parametrize(
    ("quote", "note"),
    [(SENTENCE, "an offer to subscribe; seen in the preview"), (SENTENCE.replace("4.2", "5"), "an offer to subscribe")],
)
def test_teaser_neither_confirms_nor_refutes(quote, note):
    finding = judged(TEASER, quote)
    assert (finding.verdict, finding.outcome, finding.rule, finding.note) == ("unreadable", "paywall", "teaser", note)
    assert finding.match_fraction is None


def test_page_without_text_keeps_its_reason():
    assert judged(Page(unreadable=Unreadable("http_403", "status", "HTTP 403")), SENTENCE).outcome == "http_403"


@pytest.mark.parametrize(
    ("quote", "is_artefact"),
    [
        (SENTENCE, False),
        (f"Boats stayed in.\n\n{SENTENCE}", False),
        (f"{SENTENCE} See berth #4 and C# too.", False),
        (f"# Notices {SENTENCE}", True),
        (f"Repository: harbour/tides {SENTENCE}", True),
        (SENTENCE.replace(" past", "\npast"), True),
        (SENTENCE.replace(" past", " \r\n past"), True),
    ],
)
def test_providers_rendering_is_flagged(quote, is_artefact):
    assert judged(PAGE, quote).artefact is is_artefact


def test_match_shows_the_pages_own_words():
    finding = judged(PAGE, SENTENCE.upper())
    assert (finding.passage, finding.diff) == (SENTENCE, None)


def test_miss_shows_the_closest_passage_and_a_word_diff():
    finding = judged(PAGE, SENTENCE.replace("4.2", "42"))
    assert (finding.passage, finding.note) == (SENTENCE, "page says 4.2, quote says 42")
    rest = "knots past the outer buoy on Monday."
    assert json.loads(finding.diff) == [["The tide ran at", "The tide ran at"], ["4.2", "42"], [rest, rest]]


@pytest.mark.parametrize(
    ("quote", "note"),
    [
        (SENTENCE.replace("ran", "never ran"), "quote adds never"),
        (SENTENCE.replace("outer ", ""), "quote leaves out outer"),
        (SENTENCE.replace("The", "A"), "page says The, quote says A"),
        (SENTENCE.replace("Monday", "Friday"), "page says Monday, quote says Friday"),
        ("The tide ran at 42 knots past the outer bu...", "page says 4.2, quote says 42"),
        ("The tide ran at 4.2 knots ... while gulls slept ashore", "quote adds while gulls slept ashore"),
    ],
)
def test_note_names_what_differs(quote, note):
    assert judged(PAGE, quote).note == note


def test_evidence_is_fit_to_store_whatever_the_quote_holds():
    finding = judged(PAGE, SENTENCE.replace("4.2", "4\0\x1b[2J\ud800x"))
    assert finding.outcome == "altered"
    assert finding.note.isprintable()
    assert "".join(words for change in json.loads(finding.diff) for words in change).isprintable()


@pytest.mark.parametrize(
    ("url", "start"),
    [(URL, f"{URL}#:~:text="), (f"{URL}#top", f"{URL}#top:~:text="), (f"{URL}#:~:text=old", f"{URL}#:~:text=")],
)
def test_link_keeps_the_address_and_escapes_the_directives_syntax(url, start):
    quote = "One well-known, small R&D yard built all nine"
    assert (
        judged(quote, quote, url).passage_link
        == start + "One%20well%2Dknown%2C%20small%20R%26D%20yard%20built%20all%20nine"
    )


def test_batch_keeps_each_quote_with_its_page_in_any_thread():
    sentences = [SENTENCE.replace("4.2", str(n)) for n in range(4)]
    cases = [QuotedPage(URL, html_page(own), [None, *sentences, own]) for own in sentences] + [
        QuotedPage(URL, Page(), [])
    ]
    expected = [
        ["no_quote", *("verbatim" if s == own else "altered" for s in sentences), "verbatim"] for own in sentences
    ]
    with ThreadPoolExecutor(3) as pool:
        for findings in pool.map(judge_pages, [cases] * 6):
            assert [[finding.outcome for finding in row] for row in findings] == [*expected, []]
    assert judge_pages([]) == []


@pytest.mark.parametrize(
    ("html", "passage"),
    [
        (f"<h1>{SENTENCE.upper()}</h1><p>{SENTENCE}</p>", SENTENCE),
        (f"<p>Çà, 梨! {SENTENCE.lower()} {'Boats stayed in. ' * 40}{SENTENCE}</p>", SENTENCE),
    ],
)
def test_verbatim_passage_is_preferred_to_an_earlier_reformatted_one(html, passage):
    finding = judged(html, SENTENCE)
    assert (finding.outcome, finding.passage) == ("verbatim", passage)


def test_exact_letters_inside_another_word_do_not_make_a_quote_verbatim():
    quote = "safe for boats of any size in the winter"
    assert judged(f"<p>It is un{quote}.</p><p>{quote.upper()}</p>", quote).outcome == "reformatted"


@pytest.mark.parametrize(
    ("offsets", "quote", "real", "stubbed"),
    [
        ("[1], [0]", SENTENCE.replace("tide", "wind"), "words_differ", "strict_form"),
        ("[], []", SENTENCE, "strict_form", "spacing"),
        ("[], []", f"**{SENTENCE}** &amp;lt;b&amp;gt;", "markup_removed", "spacing"),
        ("[1], []", SENTENCE, "strict_form", "loose_form"),
    ],
    ids=["always true", "always false", "always false, with markup", "never strict"],
)
def test_duckdbs_match_decides_whole_quotes(monkeypatch, offsets, quote, real, stubbed):
    assert judged(SENTENCE, quote).rule == real
    real_sql = judge.statement("steps/match_quotes").rstrip(";\n")
    monkeypatch.setattr(judge, "statement", lambda name: f"SELECT {offsets} FROM ({real_sql})")
    assert judged(SENTENCE, quote).rule == stubbed


def test_judging_loads_no_heavy_library():
    script = (
        "import sys; from tests.support.judging import judged; judged('a b c d e f g h', 'a b c d e f g h');"
        "print([name for name in ('pandas', 'numpy', 'pyarrow', 'pypdfium2') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"
