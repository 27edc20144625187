"""Quotes that are on their pages, and near misses that are not."""

import pytest

from citewatch.schemas.verdicts import Verdict
from citewatch.tasks.checks.quote.misses import MISS_RULES
from citewatch.tasks.checks.quote.rules import RULES
from tests.support.judging import html_page, judged

A = "The lighthouse keeper rowed out to the reef every morning"
B = "She logged the height of the swell in a green notebook"
C = "Nobody on the mainland ever asked to read those pages"
LONG = " ".join(f"On day {n} the keeper trimmed the wick and polished the lens." for n in range(1, 10))
LEAD = "According to the accounts that the harbour board published this spring, and which its auditors have now signed,"
CUT = f"{LEAD} the repairs to the outer wall cost 14,250 pounds in all"

ON_PAGE = {
    # name: (page, quote, outcome, rule)
    "plain": (f"<p>{A}.</p>", A, "verbatim", "strict_form"),
    "across paragraphs": (f"<p>{A}.</p><p>{B}.</p>", f"every morning. {B}", "verbatim", "strict_form"),
    "across table cells": (
        "<table><tr><td>Port<td>12<td>34<tr><td>Reef end<td>5<td>6 boats",
        "Port 12 34 Reef end 5 6 boats",
        "verbatim",
        "strict_form",
    ),
    "link in mid-sentence": (A.replace("reef", "<a href=/r>re<i>ef</i></a>"), A, "verbatim", "strict_form"),
    "typographic marks": (f"{A}&nbsp;— “it’s calm”…", f'{A} - "it\'s calm"...', "verbatim", "strict_form"),
    "spaced guillemets": (f"{A} «&#8239;par beau temps&#8239;» !", f'{A} "par beau temps"!', "verbatim", "strict_form"),
    "invisible characters": (
        A.replace("lighthouse", "light&shy;ho\u200buse"),
        f"\ufeff{A}\0",
        "verbatim",
        "strict_form",
    ),
    "ligature and accents": (f"{A} to ﬁnd the café", f"{A} to find the cafe\u0301", "verbatim", "strict_form"),
    "mixed direction": (
        "<p>أعلنت الشركة أن نظام \u200e<b>Linux 6.1</b>\u200f يعمل على جميع الأجهزة",
        "أعلنت الشركة أن نظام Linux 6.1 يعمل على جميع الأجهزة",
        "verbatim",
        "strict_form",
    ),
    "chinese across a line": (
        "<p>灯塔看守人每天早晨划船<br>到礁石上记录海浪的高度。",
        "看守人每天早晨划船到礁石上记录海浪",
        "verbatim",
        "strict_form",
    ),
    "thai": (
        "<p>ผู้ดูแลประภาคารพายเรือออกไปที่แนวปะการังทุกเช้าเพื่อวัดคลื่น",
        "ประภาคารพายเรือออกไปที่แนวปะการังทุกเช้า",
        "verbatim",
        "strict_form",
    ),
    "hindi": (
        "<p>वह हर सुबह नाव लेकर चट्टान तक जाती थी और लहरें गिनती थी।",
        "हर सुबह नाव लेकर चट्टान तक जाती थी और",
        "verbatim",
        "strict_form",
    ),
    "over 400 characters": (LONG, LONG, "verbatim", "strict_form"),
    "folded away": (f"<details><summary>More</summary>{A}</details>", A, "verbatim", "strict_form"),
    "in a closed tab": (f"<div role=tabpanel hidden>{A}</div>", A, "verbatim", "strict_form"),
    "the page's own ellipsis": (f"{A}... or so... they say", f"{A}... or so... they say", "verbatim", "strict_form"),
    "opens with a spaced minus": (f"At − 5 degrees {A}", f"− 5 degrees {A}", "verbatim", "strict_form"),
    "a power": (f"{A} for 10<sup>2</sup> days", f"{A} for 10² days", "verbatim", "strict_form"),
    "second place is verbatim": (f"<h1>{A.upper()}</h1><p>{A}", A, "verbatim", "strict_form"),
    "letter case": (A, A.upper(), "reformatted", "loose_form"),
    "full stop added": (f"{A} and evening", f"{A}.", "reformatted", "loose_form"),
    "the page's ellipsis in other case": (f"{A}... or so", f"{A.lower()}... or so", "reformatted", "loose_form"),
    "square metres": (f"{A} over 40 m<sup>2</sup>", f"{A} over 40 m²", "reformatted", "loose_form"),
    "fraction": (f"{A} for 1½ hours", f"{A} for 1 1/2 hours", "reformatted", "loose_form"),
    "entities": (f'{A} & "back"', f"{A} &amp;amp; &quot;back&#x22;", "reformatted", "markup_removed"),
    "escaped tags that the page shows": (f"{A} &lt;b&gt;", f"{A} &lt;b&gt;", "reformatted", "markup_removed"),
    "highlight tags": (A, A.replace("light", "<strong>light</strong>"), "reformatted", "markup_removed"),
    "markdown link": (
        A,
        A.replace("reef", '[reef](https://x.test/Reef_(sea) "Reef")'),
        "reformatted",
        "markup_removed",
    ),
    "markdown escape": (f"{A} mit Gäst*innen", f"**{A}** [mit](/a) Gäst\\*innen", "reformatted", "markup_removed"),
    "star inside a word": (f"{A} mit Gäst*innen", f"{A} [mit](/a b) *Gäst*innen*", "reformatted", "markup_removed"),
    "markdown list": (f"<ol><li>{A}<li>{B}</ol>", f"1. {A}\n2. {B}", "reformatted", "markup_removed"),
    "editor's capital": (A.lower(), A.replace("The", "[T]he"), "reformatted", "markup_removed"),
    **{
        f"omission {mark!r}": (f"{A}. {B}. {C}.", f"{A}{mark}{C}", "elided", "pieces_in_order")
        for mark in ("...", " … ", " [...] ", " (…) ", ". . . . ", ". · ")
    },
    "cut inside a word": (A, f"{A[:-3]}...", "elided", "pieces_in_order"),
    "cut at a word's end": (f"{A} and evening", f"{A}...", "elided", "loose_form"),
    "cut by the provider inside a number": (CUT, f"{CUT[: CUT.index('14,') + 4]}...", "elided", "pieces_in_order"),
    "cut by the provider inside an entity": (f"{LEAD} {A} & back", f"{LEAD} {A} &am...", "elided", "markup_removed"),
    "cut by the provider inside a link": (f"{LEAD} {A}", f"{LEAD} [{A}](https://x.te...", "elided", "markup_removed"),
    "cut by the provider just after a join": (
        f"{LEAD} {A}. {B}. {C}.",
        f"{LEAD} {A}. · Nobo...",
        "elided",
        "pieces_in_order",
    ),
    "short piece next to its neighbour": (
        f"{A} without fail, she said",
        A.replace("lighthouse", "..."),
        "elided",
        "pieces_in_order",
    ),
    "short pieces without a gap": (
        f"<p>News<p>Share<p>{A}. {B}. {C}",
        f"News · Share · {A} · {C}",
        "elided",
        "pieces_in_order",
    ),
    "long omission with a negation": (
        f"{A}, though she was not paid for it, and {B}",
        f"{A} ... {B}",
        "elided",
        "pieces_in_order",
    ),
    "editor's words": (B, B.replace("She", "[The keeper]"), "reformatted", "respelled"),
    "TeX on the page": (rf"{A} if \(\pi > 3\)", f"{A} if π > 3", "reformatted", "page_typeset"),
    "elements that touch": (
        f"<span>Harbour</span><span>news</span> {A}",
        f"Harbour news {A}",
        "reformatted",
        "spacing",
    ),
    "begins where elements touch": (f"<span>Harbour</span><span>{A}</span>", A, "reformatted", "spacing"),
    "blocks run together": (f"<p>Harbour news</p><p>{A}", f"Harbour news{A}", "reformatted", "spacing"),
    "hyphen at a line's end": (A.replace("morning", "morn-<br>ing"), A, "reformatted", "spacing"),
    "unit set close": (f"{A} for 5 km", f"{A} for 5km", "reformatted", "spacing"),
    **{
        f"insert {insert!r}": (A.replace("keeper", f"keeper{insert}"), A, "split", "insert_passed_over")
        for insert in (
            "<sup><a href=#n1>[1]</a></sup>",
            "<sup>12</sup>",
            "<sup>1</sup><sup>,</sup><sup>2</sup>",
            "[3][4]",
            " [5, 6]",
            "[citation needed]",
            "²",
            "<a href=#fn1>1</a>",
            "<span class=sr-only>(opens a window)</span>",
            "<i role=tooltip style='display: none'> tooltip</i>",
            "<noscript> Turn scripts on</noscript>",
            "<figure><figcaption>The reef at dawn.</figcaption></figure>",
            "<div>Advertisement</div>",
        )
    },
    "marker after the last word": (f"{A}<sup>4</sup> at six", A, "split", "insert_passed_over"),
    "marker after a year": (f"{A} in 1911.<sup>4</sup> {B}", f"{A} in 1911. {B}", "split", "insert_passed_over"),
    "one marker of two kept": (f"{A}.[1] {B}.[2] {C}", f"{A}.[1] {B}. {C}", "split", "insert_passed_over"),
    "marker inside a closed tab": (
        f"x<div role=tabpanel hidden>{A}<sup>1</sup> {B}</div>y",
        f"{A} {B}",
        "split",
        "insert_passed_over",
    ),
    "marker and a cut": (f"{A}.[1] {B}", f"{A}. She log...", "elided", "insert_passed_over"),
    "ruby": (
        "<ruby>灯台<rp>(</rp><rt>とうだい</rt><rp>)</rp></ruby>の<ruby>守<rt>も</rt></ruby>り人は毎朝小舟で沖の岩まで出かけた。",
        "灯台の守り人は毎朝小舟で沖の岩まで出かけた。",
        "split",
        "insert_passed_over",
    ),
}

# What the page says after A, and what the quote says in its place.
ALTERED_ENDINGS = [
    ("at 4.2 knots", "at 42 knots"), ("at 4,2 knots", "at 4.2 knots"), ("at 4.2 knots", "at 4 2 knots"),
    ("at .5 knots", "at 5 knots"), ("at −5 degrees", "at 5 degrees"), ("at 5 degrees", "at -5 degrees"),
    ("at − 5 degrees", "at 5 degrees"), ("at (-5) degrees", "at (5) degrees"), ("at -.5 degrees", "at .5 degrees"),
    ("at +5 degrees", "at -5 degrees"), ("at &lt;5 degrees", "at >5 degrees"), ("at ±5 degrees", "at 5 degrees"),
    ("for -$5 net", "for $5 net"), ("for $5 net", "for €5 net"), ("for 5% less", "for 5 less"),
    ("for 5% less", "for 5‰ less"), ("for 10<sup>2</sup> days", "for 102 days"),
    ("for 10<sup>2</sup> days", "for 10 days"), ("for 10² days", "for 102 days"),
    ("for 10<sup>-2</sup> days", "for 10² days"), ("over 5 m<sup>2</sup> of rock", "over 5 m of rock"),
    ("over 5 m² of rock", "over 5 m³ of rock"), ("for 1½ hours", "for 11/2 hours"), ("for 1/2 hour", "for 1:2 hour"),
    ("for 10–20 days", "for 10, 20 days"), ("for 10–20 days", "for 10"), ("for 10 20 days", "for 1020 days"),
    ("for <b>2</b>5 days", "for 2 5 days"), ("for 25 days", "for 2"), ("for 3.5 days", "for 3."),
    ("for 1 200 days", "for 1"), ("for 250 days", "for 25..."), ("for 2.5 days", "for 2..."),
    ("for ٣٥ days", "for ٣٦ days"), ("and was not safe", "and was safe"), ("and was unsafe", "and was safe"),
    ("as we can't", "as we can"), ("as we can’t swim far out", "as we can... swim far out"),
    ("at midnight", "at mid,..."), ("and was nowhere", "and was now here"),
    ("and is a typical one", "and is atypical one"), ("and was carefree", "and was care"),
    ("and was sugar-free", "and was sugar"), ("in the café", "in the cafe"),
    ("as in note [3] above", "as in note [4] above"), ("as in section <a href=#s>3</a> above", "as in section above"),
    ("and was [not] safe", "and was safe"), ("and was <em>not</em> safe", "and was safe"),
    ("at midnight", "at mid ..."), ("at midnight", "at mid[...]"),
    ("for 10<sup>1.5</sup> days", "for 101.5 days"), ("for 10<sup>–3</sup> days", "for 10-3 days"),
    ("at 5 s<sup>-1</sup> flat", "at 5 s1 flat"), ("at 5 s⁻¹ flat", "at 5 s¹ flat"), ("at 1e-5 bar", "at 1e5 bar"),
    ("for -US$5 net", "for US$5 net"), ("at ▲5% net", "at ▼5% net"), ("at ▲5% net", "at 5% net"),
    ("rated AA- then", "rated AA then"), ("with O blood", "with O− blood"), ("for twenty-five days", "for twenty"),
    ("约3.5万元", "约3.5"), ("as we cannot", "as we can..."), ("as it isn't", "as it is..."),
]  # fmt: skip

# What the page says before A, and how the quote begins.
ALTERED_OPENINGS = [
    ("− 5 degrees", "5 degrees"),
    ("25 million", "5 million"), ("3.5 million", "5 million"), ("1 200 times", "200 times"),
    ("10-20 times", "20 times"), ("-5 degrees", "5 degrees"), ("&lt;5 times", "5 times"), ("Non-toxic", "toxic"),
    ("<b>Un</b>safe", "safe"), ("Unsafe", "...safe"), ("Am 4. Mai", "3. Mai"), ("&lt; 5 times", "> 5 times"),
    ("二十五年", "五年"), ("Twenty-five times", "five times"),
]  # fmt: skip

# The same words after A, as a page and a quote may write them.
SAME_ENDINGS = [
    ("ещё у за\u0301мка", "еще у замка"), ("marţi şi joi", "marți și joi"), ("یک کشتی", "يك كشتي"),
    ("سه\u200cشنبه صبح", "سه شنبه صبح"), ("at 20ºC", "at 20°C"), ("for 10<sup>2</sup> days", "for 10^{2} days"),
    ("at 5 s<sup>-1</sup> flat", "at 5 s⁻¹ flat"), ("rated AA− then", "rated AA- then"),
    ("in Acme<sup>TM</sup> boots", "in Acme™ boots"), ("alone<sup>[1]</sup><sup>: 23</sup> at dawn", "alone at dawn"),
    ("<a href=/a>alone<i class=material-icons>open_in_new</i></a> at dawn", "alone at dawn"),
    ("as it’s calm.<p>Then", r"as it\u2019s calm.\nThen"), (r"to C:\new", r"to C:\new"),
    ("<h2>Tides</h2>are low", "\nTides\n=====\nare low"),
    ("毎朝早く小舟で沖の岩まで出かけた", "毎朝早く・・・沖の岩まで出かけた"),
]  # fmt: skip

NEGATIONS = [
    ("en", "is not safe", "is … safe"), ("en", "is by no means safe", "is [...] safe"),
    ("en", "isn't safe", "is... safe"), ("en", "cannot sink", "can... sink"), ("en", "is never safe", "is · safe"),
    ("de", "ist gar nicht sicher", "ist … sicher"), ("fr", "n'est pas sûr", "n'est … sûr"),
    ("es", "no es seguro", "… es seguro"), ("ru", "было не опасно", "было … опасно"),
    ("ar", "هو ليس آمنا", "هو … آمنا"),
    ("zh", "这里并不安全", "这里并……安全"), ("ja", "安全ではないと言う", "安全では…と言う"),
    (None, "é não seguro", "é … seguro"),
]  # fmt: skip

MISSES = {
    "pieces out of order": (f"{C} ... {A}", "altered", "pieces_out_of_order"),
    "one piece twice": (f"{A} ... {A}", "altered", "pieces_out_of_order"),
    "short piece far away": (f"{A} ... those pages", "altered", "short_piece_apart"),
    "scattered words": (
        "The ... keeper ... out ... the ... every ... She ... the ... of",
        "altered",
        "short_piece_apart",
    ),
    "omission not marked": (f"{A}. {C}", "altered", "words_differ"),
    "one piece invented": (f"{A} [...] and sold her boat", "altered", "words_differ"),
    "under half": (
        "The lighthouse keeper rowed away for good when a letter came from her brother abroad",
        "mostly_missing",
        "under_half",
    ),
    "invented": ("A private firm has offered to build a bridge across the sound", "missing", "chance_only"),
    "nothing in common": ("12 14 19 23 31 44 58 60 72", "missing", "chance_only"),
}


@pytest.mark.parametrize(("html", "quote", "outcome", "rule"), ON_PAGE.values(), ids=ON_PAGE)
def test_true_quote_is_on_the_page(html, quote, outcome, rule):
    finding = judged(html, quote)
    assert (finding.verdict, finding.outcome, finding.rule) == (Verdict.ON_PAGE, outcome, rule)
    assert finding.match_fraction == 1


@pytest.mark.parametrize(("on_page", "in_quote"), ALTERED_ENDINGS)
def test_changed_word_number_or_sign_is_altered(on_page, in_quote):
    finding = judged(f"<p>{A} {on_page}", f"{A} {in_quote}")
    assert finding.outcome == "altered"
    assert 0.5 <= finding.match_fraction < 1


@pytest.mark.parametrize(("on_page", "in_quote"), SAME_ENDINGS)
def test_another_way_to_write_the_same_is_on_the_page(on_page, in_quote):
    assert judged(f"<p>{A} {on_page}", f"{A} {in_quote}").verdict == Verdict.ON_PAGE


@pytest.mark.parametrize(("on_page", "in_quote"), ALTERED_OPENINGS)
def test_quote_cannot_begin_inside_a_word_or_number(on_page, in_quote):
    assert judged(f"<p>{on_page} {A}", f"{in_quote} {A}").outcome == "altered"


@pytest.mark.parametrize(("language", "on_page", "in_quote"), NEGATIONS)
def test_brief_omission_cannot_drop_a_negation(language, on_page, in_quote):
    finding = judged(html_page(f"{A} {on_page} {B}", language), f"{A} {in_quote} {B}")
    assert (finding.outcome, finding.rule) == ("altered", "negation_omitted")


def test_word_that_negates_only_in_another_language_may_be_omitted():
    assert judged(html_page(f"{A} no mar {B}", "pt"), f"{A} ... {B}").outcome == "elided"


@pytest.mark.parametrize(("quote", "outcome", "rule"), MISSES.values(), ids=MISSES)
def test_miss_is_graded(quote, outcome, rule):
    finding = judged(f"<p>{A}. {B}. {C}.</p>", quote)
    assert (finding.verdict, finding.outcome, finding.rule) == (Verdict.NOT_ON_PAGE, outcome, rule)


def test_long_quote_with_its_last_word_changed_is_altered():
    assert judged(LONG, LONG.removesuffix("lens.") + "brass.").outcome == "altered"


@pytest.mark.parametrize(
    "hiding", ["<script>'{}'</script>", "<template>{}</template>", "<a data-json='{}'>x</a>", "<!-- {} -->"]
)
def test_text_that_no_reader_sees_is_not_on_the_page(hiding):
    assert judged(f"<p>{B}</p>{hiding.format(A)}", A).verdict == Verdict.NOT_ON_PAGE


def test_every_rule_has_a_case():
    tested = {case[-1] for case in (*ON_PAGE.values(), *MISSES.values())} | {"negation_omitted"}
    tested.add("meaning_changed")  # in test_marks.py
    assert {rule.id for rule in (*RULES, *MISS_RULES)} - tested == {"pdf_flow"}  # in test_pdf.py
