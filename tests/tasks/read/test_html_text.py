"""The text of HTML and markdown, and the limit on nesting."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from citewatch.tasks.read.html_text import limit_nesting, markdown_text, visible_text
from tests.support.reading import paragraphs, read, sentence

TEXTS = {
    "blocks are lines": ("<h1>One</h1>two<p>three\n  four</p>five", "One\ntwo\nthree four\nfive"),
    "inline elements stand inside words": ("un<b>bro</b>k<!-- c -->en", "unbroken"),
    "line breaks": ("a<br>b<hr>c", "a\nb\nc"),
    "cells and options": (
        "<table><tr><td>1<td>2<tr><th>3</table>4<select><option>5<option>6</select>7",
        "1\n2\n3\n4\n5\n6\n7",
    ),
    "never shown": (
        "<title>t</title>a<script>s</script><style>y</style><template>t</template><iframe>i</iframe>b",
        "ab",
    ),
    "picture's own labels": ("a <svg><title>t</title><desc>d</desc><style>s</style><text>b</text></svg>", "a b"),
    "formula's source": ("<math><semantics><mi>x</mi><annotation>\\tex</annotation></semantics></math>", "x"),
    "shadow root in markup": ("<x-a><template shadowrootmode=open><p>a<script>s</script></template></x-a>b", "a\nb"),
    "shown without scripts": ("<body><noscript><p>a</p></noscript>", "a"),
    "broken markup": ("<p><b>a<p>b</i></b></div><table>c<td>d", "a\nbc\nd"),
    "text after the end": ("<body>a</body></html><p>b", "a\nb"),
    "deep nesting": ("<div><span>" * 2000 + "a", "a"),
    "power": ("10<sup>-3</sup> m<sup>2</sup> 1<sup>st</sup>", "10⁻³ m2 1st"),
    "our own marks": ("a\ufdd1 b\ufdd0 c", "a b c"),
    "frames": ("<frameset><frame src=a></frameset>", ""),
    "nothing": ("", ""),
}


@pytest.mark.parametrize(("html", "text"), TEXTS.values(), ids=TEXTS)
def test_text_is_what_a_browser_shows(html, text):
    assert visible_text(LexborHTMLParser(html)).text == text


@pytest.mark.parametrize(
    ("html", "inserts"),
    [
        ("word<sup> 1 </sup> next", ["1"]),
        ("in 1911<sup>2</sup> or 12<sup>2</sup> km<sup>2</sup> 4<sup>th</sup>", ["²"]),
        ("<p>a</p> <figure> <img> <figcaption> b c </figcaption> d </figure> <p>e", ["b c", "b c\nd"]),
        ("a <button> <i></i> </button> b", []),
        ("a <span class=overflow-hidden>b</span> <span style='border:none'>c</span>", []),
    ],
)
def test_inserts_are_located_in_the_text(html, inserts):
    visible = visible_text(LexborHTMLParser(html))
    assert [visible.text[start:end] for start, end in visible.inserts] == inserts
    assert visible.text == "\n".join(" ".join(line.split()) for line in visible.text.splitlines())


def test_seams_are_where_elements_touch_but_never_inside_a_number():
    assert visible_text(LexborHTMLParser("<a>Home</a><a>News</a> <b>2</b>5 <i>a</i>, b")).seams == (4,)


def test_elements_stay_for_later_rules():
    tree = LexborHTMLParser("<main><form><input type=password></form><p hidden>a</p></main>")
    visible_text(tree)
    assert [node.tag for node in tree.css("main *")] == ["form", "input", "p"]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("# Tides\n\nA **high** [tide](https://x.test) &amp;\n`surge`.", "Tides\nA high tide & surge."),
        ("- one\n- two\n\n| a | b |\n|---|---|\n| 1 | 2 |", "one\ntwo\na\nb\n1\n2"),
        ("Returns List<Tide> for <your port><br>now", "Returns List<Tide> for <your port>\nnow"),
        ("a <!-- draft --> b\n\n<script>c</script>", "a b"),
        ("Calm[^1] seas.\n\n[^1]: Mostly.", "Calm[^1] seas.\n1: Mostly."),
    ],
)
def test_markdown_is_read_as_rendered(source, text):
    assert markdown_text(source).text == text


def test_named_footnote_marker_is_an_insert():
    visible = markdown_text("Calm[^why] seas.")
    assert [visible.text[start:end] for start, end in visible.inserts] == ["[^why]"]


def test_depth_is_bounded_and_what_follows_stays_outside():
    tree = LexborHTMLParser(limit_nesting("<div title='>'>" * 6000 + "<p>deep</p>" + "</div>" * 6000 + "<p>after</p>"))
    assert len(tree.css("div")) == 256
    assert tree.css_first("body > p").text() == "after"


def test_wide_page_is_left_alone():
    html = "<div><span>pear</span></div>" * 6000
    assert limit_nesting(html) == html


def test_deep_text_keeps_its_words_and_lines():
    page = read("<div><b>" * 20_000 + "<div>un<b>ripe</b></div><div>pears</div>" + paragraphs(8))
    assert page.unreadable is None
    assert page.visible.text.startswith(f"unripe\npears\n{sentence(0)}")
