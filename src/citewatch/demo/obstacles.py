"""The ways in which the demo's sites keep a story from us."""

import zlib
from collections.abc import Callable
from html import escape
from http.client import responses
from random import Random

from citewatch.demo.stories import Story
from citewatch.demo.web import Handler, Resource
from citewatch.schemas.verdicts import Outcome, http_outcome

Obstacle = Callable[[Story], Resource | Handler]

_SCAN_SIDE_PIXELS = 64


def _bare_page(title: str, body: str, head: str = "") -> str:
    title = escape(title)
    return f'<!doctype html><meta charset="utf-8"><title>{title}</title>{head}<article><h1>{title}</h1>{body}</article>'


def _error(status: int, **headers: str) -> Obstacle:
    return lambda _: Resource(_bare_page(f"{status} {responses[status]}", ""), status, headers)


def _paywall(story: Story) -> Resource:
    teaser = escape(" ".join(map(str, story.sentences[:2])))
    return Resource(
        _bare_page(
            story.title,
            f'<p>{teaser}</p><div class="paywall"><h2>Subscribe to continue reading</h2>'
            '<p>This article is for subscribers only. Already a subscriber? <a href="/login">Sign in</a>.</p></div>',
            '<script type="application/ld+json">{"@type": "NewsArticle", "isAccessibleForFree": false}</script>',
        )
    )


def _caption_only(story: Story) -> Resource:
    caption = escape(str(story.sentences[0]))
    return Resource(
        _bare_page(story.title, f'<figure><img src="/chart.png"><figcaption>{caption}</figcaption></figure>')
    )


def _scanned_pdf(story: Story) -> Resource:
    """A PDF of one page that has a picture and no text."""
    side = _SCAN_SIDE_PIXELS
    pixels = zlib.compress(Random(story.title).randbytes(side * side))
    drawing = b"595 0 0 842 0 0 cm /Scan Do"
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R"
        b" /Resources << /XObject << /Scan 5 0 R >> >> >>",
        b"<< /Length %d >>\nstream\n%b\nendstream" % (len(drawing), drawing),
        b"<< /Type /XObject /Subtype /Image /Width %d /Height %d /ColorSpace /DeviceGray /BitsPerComponent 8"
        b" /Filter /FlateDecode /Length %d >>\nstream\n%b\nendstream" % (side, side, len(pixels), pixels),
    ]
    pdf, index = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(pdf)
        pdf += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(pdf))
    return Resource(pdf + index + trailer, headers={"Content-Type": "application/pdf"})


def _hang_up(_: object) -> None:
    return None


# By the outcome that each leads to.
OBSTACLES: dict[str, Obstacle] = {
    **{http_outcome(status): _error(status) for status in (401, 402, 403, 404, 406, 410)},
    http_outcome(429): _error(429, **{"Retry-After": "1"}),
    Outcome.TIMEOUT: lambda _: Resource(delay_s=3600),
    Outcome.NETWORK: lambda _: _hang_up,
    Outcome.PAYWALL: _paywall,
    Outcome.TOO_LITTLE_TEXT: _caption_only,
    Outcome.PDF_WITHOUT_TEXT: _scanned_pdf,
}
