"""Quotes and pages for tests that are not about the judge."""

import asyncio
import zlib

from citewatch.demo.articles import article
from citewatch.demo.web import Resource

TRUE = "The ferry company will add two evening crossings from the first Monday in May."
INVENTED = "Astronomers in Chile have photographed a comet with three bright green tails."
# 103 kB that take over 4 GiB to parse. Read it only in a real ReaderProcess.
SWELLING_HTML = "".join(f"<p><font color={n}>x" for n in range(4800))


def swelling_pdf():
    """A PDF of 2 MB whose page unpacks to 2 GB. Read it only in a real ReaderProcess."""
    packer = zlib.compressobj()
    first, again = (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    stream = first + again * 2000
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%%%EOF"
    ) % (len(stream), stream)


def story(web, url, *paragraphs):
    """Serves a readable page that has the TRUE quote, and returns its URL."""
    return web.serve(url, article(TRUE, *paragraphs))


def mixed_pairs(web, name="story"):
    """(URL, quote) pairs that come out as on the page, not on the page, unreadable and refused."""
    url = story(web, f"http://news.test/{name}", f"This is the edition called {name}.")
    blocked = web.serve(f"http://blocked.test/{name}", Resource("Forbidden", 403))
    return [(url, TRUE), (url, INVENTED), (blocked, TRUE), (url, "two evening crossings")]


def held_page(web, url, release):
    """A story that is answered only once the threading.Event is set."""

    async def answer(_visit):
        while not release.is_set():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return Resource(article(TRUE))

    return web.serve(url, answer)
