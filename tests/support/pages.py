"""Quotes and pages for tests that are not about the judge."""

import asyncio

from citewatch.demo.articles import article
from citewatch.demo.web import Resource

TRUE = "The ferry company will add two evening crossings from the first Monday in May."
INVENTED = "Astronomers in Chile have photographed a comet with three bright green tails."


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
