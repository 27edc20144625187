"""Reads replies and judges their quotes. Every command's verdicts come from here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from http import HTTPStatus

from citewatch.schemas.judgements import Finding
from citewatch.schemas.pages import Page, VisibleText
from citewatch.schemas.replies import Reply
from citewatch.schemas.settings.read import ReadSettings
from citewatch.tasks.checks.version import JUDGE_VERSION

Question = tuple[Reply, Sequence[str | None]]


@dataclass(frozen=True, slots=True)
class Examined:
    page: Page
    body_sha256: str | None
    findings: list[Finding]  # one for each quote


def examine(questions: Sequence[Question], settings: ReadSettings) -> list[Examined]:
    # The process that only hands out work has no use for the parsers.
    from citewatch.tasks.checks.quote.judge import Case, judge_pages
    from citewatch.tasks.read.page import read_page

    cases = [Case(reply.url, read_page(_as_first_sent(reply), settings), quotes) for reply, quotes in questions]
    return [
        Examined(
            _done_with(case.page) if case.quotes else case.page,
            sha256(reply.body).hexdigest() if reply.body else None,
            findings,
        )
        for (reply, _), case, findings in zip(questions, cases, judge_pages(cases), strict=True)
    ]


def _done_with(page: Page) -> Page:
    """Without the offsets that only the judge needs, which are slow to send. A page with no quotes is judged later."""
    return replace(page, visible=VisibleText(page.visible.text))


def _as_first_sent(reply: Reply) -> Reply:
    """A 304 has no body of its own. In the archive it has that of the earlier reply, which it confirmed."""
    return replace(reply, status=HTTPStatus.OK) if reply.status == HTTPStatus.NOT_MODIFIED and reply.body else reply


def judge_version(settings: ReadSettings) -> str:
    """Names the code and the settings that a verdict depends on."""
    if settings.min_page_chars == ReadSettings.model_fields["min_page_chars"].default:
        return str(JUDGE_VERSION)
    return f"{JUDGE_VERSION}+floor{settings.min_page_chars}"
