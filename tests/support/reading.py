"""Made-up replies for the page reader."""

from datetime import UTC, datetime

from citewatch.schemas.replies import Reply
from citewatch.schemas.settings import ReadSettings
from citewatch.tasks.read.page import read_page

URL = "https://orchard.test/news/2024/pear-harvest"


def sentence(number):
    return f"Row {number} of the orchard was picked before the frost, and its pears went to the press by cart."


def paragraphs(count, first=0):
    """Each has about 190 characters."""
    return "".join(f"<p>{sentence(2 * n)} {sentence(2 * n + 1)}</p>" for n in range(first, first + count))


def site_page(main, title="Pear harvest | Orchard Post", head="", after=""):
    """A page whose menu and footer alone pass the floor."""
    menu = "".join(f'<li><a href="/topic/{n}">Fruit topic number {n}</a></li>' for n in range(50))
    footer = "<p>© Orchard Post. All rights reserved. Nothing here may be copied without our leave.</p>"
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body><nav><ul>{menu}</ul></nav>"
        f"<main>{main}</main>{after}<footer>{footer}</footer></body></html>"
    )


def read(body, content_type="text/html", *, status=200, headers=(), url=URL, floor=900, **fields):
    body = body.encode() if isinstance(body, str) else body
    headers = (*((("content-type", content_type),) if content_type else ()), *headers)
    reply = Reply(url, datetime(2026, 1, 1, tzinfo=UTC), status, headers, body, **fields)
    return read_page(reply, ReadSettings(min_page_chars=floor))
