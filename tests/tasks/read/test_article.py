import pytest

from citewatch.tasks.read.article import article_text
from tests.support.reading import paragraphs, sentence, site_page


@pytest.mark.parametrize("oddity", ["", "\x0b\x01", "<?xml version='1.0' encoding='utf-8'?>"])
def test_article_comes_without_its_menu(oddity):
    lines = article_text(oddity + site_page(paragraphs(5) + oddity)).split("\n")
    assert f"{sentence(8)} {sentence(9)}" in lines
    assert not any("Fruit topic" in line for line in lines)


@pytest.mark.parametrize("html", ["", " ", "<!-- -->", "<script>pears()</script>", "<frameset></frameset>"])
def test_page_without_text_has_no_article(html, caplog):
    assert article_text(html) == ""
    assert caplog.text == ""
