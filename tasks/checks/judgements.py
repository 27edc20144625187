"""The quote check: is each citation's quote on its page?"""

from collections.abc import Sequence
from dataclasses import fields
from datetime import UTC, datetime

from citewatch.schemas.judgements import Finding
from citewatch.schemas.settings import Settings
from citewatch.tasks.checks.version import judge_version
from citewatch.tasks.jobs import ReadPage, Rows

_FINDING_FIELDS = [field.name for field in fields(Finding)]


def judge_quotes(pages: Sequence[ReadPage], settings: Settings) -> list[Rows]:
    """For each page, one row of `all_judgements` for each of its citations, in order."""
    from citewatch.tasks.checks.quote.judge import QuotedPage, judge_pages  # only reader processes need the judge

    cases = [
        QuotedPage(
            each.job.reply.url,
            each.page,
            [cited.quote for cited in each.job.citations],
            [cited.kind for cited in each.job.citations],
        )
        for each in pages
    ]
    version = judge_version(settings.read)
    return [_rows(each, findings, version) for each, findings in zip(pages, judge_pages(cases), strict=True)]


def _rows(judged: ReadPage, findings: Sequence[Finding], version: str) -> Rows:
    job, page = judged.job, judged.page
    of_page = {
        "fetch_id": job.fetch_id,
        "purpose": job.purpose,
        "fetched_at": job.reply.fetched_at,
        "passing_failure": job.reply.is_passing_failure,
        "judge_version": version,
        "judged_at": datetime.now(UTC),
        "page_chars": len(page.visible.text),
        "page_sha256": judged.body_sha256,
        "page_unreadable": page.unreadable.outcome if page.unreadable else None,
        "page_format": page.format,
        "language": page.language,
    }
    return [
        {"sample": cited.sample, "citation_id": cited.citation_id}
        | of_page
        | {name: getattr(finding, name) for name in _FINDING_FIELDS}
        for cited, finding in zip(job.citations, findings, strict=True)
    ]
