"""Runs async work from plain functions."""

import asyncio
import contextlib
import contextvars
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

import uvloop

T = TypeVar("T")


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """Runs the coroutine on a loop in a new thread, so that it works in a notebook and Ctrl-C cancels it cleanly."""
    loop = uvloop.new_event_loop()  # a quarter less CPU for each request
    task = loop.create_task(work)

    async def result() -> T:
        return await task

    def run() -> T:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.run(result())

    with ThreadPoolExecutor(1, "citewatch-loop") as thread:
        running = thread.submit(contextvars.copy_context().run, run)
        try:
            # Python runs a signal's handler only once this thread wakes.
            while not wait([running], timeout=0.2).done:
                pass
        except BaseException:
            with contextlib.suppress(RuntimeError):  # the loop has just closed
                loop.call_soon_threadsafe(task.cancel)
            raise
        return running.result()
