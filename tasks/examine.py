"""The read and check stages. Every command's verdicts come from here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from http import HTTPStatus

from citewatch.schemas.pages import Page, Rest, Via, VisibleText
from citewatch.schemas.replies import Reply
from citewatch.schemas.settings import Settings
from citewatch.tasks.checks.table import CHECKS
from citewatch.tasks.jobs import Examined, Job, ReadPage, ReadReply
from citewatch.tasks.read.parts import assemble


def read(job: Job, settings: Settings) -> ReadPage:
    """Reads the reply and its further fetches. The citations play no part in that."""
    further = {rest: read_part(each.reply, settings, rest.via, job.reply.url) for rest, each in job.further.items()}
    return put_together(job, read_part(job.reply, settings), further)


def read_part(reply: Reply, settings: Settings, via: Via | None = None, cited_url: str = "") -> ReadReply:
    """Reads the cited page, or a further fetch to which `via` led from it."""
    from citewatch.tasks.read.page import read_page  # only reader processes need the parsers

    as_read = reply
    if reply.status == HTTPStatus.NOT_MODIFIED and reply.body:  # a stored 304 has the body that it confirmed
        as_read = replace(reply, status=HTTPStatus.OK)
    elif via is Via.REDIRECT:  # like any redirect, it may lead to a front page or a login
        as_read = replace(reply, url=cited_url, redirects=(reply.url, *reply.redirects))
    elif via is Via.SCRIPT:  # the browser has already gone where the fragment leads
        as_read = replace(reply, url=reply.url.partition("#")[0])
    return ReadReply(reply, read_page(as_read, settings.read), reply.body_sha256, via)


def put_together(job: Job, first: ReadReply, further: Mapping[Rest, ReadReply]) -> ReadPage:
    return ReadPage(job, assemble(first, further), further)


def run_checks(pages: Sequence[ReadPage], settings: Settings, checks: Collection[str] | None = None) -> None:
    """Adds to each page the rows of the named checks, or of all."""
    for check in CHECKS:
        if checks is None or check.name in checks:
            for page, rows in zip(pages, check.run(pages, settings), strict=True):
                page.rows[check.name] = rows


def examine(jobs: Sequence[Job], settings: Settings, checks: Collection[str] | None = None) -> list[Examined]:
    """Reads and checks a batch. The pages come back without the offsets in their text, which only checks need."""
    pages = [read(job, settings) for job in jobs]
    run_checks(pages, settings, checks)
    return [Examined(_as_cached(each), each.whole.parts[0].body_sha256, each.rows, each.unfetched) for each in pages]


def _as_cached(read_page: ReadPage) -> Page:
    """The cited page, with the text of all its parts and the document's reason for being unreadable."""
    parts = read_page.whole.parts
    visible = VisibleText("\n".join(part.page.visible.text for part in parts))
    return replace(parts[0].page, visible=visible, unreadable=read_page.page.unreadable)
