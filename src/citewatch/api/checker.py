"""The inline check: the nightly run's judge, for a citation that is about to be shown."""

import asyncio
import os
import threading
from concurrent.futures import Future
from typing import Any, Self

from citewatch.api.arguments import Config
from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.judgements import InlineJudgement
from citewatch.schemas.settings import Settings
from citewatch.tasks.checks.support.judges import check_judge
from citewatch.tasks.configuration import load_settings
from citewatch.tasks.ingest.records import rows_of
from citewatch.tasks.inline.judge import InlineJudge


class Checker:
    """Keep one for as long as your program runs, and call it from any thread or event loop.

        with citewatch.Checker() as checker:
            for judgement in checker.check([{"url": url, "quote": quote}]):
                print(judgement.display)

    Args:
        deadline_s: How long a call may take. What is not judged by then is unverified.
        keep_pages_s: How long a page serves later calls before it is fetched again.
    """

    def __init__(
        self, *, deadline_s: float = 5, keep_pages_s: float = 300, config: Config = None, **settings: Any
    ) -> None:
        self._deadline_s = deadline_s
        self._keep_pages_s = keep_pages_s
        self._settings = load_settings(config, **settings)
        check_judge(self._settings)
        self._changing = threading.Lock()
        self._service: _Service | None = None
        self._open_blocks = 0

    def check(self, citations: object, *, deadline_s: float | None = None) -> list[InlineJudgement]:
        """Takes `{"url": …, "quote": …}`, a list of those, or a provider's response. Gives one judgement for each.

        With a `claim` beside the quote or in its place, the judgement has its `support` too.
        """
        return self._submit(self._started(), citations, deadline_s).result()

    async def acheck(self, citations: object, *, deadline_s: float | None = None) -> list[InlineJudgement]:
        """`check`, without blocking the event loop."""
        service = self._running() or await asyncio.to_thread(self._started)
        return await asyncio.wrap_future(self._submit(service, citations, deadline_s))

    def close(self) -> None:
        """Frees the connections, threads and processes. A later call opens them again."""
        with self._changing:
            service, self._service = self._running(), None
        if service:
            service.stop()

    def __enter__(self) -> Self:
        self._started()
        with self._changing:
            self._open_blocks += 1
        return self

    def __exit__(self, *_: object) -> None:
        with self._changing:
            self._open_blocks -= 1
            was_last = self._open_blocks == 0
        if was_last:
            self.close()

    async def __aenter__(self) -> Self:
        return await asyncio.to_thread(self.__enter__)

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.__exit__)

    def _submit(
        self, service: "_Service", citations: object, deadline_s: float | None
    ) -> Future[list[InlineJudgement]]:
        rows = rows_of(citations, self._settings.logs)
        work = service.judge.judge(rows, self._deadline_s if deadline_s is None else deadline_s)
        try:
            return asyncio.run_coroutine_threadsafe(work, service.loop)
        except RuntimeError:
            work.close()
            raise CitewatchError("The Checker was closed during the call.") from None

    def _running(self) -> "_Service | None":
        """The service, if this process started it. A forked child inherits one without its threads."""
        service = self._service
        return service if service and service.pid == os.getpid() else None

    def _started(self) -> "_Service":
        with self._changing:
            self._service = self._running() or _Service(self._settings, self._keep_pages_s)
            return self._service


class _Service:
    """An InlineJudge on an event loop of its own, so that it serves callers with or without one."""

    def __init__(self, settings: Settings, keep_pages_s: float) -> None:
        self.pid = os.getpid()
        self.judge = InlineJudge(settings, keep_pages_s)
        self._stopping = asyncio.Event()
        started: Future[asyncio.AbstractEventLoop] = Future()
        self._thread = threading.Thread(
            target=lambda: asyncio.run(self._serve(started)), name="citewatch-checker", daemon=True
        )
        self._thread.start()
        self.loop = started.result()

    def stop(self) -> None:
        self.loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    async def _serve(self, started: Future[asyncio.AbstractEventLoop]) -> None:
        try:
            async with self.judge:
                started.set_result(asyncio.get_running_loop())
                await self._stopping.wait()
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)
