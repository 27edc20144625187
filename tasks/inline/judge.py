"""Judges the citations of one call, within its deadline. It lives on one event loop."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, closing
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import cache, lru_cache
from typing import NamedTuple, Self

import duckdb

from citewatch.schemas.identities import citation_id, digest
from citewatch.schemas.judgements import InlineJudgement
from citewatch.schemas.log_rows import LogRow
from citewatch.schemas.pages import Rest, Via
from citewatch.schemas.replies import Purpose, Reply
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import LinkHealth, Outcome
from citewatch.tasks.examine import put_together, read_part, run_checks
from citewatch.tasks.fetch.fetcher import Fetcher
from citewatch.tasks.inline.claims import Findings, InlineClaims
from citewatch.tasks.inline.pages import LoadedPage, PageKey, PageLoader
from citewatch.tasks.inline.readers import ReaderPool
from citewatch.tasks.inline.turns import BacklogError, Errand
from citewatch.tasks.jobs import Cited, Job, ReadReply
from citewatch.tasks.reader_process import ReaderFailure
from citewatch.warehouse.statements import statement


class _Case(NamedTuple):
    """A call's citations of one URL, and what has been read of its document."""

    rows: Sequence[LogRow]
    first: ReadReply
    further: Mapping[Rest, ReadReply]


class _Ruling(NamedTuple):
    judgements: list[InlineJudgement]
    wanted: list[Rest]  # the further fetches that could change them
    text: str | None  # of a readable document that has claims to judge


class InlineJudge:
    def __init__(self, settings: Settings, keep_pages_s: float) -> None:
        self._settings = settings
        self._keep_pages_s = keep_pages_s

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            self._readers = await stack.enter_async_context(ReaderPool(self._settings))
            fetcher = await stack.enter_async_context(Fetcher(self._settings.fetch))
            self._pages = PageLoader(self._settings, fetcher, self._readers, self._keep_pages_s)
            stack.push_async_callback(self._pages.close)
            self._claims = stack.enter_context(closing(InlineClaims(self._settings)))
            self._unread("", [], Outcome.TIMEOUT, "")  # pays for the imports now, not after the first deadline
            self._resources = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._resources.aclose()

    async def judge(self, rows: Sequence[LogRow], deadline_s: float) -> list[InlineJudgement]:
        """One judgement a row, in order."""
        by_page: dict[PageKey, list[LogRow]] = {}
        for row in rows:
            by_page.setdefault(PageKey.of_row(row), []).append(row)
        so_far: dict[PageKey, list[InlineJudgement]] = {}
        readable: dict[PageKey, str] = {}
        supports: Findings = {}
        asked_at = time.monotonic()
        errands = [Errand(callers=1, asked_at=asked_at) for _ in by_page]
        for errand, (key, own) in zip(errands, by_page.items(), strict=True):
            errand.task = asyncio.create_task(self._fetch_and_judge(key, own, errand, so_far, readable))
        tasks = [errand.task for errand in errands]
        tasks += self._claims.start(rows, dict(zip(by_page, tasks, strict=True)), readable, supports)
        try:
            for task in (await asyncio.wait(tasks, timeout=deadline_s))[0] if tasks else ():
                task.result()
        finally:
            for task in tasks:
                task.cancel()
        late = Outcome.TIMEOUT, "the deadline passed before it was read"
        judged = {key: iter(so_far.get(key) or self._unread(key.url, own, *late)) for key, own in by_page.items()}
        claims = (self._claims.of_row(row, supports, is_readable=PageKey.of_row(row) in readable) for row in rows)
        return [replace(next(judged[PageKey.of_row(row)]), claims=own) for row, own in zip(rows, claims, strict=True)]

    async def _fetch_and_judge(
        self,
        key: PageKey,
        rows: list[LogRow],
        errand: Errand,
        so_far: dict[PageKey, list[InlineJudgement]],
        readable: dict[PageKey, str],
    ) -> None:
        """Puts the judgements in `so_far` after each reply, so that they stand if a further one comes too late."""
        further: dict[Rest, LoadedPage] = {}
        url, texts = key.url, {digest(text): text for row in rows for text in row.alternative_documents if text}
        try:
            first = await self._pages.page(key, errand.asked_at)
            while True:
                case = _Case(rows, first.read, {rest: page.read for rest, page in further.items()})
                is_long = any(page.is_long for page in (first, *further.values()))
                ruling = await self._readers.run(_rule_on, case, errand, is_long=is_long)
                if isinstance(ruling, ReaderFailure):
                    so_far.setdefault(key, self._unread(url, rows, Outcome.READER_FAILED, ruling.cause))
                    return
                so_far[key], wanted, text = ruling
                readable.update({key: text} if text else {})
                rest = next((each for each in wanted if each.via is not Via.SCRIPT), None)  # no browser is quick enough
                if rest is None:
                    return
                part = PageKey(rest.url or "", rest.via, url)
                if rest.via is Via.ALTERNATIVE:  # a cited page in its own right
                    part = PageKey(part.url, text=texts.get(rest.document or ""))
                further[rest] = await self._pages.page(part, errand.asked_at)
        except BacklogError:
            so_far.setdefault(key, self._unread(url, rows, Outcome.NOT_ASKED, "not asked: too many pages were waiting"))

    def _unread(self, url: str, rows: list[LogRow], outcome: Outcome, detail: str) -> list[InlineJudgement]:
        """The judgements when there is no page. With nothing to parse, they need no reader process."""
        reply = Reply(url, datetime.now(UTC), failure=outcome, detail=detail)
        return _ruling(_Case(rows, read_part(reply, self._settings), {}), self._settings).judgements


def _rule_on(cases: Sequence[_Case], settings: Settings) -> list[_Ruling]:
    return [_ruling(case, settings) for case in cases]


def _ruling(case: _Case, settings: Settings) -> _Ruling:
    days = [(row.cited_at or datetime.now(UTC)).date() for row in case.rows]
    cited = [_cited(row, day) for row, day in zip(case.rows, days, strict=True)]
    page = put_together(Job(case.first.reply, cited, Purpose.FIRST), case.first, case.further)
    run_checks([page], settings)
    if case.first.reply.is_own_document:  # nobody asked its URL
        health = LinkHealth.NEITHER
    elif unreadable := page.page.unreadable:
        health = _link_health("/".join(case.first.reply.url.split("/")[:3]), unreadable.outcome)
    else:
        health = LinkHealth.ALIVE
    judgements = [
        InlineJudgement.of_row(
            judged
            | {"day": day, "kind": row.kind, "url": row.url, "quote": row.quote}
            | {"input_index": row.line - 1, "ref": row.ref, "link_health": health}
        )
        for row, day, judged in zip(case.rows, days, page.rows["quote"], strict=True)
    ]
    is_needed = not page.page.unreadable and any(row.claims for row in case.rows)
    text = "\n".join(part.page.visible.text for part in page.whole.parts) if is_needed else None
    return _Ruling(judgements, page.unfetched, text)


def _cited(row: LogRow, day: date) -> Cited:
    document, *others = [text and digest(text) for text in (row.document, *row.alternative_documents)]
    an_id = citation_id(row.url, row.quote, day, document)
    return Cited(0, an_id, row.quote, row.kind, document, row.alternatives, others, row.tied_by_guess)


@lru_cache(maxsize=1024)  # a burst of late calls must not hold up the event loop
def _link_health(origin: str, page_unreadable: str) -> LinkHealth:
    """Asks the macro that the night's dead-link rate uses, so that there is one definition."""
    with _macros().cursor() as cursor:
        parameters = {"url": origin, "page_unreadable": page_unreadable}
        return LinkHealth(cursor.execute(statement("steps/link_health"), parameters).fetchall()[0][0])


@cache
def _macros() -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    return database.execute(statement("macros/is_gone") + statement("macros/link_health"))
