"""Fetches and reads the inline check's pages, each once however many calls want it, and keeps them for a while."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from cachetools import TTLCache

from citewatch.schemas.log_rows import LogRow
from citewatch.schemas.pages import Via
from citewatch.schemas.replies import Reply, Request
from citewatch.schemas.settings import Settings
from citewatch.tasks.examine import read_part
from citewatch.tasks.fetch.documents import DocumentFolders, is_for_folders, logged_reply
from citewatch.tasks.fetch.fetcher import Fetcher
from citewatch.tasks.fetch.politeness import Recent
from citewatch.tasks.inline.readers import ReaderPool
from citewatch.tasks.inline.turns import Errand, Turns
from citewatch.tasks.jobs import ReadReply
from citewatch.tasks.reader_process import ReaderFailure
from citewatch.tasks.sites import site_of

_KEPT_PAGES = 1000
_KEPT_BYTES = 128 << 20
_LONG_BYTES = 1 << 20


class PageKey(NamedTuple):
    """A cited page, or a further fetch for one."""

    url: str
    via: Via | None = None
    cited_url: str = ""
    text: str | None = None  # the document itself, if the caller gave it

    @classmethod
    def of_row(cls, row: LogRow) -> "PageKey":
        return cls(row.url, text=row.document)


class LoadedPage(NamedTuple):
    read: ReadReply  # without its body
    size_bytes: int
    is_long: bool  # it may keep a reader busy for seconds


class PageLoader:
    def __init__(self, settings: Settings, fetcher: Fetcher, readers: ReaderPool, keep_pages_s: float) -> None:
        self._settings = settings
        self._fetcher = fetcher
        self._folders = DocumentFolders(settings.fetch)
        self._readers = readers
        self._recent: TTLCache[PageKey, LoadedPage] = TTLCache(_KEPT_BYTES, keep_pages_s, getsizeof=_weight)
        self._loading: dict[PageKey, Errand] = {}
        # The fetcher's own lines go by arrival, so no more errands are let through than it can start.
        self._sites = Recent(lambda site: Turns(settings.fetch.per_site))
        self._connections = Turns(fetcher.most_connections)

    async def close(self) -> None:
        tasks = [errand.task for errand in self._loading.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def page(self, key: PageKey, asked_at: float) -> LoadedPage:
        """The page, for a call that was made at `asked_at`. To cancel this is to say that the call waits no longer."""
        if kept := self._recent.get(key):
            return kept
        errand = self._loading.get(key)
        if errand is None or errand.task.cancelling():
            errand = self._start(key, asked_at)
        errand.callers += 1
        errand.asked_at = max(errand.asked_at, asked_at)
        try:
            loaded: LoadedPage = await asyncio.shield(errand.task)
            return loaded
        finally:
            errand.callers -= 1
            errand.cancel_if_unwanted()

    def _start(self, key: PageKey, asked_at: float) -> Errand:
        errand = self._loading[key] = Errand(asked_at=asked_at)
        errand.task = asyncio.create_task(self._load(key, errand))
        errand.task.add_done_callback(lambda _: self._loading.get(key) is errand and self._loading.pop(key))
        return errand

    async def _load(self, key: PageKey, errand: Errand) -> LoadedPage:
        site = self._sites[site_of(key.url)]

        def leave_site() -> None:
            """A link shortener's other URLs need not wait for this one, which now stands in another site's line."""
            site.give_back(errand)
            errand.is_under_way = False
            errand.cancel_if_unwanted()

        # The turn at the connections lasts until the body is read, which bounds the bodies in memory.
        async with site.turn(errand), self._connections.turn(errand):
            errand.is_under_way = True
            reply = await self._reply(key, leave_site)
            site.give_back(errand)
            errand.is_under_way = True
            is_long = len(reply.body) > _LONG_BYTES or b"%PDF-" in reply.body[:1024]
            read = await self._readers.run(_read_all, (reply, key), errand, is_long=is_long)
        if isinstance(read, ReaderFailure):
            (read,) = _read_all([(read.in_place_of(reply), key)], self._settings)
        loaded = LoadedPage(read, len(reply.body) + len(read.page.visible.text), is_long)
        if reply.failure is None and not reply.is_passing_failure:
            self._recent[key] = loaded
        return loaded

    async def _reply(self, key: PageKey, leave_site: Callable[[], None]) -> Reply:
        if key.text is not None:
            return logged_reply(key.url, key.text.encode())
        if is_for_folders(key.url, self._settings.fetch):
            return await asyncio.to_thread(self._folders.reply, key.url)
        return await self._fetcher.fetch(Request(key.url, same_site_only=key.via is not None), leave_site)


def _read_all(fetched: Sequence[tuple[Reply, PageKey]], settings: Settings) -> list[ReadReply]:
    return [
        read_part(reply, settings, key.via, key.cited_url)._replace(reply=replace(reply, body=b""))
        for reply, key in fetched
    ]


def _weight(page: LoadedPage) -> int:
    """Its size, within bounds: the cache holds so many pages at most, and refuses what is larger than itself."""
    return min(max(page.size_bytes, _KEPT_BYTES // _KEPT_PAGES), _KEPT_BYTES)
