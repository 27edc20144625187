"""Fetches again the pages whose failure may pass: at the end of their run, and then in each run for some days.

What is tried, and when, depends on the replies alone. No query here reads a verdict.
"""

import math
import time
from collections.abc import AsyncGenerator, Collection
from contextlib import aclosing
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import groupby
from operator import attrgetter

from citewatch.schemas.progress import log
from citewatch.schemas.replies import Purpose
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Outcome
from citewatch.schemas.wording import counted
from citewatch.tasks.collect import collect
from citewatch.tasks.fetch.origins import UrlPlan
from citewatch.tasks.fetch.politeness import LONGEST_PAUSE
from citewatch.tasks.fetch.site_time import site_time
from citewatch.tasks.jobs import Job, citations_in
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

TRY_FOR_DAYS = 3

_WATCH_FOR_DAYS = 7  # longer, so that a run still publishes what a killed one found on the last day
_BACKOFFS_TO_RECOVER = 20  # a busy server gets this many times `backoff_s` between two tries: 10 s by default
_SITES_NAMED = 3


def samples_with_failures(store: Store, day: date, just_fetched: Collection[int]) -> tuple[set[int], set[int]]:
    """The recent samples that ever had a passing failure, and those of them that a run of this day may try again."""
    with store.views() as views:
        rows = views.rows("steps/tries/samples_of_days", first=day - timedelta(_WATCH_FOR_DAYS), last=day)
    in_time = {row["sample"] for row in rows if (day - row["run_day"]).days <= TRY_FOR_DAYS}.union(just_fetched)
    with store.views(in_time.union(row["sample"] for row in rows)) as views:
        failed = {row["sample"] for row in views.rows("steps/tries/had_failures")}
    return failed, failed & in_time


def try_again(store: Store, settings: Settings, samples: set[int], *, archive: bool = True) -> None:
    """Makes one more try at each page of these samples that has had no lasting answer, if its site allows it."""
    fetch = settings.fetch
    with store.views(samples) as views:
        due = views.rows("steps/tries/due") if views.rows("steps/tries/had_failures") else []
    now, used_up = datetime.now(UTC), site_time(fetch.max_site_s).used_up
    wait_until = now + timedelta(seconds=min(fetch.max_wait_s, LONGEST_PAUSE.total_seconds()))
    if later := [row for row in due if row["retry_at"] and row["retry_at"] > wait_until]:
        log.info("Not tried again now: %s, which asked for a pause of over %g s.", _pages(later), fetch.max_wait_s)
    due = [row for row in due if (row["retry_at"] or now) <= wait_until and row["site"] not in used_up]

    recovery = timedelta(seconds=_BACKOFFS_TO_RECOVER * fetch.backoff_s)
    if busy := [row for row in due if row["is_busy"] and row["tried_at"] + recovery > now and fetch.max_wait_s]:
        until = min(max(row["tried_at"] for row in busy) + recovery, now + recovery, wait_until)
        _tell_of_wait(busy, until, "answered with an error that may pass")
        time.sleep((until - now).total_seconds())
    if paused := [row for row in due if row["retry_at"] and row["retry_at"] > datetime.now(UTC)]:
        _tell_of_wait(paused, max(row["retry_at"] for row in paused), "asked for a pause")  # the fetcher waits

    citations = {row["url"]: citations_in(row) for row in due}
    urls = UrlPlan("Pages tried again", Purpose.FIRST, citations, wait_until=wait_until)
    collect(store, settings, _SecondTries(urls), archive=archive)


def newly_read(store: Store, samples: set[int]) -> list[int]:
    """Those of the closed samples that have gained a readable page since they were published."""
    with store.views(samples) as views:
        return [row["sample"] for row in views.rows("steps/tries/newly_read")]


@dataclass
class _SecondTries:
    """A URL is requested once, and each sample that cites it gets a fetch of its own, as with first tries."""

    urls: UrlPlan

    @property
    def label(self) -> str:
        return self.urls.label

    def __len__(self) -> int:
        return sum(len({cited.sample for cited in citations}) for citations in self.urls.citations.values())

    async def jobs(self, store: Store, settings: Settings) -> AsyncGenerator[Job, None]:
        async with aclosing(self.urls.jobs(store, settings)) as jobs:
            async for job in jobs:
                if job.reply.failure not in (Outcome.OWN_OUTAGE, Outcome.NOT_ASKED):  # or else the last try says more
                    for _, citations in groupby(job.citations, attrgetter("sample")):
                        yield Job(job.reply, list(citations), job.purpose)


def _tell_of_wait(rows: list[Row], until: datetime, cause: str) -> None:
    seconds = math.ceil((until - datetime.now(UTC)).total_seconds())
    log.info("Waiting %d s to try again %s, which %s. --max-wait 0 skips this.", seconds, _pages(rows), cause)


def _pages(rows: list[Row]) -> str:
    """As in `12 pages of a.example, b.example`."""
    sites = sorted({row["site"] for row in rows})
    others = f" and {counted(len(sites) - _SITES_NAMED, 'other site')}" if len(sites) > _SITES_NAMED else ""
    return f"{counted(len(rows), 'page')} of {', '.join(sites[:_SITES_NAMED])}{others}"
