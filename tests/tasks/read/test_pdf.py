from concurrent.futures import ThreadPoolExecutor

import pytest

from citewatch.schemas.pages import Format, Page
from citewatch.tasks.read.pdf import pdf_text
from tests.support.judging import URL, judged
from tests.support.pdfs import accented, field, glyphs, lines, pdf, scan, stamp

FILLER = ["The board met in the customs house and heard the usual reports."] * 6
HEAD, TAIL = "The dredger cleared the inner channel before the", "herring fleet came home in the autumn."
QUOTE = f"{HEAD} {TAIL}"
NOTE = lines("1 See the minutes of the meeting in May", y=90, size=8)
LEFT = [
    "The dredger cleared the inner",
    "channel before the herring fleet",
    "came home in the autumn, and",
    "the pilots were glad of the depth.",
]
RIGHT = [
    "dues were raised by a tenth to",
    "pay for the work, which nobody",
    "on the quay had asked for, and",
    "a petition went round the inns.",
]
COLUMNS = [
    lines(row[k], x=60 + 250 * k, y=700 - 14 * n) for n, row in enumerate(zip(LEFT, RIGHT, strict=True)) for k in (0, 1)
]
TABLE = [
    [
        lines("Inner channel", "Outer bar"),
        lines("Dredged in May and June", "Left alone", x=200),
        lines("Safe at low tide", "Closed to all boats", x=400),
    ]
]


def frame(number):
    return [lines("Harbour Board Annual Report", y=770), lines(f"Page {number}", y=40)]


FOUND = {
    # name: (pages, quote, rule)
    "across lines": ([[lines(HEAD, TAIL)]], QUOTE, "strict_form"),
    "hyphenated": ([[lines(f"{HEAD} her-", TAIL[3:])]], QUOTE, "strict_form"),
    "own hyphen at a line's end": (
        [[lines(f"{HEAD} long-", f"awaited {TAIL}")]],
        f"{HEAD} long-awaited {TAIL}",
        "spacing",
    ),
    "letters set wide": ([[lines(HEAD.replace("dredger", "d r e d g e r"), TAIL)]], QUOTE, "spacing"),
    "raised marker": ([[lines(HEAD.replace("channel", "channel^12^"), TAIL)]], QUOTE, "insert_passed_over"),
    "power": ([[lines(f"{HEAD} 10^3^ boats")]], f"{HEAD} 10³ boats", "strict_form"),
    "page break with running heads": (
        [[lines(*FILLER, HEAD), NOTE, *frame(1)], [*frame(2), lines(TAIL, *FILLER)]],
        QUOTE,
        "insert_passed_over",
    ),
    "head that only the second page has": (
        [[lines(*FILLER, QUOTE)], [lines("Harbour Board", "Minutes", y=770), lines("Nobody was hurt.", *FILLER)]],
        f"{QUOTE} Nobody was hurt.",
        "insert_passed_over",
    ),
    "hyphen at a page break": (
        [[lines(*FILLER, f"{HEAD} her-"), *frame(1)], [*frame(2), lines(TAIL[3:], *FILLER)]],
        QUOTE,
        "insert_passed_over",
    ),
    "page break between sentences": (
        [[lines(*FILLER, QUOTE), *frame(1)], [*frame(2), lines("Nobody was hurt.", *FILLER)]],
        f"{QUOTE} Nobody was hurt.",
        "insert_passed_over",
    ),
    "box between columns": (
        [[lines(*FILLER, HEAD), lines("Tonnage by year, in thousands", y=300), lines(TAIL, x=380)]],
        QUOTE,
        "pdf_flow",
    ),
    "numbers in the margin": (
        [
            [
                lines(*FILLER[:3]),
                lines("4", x=30, y=658.75),
                lines(HEAD, y=658.75),
                lines("5", x=30, y=645),
                lines(TAIL, y=645),
            ]
        ],
        QUOTE,
        "pdf_flow",
    ),
    "watermark": ([[lines(HEAD), stamp("DO NOT COPY"), lines(TAIL, y=686)]], QUOTE, "strict_form"),
    "columns stored row by row": ([COLUMNS], " ".join(LEFT), "strict_form"),
    "table stored column by column": (TABLE, "Inner channel Dredged in May and June Safe at low tide", "pdf_flow"),
    "accents as glyphs": ([[lines(HEAD), accented("caf", "´", "e", y=686)]], f"{HEAD} café", "strict_form"),
    "ligatures by private names": (
        [[glyphs(*"a \uf002eet of \uf001ve is in at six to-day")]],
        "a fleet of five is in at six to-day",
        "spacing",
    ),
    "filled field": ([[lines("Work done:"), field(QUOTE)]], QUOTE, "strict_form"),
    "minus at a line's end": (
        [[lines(f"{HEAD} frost of -", "5 degrees")]],
        f"{HEAD} frost of -5 degrees",
        "strict_form",
    ),
    "underlined text": ([[lines(HEAD, TAIL), lambda canvas: canvas.line(60, 698, 160, 698)]], QUOTE, "strict_form"),
    "white text on a dark box": (
        [
            [
                lambda canvas: canvas.rect(0, 600, 600, 200, fill=1),
                lambda canvas: canvas.setFillGray(1),
                lines(HEAD, TAIL),
            ]
        ],
        QUOTE,
        "strict_form",
    ),
    "numbered lines": (
        [[lines(*(f"{n} {line}" for n, line in enumerate([*FILLER, HEAD, TAIL, *FILLER], 1)))]],
        QUOTE,
        "insert_passed_over",
    ),
}

NOT_FOUND = {
    "a line left out": ([[lines(HEAD, "storm, but never before the", TAIL)]], QUOTE),
    "a word left out after the page break": (
        [[lines(*FILLER, HEAD), *frame(1)], [*frame(2), lines(f"last {TAIL}")]],
        QUOTE,
    ),
    "a power flattened": ([[lines(f"{HEAD} 10^3^ boats")]], f"{HEAD} 103 boats"),
    "a minus at a line's end dropped": ([[lines(f"{HEAD} frost of -", "5 degrees")]], f"{HEAD} frost of 5 degrees"),
    "a note run into a year": ([[lines(f"{HEAD} 2019^3^ boats")]], f"{HEAD} 20193 boats"),
    "across two columns": ([COLUMNS], f"{LEFT[1]} {RIGHT[1]}"),
    "cells of two rows": (TABLE, "Inner channel Dredged in May and June Closed to all boats"),
    "invisible text": ([[lines(*FILLER), lines(HEAD, TAIL, y=300, invisible=True)]], QUOTE),
    "white text": ([[lines(*FILLER), lambda canvas: canvas.setFillGray(1), lines(HEAD, TAIL, y=300)]], QUOTE),
    "struck-out text": ([[lines(HEAD, TAIL), lambda canvas: canvas.line(60, 703.3, 160, 703.3)]], QUOTE),
    "two numbers joined": ([[lines(f"{HEAD} 10", "3 boats")]], f"{HEAD} 103 boats"),
}

UNREADABLE = {
    "pdf_no_text": pdf([scan]),
    "pdf_partial_text": pdf([lines(*FILLER)], [scan, lines("2")], [scan]),
    "pdf_recognised_text": pdf([scan, lines(*FILLER, invisible=True)]),
    "pdf_garbled_text": pdf([lines("Ñîâåò ïîðòà ñîáðàëñÿ", "!\"# $%&' ()*+ ,-./")]),
    "pdf_locked": pdf([lines(*FILLER)], password="secret"),
    "pdf_broken": b"%PDF-1.7\n1 0 obj",
}


def pdf_page(pages):
    return Page(pdf_text(pdf(*pages)), format=Format.PDF)


@pytest.mark.parametrize(("pages", "quote", "rule"), FOUND.values(), ids=FOUND)
def test_true_quote_is_found(pages, quote, rule):
    finding = judged(pdf_page(pages), quote)
    assert (finding.verdict, finding.rule) == ("on_page", rule)


@pytest.mark.parametrize(("pages", "quote"), NOT_FOUND.values(), ids=NOT_FOUND)
def test_changed_quote_is_not_found(pages, quote):
    assert judged(pdf_page(pages), quote).verdict == "not_on_page"


def test_evidence_names_the_page_counting_blank_ones():
    finding = judged(pdf_page([[lines(*FILLER)], [], [lines(HEAD, TAIL)], []]), QUOTE)
    assert (finding.pdf_page, finding.passage_link, finding.passage) == (3, f"{URL}#page=3", QUOTE)


@pytest.mark.parametrize("rule", UNREADABLE)
def test_text_layer_that_cannot_be_trusted_is_unreadable(rule):
    unreadable = pdf_text(UNREADABLE[rule])
    assert (unreadable.outcome, unreadable.rule) == ("pdf_without_text", rule)


@pytest.mark.parametrize(
    "letters",
    [[*"e\x1ecient sta\x1bed o\x1eces"], [*"םולש ץרא ןמז"[::-1]], [*"\ue001\ue002\ue003 ab"]],
    ids=["lost ligatures", "words backwards", "private code points"],
)
def test_glyphs_that_name_the_wrong_letters_are_garbled(letters):
    assert pdf_text(pdf([glyphs(*letters)])).rule == "pdf_garbled_text"


def test_arabic_ligature_is_read_in_order():
    assert pdf_text(pdf([glyphs("م", "لا", "س")])).text == "سلام"


def test_picture_on_the_cover_does_not_make_a_report_unreadable():
    assert QUOTE in pdf_text(pdf([scan], [lines(HEAD, TAIL)], [lines(*FILLER)])).text


def test_threads_may_read_at_once():
    body = pdf(*[[lines(*FILLER)]] * 3)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(pdf_text, [body] * 16)) == {pdf_text(body)}


@pytest.mark.parametrize(
    ("between", "later"),
    [(["not very large"], TAIL), (["storms set in.", *FILLER], TAIL.capitalize())],
    ids=["its negation", "its real end"],
)
def test_what_lies_between_blocks_is_not_passed_over_if_it_is_of_the_sentence(between, later):
    body = pdf([lines(*FILLER, HEAD), lines(*between, y=500), lines(later, y=300)])
    assert judged(Page(pdf_text(body), format=Format.PDF), QUOTE).outcome == "altered"
