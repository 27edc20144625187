"""A reply with the citations to judge against it, and the rows that this gives."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import NamedTuple

from citewatch.schemas.judgements import Finding
from citewatch.schemas.replies import Purpose, Reply
from citewatch.tasks.examine import Examined, Question
from citewatch.tasks.sites import site_of
from citewatch.warehouse.views import Row

_FINDING_FIELDS = [finding_field.name for finding_field in fields(Finding)]


class Cited(NamedTuple):
    sample: int
    citation_id: str
    quote: str | None


@dataclass(frozen=True, slots=True)
class Job:
    reply: Reply
    citations: Sequence[Cited]
    purpose: Purpose
    fetch_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    archived: bool = False  # the store has this fetch already

    @property
    def question(self) -> Question:
        return self.reply, [cited.quote for cited in self.citations]

    @property
    def sample(self) -> int:
        return max(cited.sample for cited in self.citations)


def fetch_row(job: Job, examined: Examined) -> Row:
    reply = job.reply
    return {
        "sample": job.sample,
        "fetch_id": job.fetch_id,
        "url": reply.url,
        "site": site_of(reply.url),
        "purpose": job.purpose,
        "origin": reply.origin,
        "fetched_at": reply.fetched_at,
        "status": reply.status,
        "headers": reply.headers,
        "redirects": reply.redirects,
        "failure": reply.failure,
        "detail": reply.detail or None,
        "body_sha256": examined.body_sha256,
        "size_bytes": len(reply.body),
        "elapsed_s": reply.elapsed_s,
        "attempts": reply.attempts,
    }


def page_row(job: Job, examined: Examined, judge_version: str) -> Row:
    page = examined.page
    return {
        "sample": job.sample,
        "fetch_id": job.fetch_id,
        "judge_version": judge_version,
        "unreadable": page.unreadable.outcome if page.unreadable else None,
        "title": page.title,
        "twin_links": page.twin_links,
        "text": page.visible.text,
    }


def judgement_rows(job: Job, examined: Examined, judge_version: str) -> list[Row]:
    page = examined.page
    of_page = {
        "fetch_id": job.fetch_id,
        "purpose": job.purpose,
        "fetched_at": job.reply.fetched_at,
        "judge_version": judge_version,
        "judged_at": datetime.now(UTC),
        "page_chars": len(page.visible.text),
        "page_sha256": examined.body_sha256,
        "page_unreadable": page.unreadable.outcome if page.unreadable else None,
        "page_format": page.format,
        "language": page.language,
    }
    return [
        {"sample": cited.sample, "citation_id": cited.citation_id}
        | of_page
        | {name: getattr(finding, name) for name in _FINDING_FIELDS}
        for cited, finding in zip(job.citations, examined.findings, strict=True)
    ]
