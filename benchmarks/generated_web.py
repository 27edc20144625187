"""Pages as heavy as real ones, made from their number, and a log that cites them."""

import json
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from citewatch.demo.stories import Story, mostly_missing_quote, verbatim_quote, write_story
from citewatch.demo.web import NOT_FOUND, Resource, Visit

_PAGES_A_SITE = 4
_MISS_SHARE = 0.1
_MENU = "".join(f'<li class="menu-item"><a href="/topic/{n}"><span>Topic {n}</span></a></li>' for n in range(500))
_SCRIPT = json.dumps([{"slot": n, "token": Random(n).randbytes(16).hex(), "lazy": True} for n in range(1300)])
_SURROUNDINGS = f"<nav><ul>{_MENU}</ul></nav><script>window.slots = {_SCRIPT}</script></body>"


def story_of(page: int) -> Story:
    return write_story(Random(page))


def url_of(page: int) -> str:
    return f"http://site{page // _PAGES_A_SITE}.test/{page}"


def answer(visit: Visit, latency_s: float) -> Resource:
    """A story in about 130 kB of menus and script."""
    page = visit.path[1:].partition("?")[0]
    if not page.isdigit():
        return Resource(NOT_FOUND.body, NOT_FOUND.status, delay_s=latency_s)
    return Resource(story_of(int(page)).html().replace("</body>", _SURROUNDINGS), delay_s=latency_s)


def write_log(path: Path, citations: int) -> None:
    """Two distinct quotes a page."""
    now = datetime.now(UTC).isoformat()
    with path.open("w", encoding="utf-8") as log:
        for page in range(citations // 2):
            story, chance, quotes = story_of(page), Random(-page), set[str]()
            while len(quotes) < 2:
                quotes.add((mostly_missing_quote if chance.random() < _MISS_SHARE else verbatim_quote)(story, chance))
            for quote in sorted(quotes):
                row = {"url": url_of(page), "quote": quote, "timestamp": now, "model": f"model-{page % 3}"}
                log.write(json.dumps(row) + "\n")
