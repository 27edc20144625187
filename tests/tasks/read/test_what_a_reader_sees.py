"""Quotes are judged against what a reader sees: not what is struck out or cannot be opened, and past inserts."""

import pytest

from tests.support.judging import judged
from tests.support.reading import read

HEAD, TAIL = "The ferry leaves the north quay", "as soon as the tide has turned."
QUOTE = f"{HEAD} {TAIL}"
NEXT = "Bicycles travel free on the open deck."
SCRIPT = "<script src=/site.js></script>"

SHUT = [
    "<del>{}</del>",
    "<p><s>{}</s> Sailings are suspended.",
    "<p style='text-decoration: line-through'>{}",
    "<style>.old { text-decoration-line: line-through }</style><p class=old>{}" + SCRIPT,
    "<p hidden>{}",
    "<div><p style='DISPLAY: none'>{}</div>" + SCRIPT,
    "<p style='visibility:hidden'>{}",
    "<p style='opacity:0'>{}",
    "<p style='font-size:0px'>{}",
    "<p style='position:absolute;left:-9999px'>{}",
    "<p style='height:0;overflow:hidden'>{}",
    "<p style='color:#eee;background:#eee'>{}",
    "<p style='color:white'>{}",
    "<style>/* a{b:c} */ main .x, #y { display: none }</style><main><p class=x>{}</main>",
    "<style>p{display:block} .x{display:none}</style><p class=x>{}",
    '<style>.x{display:none}</style><p class=x>{}</p><script type=application/ld+json>{"style": 1}</script>',
    "<dialog>{}</dialog>",
]

OPEN = [
    "<details><summary>When?</summary>{}</details>",
    "<p hidden=until-found>{}",
    "<button aria-controls=a>Times</button><hr><hr><p id=a hidden>{}",
    "<a href=#>Show</a><p style='display:none'>{}",
    "<div class=accordion><h3>When?</h3><p style='display:none'>{}</div>",
    "<p class=x style='display:none'>{}</p>" + SCRIPT,
    "<p id=x hidden>{}</p><script>x.hidden = false</script>",
    "<style>.x{display:none} .y:hover .x{display:block}</style><div class=y>?<p class=x>{}</div>",
    "<style>.x{display:none} :checked ~ .x{display:block}</style><input type=checkbox><p class=x>{}",
    "<style>.x{display:none} .x.on{display:block}</style><p class='x on'>{}",
    "<style>@media print { .x{display:none} }</style><p class=x>{}",
    "<style media=print>.x{display:none}</style><p class=x>{}",
    "<style>.x{opacity:0;animation:appear 1s forwards}</style><p class=x>{}",
    "<style>.x::after{display:none} .x:unknown{display:none}</style><p class=x>{}",
    "<div style='font-size:0'><p style='font-size:14px'>{}</div>",
    "<p style='opacity:0.9'>{}",
    "<div style='background:navy'><p style='color:white'>{}</div>",
    "<p class=sr-only style='left:-9999px'>{}",
]

INSIDE_A_SENTENCE = [
    "<style>.g{display:none} b:hover .g{display:inline}</style><b><span class=g>built in stone</span></b>",
    "<style>.m{float:right}</style><span class=m>It is not the one by the church.</span>",
    "<span style='position:absolute'>See the map</span>",
    "<small class=sidenote>See the map</small>",
    "(<a href=#r1>Lund 2019</a>; <a href=#r2>4</a>)",
    "<span><span>[</span><a href=/change>modifier</a> | <a href=/code>code</a><span>]</span></span>",
    "<span role=doc-pagebreak>214</span>",
    "<span hidden>never</span>",
    "<s>at noon</s>",
    "<img alt=⛴️ src=f.png>",
]

BETWEEN_PARAGRAPHS = [
    "<div class=x7><h4>Our letter</h4><p>Don't miss a sailing. Sign up today.</div>",
    "<blockquote>“as soon as the tide has turned”</blockquote>",
    "<blockquote class=pull-quote>A calm crossing</blockquote>",
    "<p><b>Lesen Sie auch:</b> <a href=/b>Die neue Fähre ist da</a>",
    "<ul><li><a href=/b>A new ferry is launched</a><li><a href=/c>Fares go up</a></ul>",
]

OF_THE_TEXT = [
    (f"{HEAD} <span style='float:left'>not</span> {TAIL}", QUOTE),
    (f"{HEAD} <span aria-hidden=true>but never</span> {TAIL}", QUOTE),
    (f"<p>{HEAD}<div class=box>not</div><p>{TAIL}", QUOTE),
    (f"{HEAD} <span hidden>not</span> {TAIL}", f"{HEAD} not {TAIL}"),
    (f"{HEAD} (<a href=/winter>in winter</a>) {TAIL}", QUOTE),
    (f"{HEAD} at <time>10:30</time> {TAIL}", f"{HEAD} at {TAIL}"),
    (f"<p>{QUOTE}<p>Dogs stay ashore.<p>{NEXT}", f"{QUOTE} {NEXT}"),
    (f"<p>{QUOTE}<blockquote>Dogs stay ashore all year.</blockquote><p>{NEXT}", f"{QUOTE} {NEXT}"),
    (f"<p>{QUOTE}<p>It is run by <a href=/b>the harbour board</a>.<p>{NEXT}", f"{QUOTE} {NEXT}"),
    (f"<p>{QUOTE}<div class=ad>Buy rope</div><p>{NEXT}", f"{QUOTE} {NEXT.replace('free', 'dear')}"),
    (f"<p>Myth: Dogs stay ashore.<p>{QUOTE}<p>Myth: {NEXT}", f"{QUOTE} {NEXT}"),
    (f"{HEAD} <a class=related rel=sponsored href=/b>in summer</a> {TAIL}", QUOTE),
    (f"<p>ANNA: {QUOTE}<p>BEN: {NEXT}", f"{QUOTE} {NEXT}"),
    (f"{HEAD} for <s>£20</s> <b>£15</b> a head", f"{HEAD} for £20"),
    (f"{HEAD} for <s>£20</s> <b>£15</b> a head", f"{HEAD} for £20 a head"),
]

NUMBERS_APART = [
    ("48<sup><a href=#n>3</a></sup>", "483"),
    ("48<a href=#n>3</a>", "483"),
    ("48.<sup>3</sup>", "48.3"),
    ("2019<sup>3</sup>", "20193"),
    ("48<span style='vertical-align:super'>3</span>", "483"),
    ("<style>.u{vertical-align:super}</style>48<span class=u>3</span>", "483"),
    ("<sup>3</sup>48", "348"),
    ("101<sub>2</sub>", "1012"),
    ("<math><msup><mn>10</mn><mn>3</mn></msup></math>", "103"),
    ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "12"),
    ("<math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "11/2"),
    ("<math><mn>2</mn><msqrt><mn>3</mn></msqrt></math>", "23"),
]

AS_SHOWN = [
    ("48<sup><a href=#n>3</a></sup>", "48"),
    ("48<a href=#n>3</a>", "48"),
    ("<b>4</b><span>8</span>", "48"),
    ("<math><msup><mn>10</mn> <mn>3</mn></msup></math>", "10³"),
    ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1/2"),
    ("<s>£20</s> <b>£15</b>", "£15"),
    ("<s>£20</s> <b>£15</b>", "£20 £15"),
    ("<img alt=ℹ️ src=i.png>", "ℹ️"),
    ("<a data-cfemail=0160416f2f75647275>[email protected]</a>", "a@n.test"),
    ("<a data-cfemail=0160416f2f75647275>[email protected]</a>", "[email protected]"),
    ("a [at] n [dot] test", "a@n.test"),
    ("<span style='direction:rtl;unicode-bidi:bidi-override'>tset.n@a</span>", "a@n.test"),
]

PARTS = ("The ferry leaves", "the north quay as soon", "as the tide has turned.")
LABELLED_LINES = {
    "times": ("text/html", "<p><a href=?t=1>0:0{n}</a> {part}"),
    "times on lines of their own": ("text/html", "<div>00:01:0{n}</div><div>{part}</div>"),
    "times inside a paragraph": ("text/html", "<span class=t>1:0{n}</span> {part} "),
    "one speaker": ("text/html", "<p><b>Dr Lund:</b> {part}"),
    "one speaker with times": ("text/html", "<p>Lund (00:0{n}): {part}"),
    "one speaker by markup": ("text/html", "<p><i class=speaker>Lund</i> {part}"),
    "numbers of lines": ("text/html", "<span class=n>{n}</span>{part}<br>"),
    "numbers in cells": ("text/html", "<table><tr><td class=n>{n}<td>{part}</table>"),
    "SubRip": ("text/plain", "{n}\r\n00:00:0{n},000 --> 00:00:0{n},900\r\n<i>{part}</i>\r\n\r\n"),
    "WebVTT": ("text/vtt", "00:0{n}.000 --> 00:0{n}.900 align:start\n<v Lund>{part}\n\n"),
    "times in plain text": ("text/plain", "[00:0{n}] {part}\n"),
    "pages of plain text": ("text/plain", "Harbour rules\n\n{part}\n\n[Page {n}]\n\f\n"),
}


def verdict(body, quote, content_type="text/html"):
    return judged(read(body, f"{content_type}; charset=utf-8", floor=0), quote).verdict


@pytest.mark.parametrize("markup", SHUT)
def test_text_that_is_struck_out_or_cannot_be_opened_confirms_nothing(markup):
    assert verdict(f"<p>{NEXT * 4}</p>" + markup.replace("{}", QUOTE), QUOTE) == "not_on_page"


@pytest.mark.parametrize("markup", OPEN)
def test_text_that_a_reader_can_open_is_on_the_page(markup):
    assert verdict(f"<p>{NEXT * 4}</p>" + markup.replace("{}", QUOTE), QUOTE) == "on_page"


@pytest.mark.parametrize("insert", INSIDE_A_SENTENCE)
def test_insert_inside_a_sentence_is_passed_over(insert):
    assert verdict(f"<p>{HEAD} {insert} {TAIL}", QUOTE) == "on_page"


@pytest.mark.parametrize("box", BETWEEN_PARAGRAPHS)
def test_box_between_paragraphs_is_passed_over(box):
    assert verdict(f"<p>{QUOTE}</p>{box}<p>{NEXT}</p>", f"{QUOTE} {NEXT}") == "on_page"


@pytest.mark.parametrize(("html", "quote"), OF_THE_TEXT)
def test_words_of_the_text_and_negations_are_never_passed_over(html, quote):
    assert verdict(html, quote) == "not_on_page"


@pytest.mark.parametrize(("markup", "run_together"), NUMBERS_APART)
def test_digits_set_apart_do_not_run_into_one_number(markup, run_together):
    assert verdict(f"{HEAD} with {markup} {TAIL}", f"{HEAD} with {run_together} {TAIL}") == "not_on_page"


@pytest.mark.parametrize(("markup", "shown"), AS_SHOWN)
def test_quote_of_what_is_shown_is_on_the_page(markup, shown):
    assert verdict(f"{HEAD} with {markup} {TAIL}", f"{HEAD} with {shown} {TAIL}") == "on_page"


@pytest.mark.parametrize(("content_type", "line"), LABELLED_LINES.values(), ids=LABELLED_LINES)
def test_labels_of_lines_are_passed_over_but_words_are_not(content_type, line):
    body = "".join(line.format(n=n, part=part) for n, part in enumerate(PARTS, 1))
    assert verdict(body, QUOTE, content_type) == "on_page"
    assert verdict(body, QUOTE.replace("north ", ""), content_type) == "not_on_page"


def test_struck_out_markdown_confirms_nothing():
    assert verdict(f"# Ferry\n\n~~{QUOTE}~~ {NEXT}", QUOTE, "text/markdown") == "not_on_page"


def test_evidence_is_the_passage_as_the_markup_has_it():
    html = f"<p>{NEXT} a [at] n<p>{HEAD} <span class=sidenote>See the map</span> {TAIL} {NEXT}"
    assert judged(html, QUOTE).passage == f"{HEAD} See the map {TAIL}"
