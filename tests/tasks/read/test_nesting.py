from selectolax.lexbor import LexborHTMLParser

from citewatch.tasks.read.nesting import limit_nesting
from tests.support.reading import paragraphs, read, sentence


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
