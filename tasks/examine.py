"""The read and check stages. Every command's verdicts come from here."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from hashlib import sha256
from http import HTTPStatus

from citewatch.schemas.pages import VisibleText
from citewatch.schemas.settings import Settings
from citewatch.tasks.checks.table import CHECKS
from citewatch.tasks.jobs import Examined, Job, ReadPage


def read(job: Job, settings: Settings) -> ReadPage:
    """Reads the reply. The citations play no part in that."""
    from citewatch.tasks.read.page import read_page  # only reader processes need the parsers

    reply = job.reply
    if reply.status == HTTPStatus.NOT_MODIFIED and reply.body:  # a stored 304 has the body that it confirmed
        reply = replace(reply, status=HTTPStatus.OK)
    return ReadPage(job, read_page(reply, settings.read), sha256(reply.body).hexdigest() if reply.body else None)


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
    return [
        Examined(replace(each.page, visible=VisibleText(each.page.visible.text)), each.body_sha256, each.rows)
        for each in pages
    ]
