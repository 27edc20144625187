import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewatch.schemas.verdicts import VERDICT_OF
from tests.support import pdfs
from tests.support.reading import URL, paragraphs, read, sentence, site_page

ARTICLE = site_page(paragraphs(8))
TEXT = "\n\n".join(sentence(n).replace(", ", ",\r\n") for n in range(16))
MARKDOWN = "# Pears\n\nSee [the press](/press).\n\n" + TEXT.replace("orchard", "**orchard**")


def pdf(lines):
    return pdfs.pdf([pdfs.lines(*map(sentence, range(lines)))])


def test_failed_fetch_keeps_its_outcome_and_detail():
    wall = read(ARTICLE, status=None, failure="timeout", detail="no reply in 20 s").unreadable
    assert (wall.outcome, wall.seen) == ("timeout", "no reply in 20 s")


@pytest.mark.parametrize(
    ("status", "headers", "body", "outcome", "seen"),
    [
        (404, {}, ARTICLE, "http_404", "HTTP 404 Not Found, titled “Pear harvest"),
        (403, {"cf-mitigated": "challenge"}, "", "http_403", "cf-mitigated: challenge"),
        (405, {"x-amzn-waf-action": "captcha"}, "", "http_405", "x-amzn-waf-action: captcha"),
        (999, {}, "", "http_999", "bots"),
        (302, {}, ARTICLE, "http_302", "Found"),
        (304, {}, "", "http_304", "Not Modified"),
        (204, {}, "", "http_204", "No Content"),
        (202, {}, "", "http_202", "Accepted"),
        (42, {}, ARTICLE, "network", "HTTP 42"),
        (202, {"x-amzn-waf-action": "challenge"}, ARTICLE, "bot_wall", "x-amzn-waf-action"),
        (206, {"content-range": "bytes 0-99/5000"}, ARTICLE, "cut_off", "206"),
        (200, {}, " \n", "too_little_text", "no body"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_status_and_headers_outrank_the_body(status, headers, body, outcome, seen):
    wall = read(body, status=status, headers=headers.items()).unreadable
    assert wall.outcome == outcome
    assert seen in wall.seen


@pytest.mark.parametrize(
    ("status", "headers"), [(202, {}), (203, {}), (None, {}), (206, {"content-range": "bytes 0-4999/5000"})]
)
def test_whole_document_is_read_under_an_unusual_status(status, headers):
    assert read(ARTICLE, status=status, headers=headers.items()).unreadable is None


@pytest.mark.parametrize(
    ("body", "content_type", "expected"),
    [
        (ARTICLE, "text/plain", "html"),
        (ARTICLE, "application/pdf", "html"),
        (ARTICLE, "image/png", "html"),
        (ARTICLE.encode("utf-16"), None, "html"),
        (paragraphs(8), None, "html"),
        ("Warning: bad include on line 3" + ARTICLE, "text/html", "html"),
        ("<?xml version='1.0'?><!-- pears -->" + ARTICLE, "application/xml", "html"),
        (ARTICLE.replace("<head>", "<head><script src='a.js'/><title/>"), "application/xhtml+xml", "html"),
        (TEXT, "text/plain", "text"),
        ("A PDF begins with %PDF-1.4\n\n" + TEXT, "application/octet-stream", "text"),
        (MARKDOWN, "text/markdown", "markdown"),
        (MARKDOWN, "text/plain", "markdown"),
        (MARKDOWN, "text/html", "markdown"),
        (pdf(16), "text/html", "pdf"),
        (b"stray output\n" + pdf(16), "application/octet-stream", "pdf"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_format_goes_by_the_content(body, content_type, expected):
    page = read(body, content_type)
    assert (page.format, page.unreadable) == (expected, None)
    assert sentence(3) in page.visible.text


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (b"\x89PNG\r\n\x1a\n" + TEXT.encode(), "text/html"),
        (bytes(range(256)) * 20, "text/plain"),
        (f"<svg><text>{TEXT}</text></svg>", "image/svg+xml"),
        (f"<?xml version='1.0'?><rss><title>{TEXT}</title></rss>", "text/html"),
        (f'{{"text": "{TEXT}"}}', "text/html"),
        (f"/* {TEXT} */", "text/css"),
    ],
    ids=lambda value: repr(value)[:16],
)
def test_what_is_no_document_is_unsupported(body, content_type):
    assert read(body, content_type).unreadable.outcome == "unsupported_type"


def test_floor_holds_for_pdfs():
    assert read(pdf(5), "application/pdf").unreadable.outcome == "too_little_text"


@pytest.mark.parametrize(
    ("body", "content_type", "title"),
    [
        ("<title> Pears &amp;\n plums </title><h1>Other</h1>", "text/html", "Pears & plums"),
        ("<body><svg><title>Icon</title></svg><h1>Pears</h1>", "text/html", "Pears"),
        (MARKDOWN, "text/markdown", "Pears"),
    ],
)
def test_title_is_the_pages_own(body, content_type, title):
    assert read(body, content_type).title == title


@pytest.mark.parametrize(
    ("declared", "text", "language"),
    [
        ("de-AT", "Birnen für die Presse", "de"),
        ("pt_BR", "Peras", "pt"),
        ("", "Pears", None),
        ("uk", "Груші зібрали до морозів", "uk"),
        ("en", "Груши собрали до морозов", "ru"),
        ("", "Las peras se recogieron antes de que llegaran las primeras heladas", "es"),
        ("", "The pears were picked \x01\x85\ufffe before the first frost came to the valley", "en"),
        ("en", "霜が降りる前に梨を収穫しました", "ja"),
        ("", "果园在霜降之前采摘了梨子", "zh"),
        ("", "서리가 내리기 전에 배를 땄다", "ko"),
    ],
)
def test_language_is_the_texts_if_none_is_declared_or_the_script_differs(declared, text, language):
    assert read(f"<html lang='{declared}'><p>{text}</p>").language == language


@pytest.mark.parametrize(
    ("head", "links"),
    [
        (
            "<link rel=next href='?page=2'><link rel=amphtml href=/amp#top><link rel=Canonical href=//pears.test/a>",
            ("https://pears.test/a", "https://orchard.test/amp", f"{URL}?page=2"),
        ),
        ("<base href='https://cdn.test/b/'><link rel=next href=two>", ("https://cdn.test/b/two",)),
        (f"<link rel=canonical href='{URL}'><a rel=next href=/another-post>Next</a>", ()),
        ("<link rel=canonical href='http://['><link rel=next href='javascript:go()'><link rel=amphtml><link rel>", ()),
    ],
)
def test_twin_links_are_absolute_and_lead_elsewhere(head, links):
    assert read(site_page(paragraphs(8), head=head)).twin_links == links


PIECES = [
    *(f"<{tag}>" for tag in ("p", "/p", "h1", "nav", "title", "frameset", "svg", "table", "input type=password")),
    *("404", "Log in", "Subscribe to continue reading", "…", "\n", "\x00", "İ", paragraphs(2), "<div class=paywall>"),
    '<script>{"isAccessibleForFree":false,"cssSelector":".-","wordCount":500}</script>',
]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=4), max_size=12).map(b"".join))
def test_any_body_is_read_or_has_a_known_reason(body):
    page = read(body)
    assert VERDICT_OF[page.unreadable.outcome] == "unreadable" if page.unreadable else page.visible.text
