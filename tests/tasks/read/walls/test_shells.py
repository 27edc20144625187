import pytest

from tests.support.reading import URL, paragraphs, read, site_page

SITE = "https://orchard.test"
STORY = f"<h1>Pear harvest</h1>{paragraphs(12)}"
PAPER = "<meta name=citation_pdf_url content=/pdf/7>"


def around(inside, head=""):
    return site_page(f"<h1>Pear harvest</h1>{inside}<h2>About us</h2>{paragraphs(6, 70)}", head=head)


def rest_of(page):
    return page.rest and (page.rest.via, page.rest.url)


@pytest.mark.parametrize(
    ("html", "via", "url"),
    [
        (around("", "<meta http-equiv=Refresh content=\"3;URL='/pears'\">"), "redirect", f"{SITE}/pears"),
        (around("<script> window.location.href = '/pears';</script>"), "redirect", f"{SITE}/pears"),
        (around("<iframe src=/story style='height: 90vh'></iframe>"), "frame", f"{SITE}/story"),
        ("<frameset><frame src=/a><frame src=/b name=Main><frame src=/c></frameset>", "frame", f"{SITE}/b"),
        ("<frameset><frame src=/a><frame src=//host.test/b></frameset>", "frame", "https://host.test/b"),
        (around("<object data=/get/7 type=application/pdf></object>"), "pdf", f"{SITE}/get/7"),
        (around("<iframe src='/pdfjs/viewer.html?file=%2Fa.pdf#page=2'></iframe>"), "pdf", f"{SITE}/a.pdf"),
        (site_page(f"<h1>On pears</h1>{paragraphs(7)}", head=PAPER), "pdf", f"{SITE}/pdf/7"),
        ("<div id=root></div><script src=/app.js></script>", "script", None),
    ],
)
def test_shell_says_where_its_document_is(html, via, url):
    page = read(html)
    assert (page.is_shell, rest_of(page)) == (True, (via, url))


@pytest.mark.parametrize(
    ("html", "rest"),
    [
        (site_page(f"{STORY}<embed src=/table.pdf>"), ("pdf", f"{SITE}/table.pdf")),
        (site_page(paragraphs(50), head=PAPER), ("pdf", f"{SITE}/pdf/7")),
        (around("<iframe src=/weather height=200></iframe>"), None),
        (around("<iframe src=/video/7 height=600></iframe>"), None),
        (around("<iframe src=//charts.test/7 height=600></iframe>"), None),
        (around("", "<meta http-equiv=refresh content='600; url=/'>"), None),
        (around("<script>if (small) location.href = '/mobile'</script>"), None),
        (site_page(STORY, head="<noscript><meta http-equiv=refresh content='0; url=/plain'></noscript>"), None),
    ],
)
def test_page_with_a_text_of_its_own_is_no_shell(html, rest):
    page = read(html)
    assert (page.unreadable, page.is_shell, rest_of(page)) == (None, False, rest)


@pytest.mark.parametrize(
    ("cited", "link", "turns"),
    [
        (URL, f"<a rel=next href={URL}/2>On</a>", True),
        (URL, f"<a href={URL}?page=2>Weiter</a>", True),
        (f"{URL}/", f"<link rel=next href={URL}/page/2/>", True),
        (f"{URL}?utm_source=chat", f"<a href={URL}/seite-2>Weiter</a>", True),
        (f"{URL}.html", f"<a href={URL}_2.html>[2]</a>", True),
        (f"{URL}_2.html", f"<a href={URL}_3.html>3</a>", True),
        (f"{URL}-10", f"<a href={URL}-10/2>2</a>", True),
        (f"{URL}/2", f"<a href={URL}/3>3</a>", True),
        (f"{SITE}/t.php?id=4&page=2", f"<a href={SITE}/t.php?page=3&id=4>Next</a>", True),
        (f"{SITE}/t.php?id=4", f"<a href={SITE}/t.php?page=2&id=5>Next</a>", False),
        (URL, f"<a href={URL}?page=3>3</a>", False),
        (URL, f"<a rel=next href={SITE}/news/2024/plum-harvest>Next</a>", False),
        (URL, f"<a rel=next href={URL}-2>Pear harvest, a year on</a>", False),
        (URL, f"<a href={URL}/comment-page-2>2</a>", False),
        (f"{SITE}/issues/7", f"<a rel=next href={SITE}/issues/8>Next issue</a>", False),
        (f"{SITE}/?p=1", f"<a rel=next href={SITE}/?p=2>Next post</a>", False),
    ],
)
def test_next_page_is_the_same_address_with_the_next_number(cited, link, turns):
    target = link.partition("href=")[2].partition(">")[0]
    assert rest_of(read(site_page(STORY + link), url=cited)) == (("next_page", target) if turns else None)


def test_other_walls_lead_nowhere():
    assert read(around("<embed src=/a.pdf>"), status=404).rest is None
    assert read(site_page("<h1>Page not found</h1><a href=?page=2>2</a>")).rest is None
