"""Measures what a warm Checker adds to the fetch of a page of about 130 kB.

python -m benchmarks.inline_check
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from random import Random
from statistics import median, quantiles

import aiohttp

import citewatch
from benchmarks.generated_web import answer, story_of
from citewatch.demo.stories import mostly_missing_quote, verbatim_quote
from citewatch.demo.web import Web

_PAGES = 200
_PAUSE_S = 0.25  # longer than the pacing of requests to one site, which is a wait and no work


async def elapsed_ms(work: Callable[[], Awaitable[object]]) -> float:
    started = time.perf_counter()
    await work()
    return 1000 * (time.perf_counter() - started)


async def measure(web: Web) -> None:
    async with aiohttp.ClientSession() as session, citewatch.Checker(allow_private=True) as checker:

        async def fetch(url: str) -> None:
            async with session.get(url) as reply:
                await reply.read()

        async def check(url: str, quote: str, display: str) -> None:
            (judgement,) = await checker.acheck({"url": url, "quote": quote})
            assert judgement.display == display, judgement

        added_ms: dict[str, list[float]] = {"verified": [], "discard": []}
        for page in range(_PAGES + 1):
            display, make_quote = ("verified", verbatim_quote) if page % 2 else ("discard", mostly_missing_quote)
            url, quote = web.url(f"/{page}"), make_quote(story_of(page), Random(page))
            await asyncio.sleep(_PAUSE_S)
            added = await elapsed_ms(partial(check, url, quote, display)) - await elapsed_ms(partial(fetch, url))
            if page:  # the first warms both up
                added_ms[display].append(added)
    for display, times in added_ms.items():
        print(f"{display}: adds {median(times):.1f} ms at the median, {quantiles(times, n=20)[-1]:.1f} ms at p95")


if __name__ == "__main__":
    with Web() as running:
        running.fallback = partial(answer, latency_s=0.05)
        asyncio.run(measure(running))
