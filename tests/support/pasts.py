"""Stores whose pages were fetched on any day that a test likes."""

from datetime import UTC, datetime, time, timedelta

from citewatch.demo.articles import article
from citewatch.schemas.identities import citation_id
from citewatch.schemas.replies import Purpose, Reply
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.jobs import Cited, Job
from tests.support.stores import DAY, close_sample, log_row, record, settings_for

QUOTE = "The ferry will sail twice an hour from the first of May, weather permitting."
HTML = (("content-type", "text/html; charset=utf-8"),)


def later(days):
    return DAY + timedelta(days)


def noon(days):
    return datetime.combine(later(days), time(12), UTC)


def reply(url, page, days=0, headers=()):
    """`page` is HTML, or a status."""
    if isinstance(page, int):
        return Reply(url, noon(days), page)
    return Reply(url, noon(days), 200, (*HTML, *headers), page.encode())


def job(reply, quotes=(QUOTE,), purpose=Purpose.FIRST, sample=1, day=DAY):
    return Job(reply, [Cited(sample, citation_id(reply.url, quote, day), quote) for quote in quotes], purpose)


def past_night(store, pages, days=0, headers=(), quotes=(QUOTE,), publish=True):
    """A sample that was cited and fetched so many days after DAY. `pages` has the HTML or status of each URL."""
    day = later(days)
    sample = freeze(store, [log_row(url, quote, day) for url in pages for quote in quotes], day).sample
    replies = [reply(url, page, days, headers) for url, page in pages.items()]
    record(store, settings_for(store), [job(each, quotes, sample=sample, day=day) for each in replies])
    if publish:
        close_sample(store, sample)
    return sample


WITH_QUOTE, WITHOUT_QUOTE = article(QUOTE), article("Nothing has been decided about boats.")
