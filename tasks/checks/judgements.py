"""The quote check: is each citation's quote in its document?"""

from collections.abc import Sequence
from dataclasses import fields
from datetime import UTC, datetime

from citewatch.schemas.judgements import Finding
from citewatch.schemas.pages import Page, Via
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Verdict
from citewatch.tasks.checks.version import judge_version
from citewatch.tasks.jobs import Cited, ReadPage, ReadReply, Rows, Whole
from citewatch.tasks.read.parts import run_together

_FINDING_FIELDS = [field.name for field in fields(Finding)]

Evidence = tuple[Finding, ReadReply]  # a finding, and the part of the document on which it was made


def judge_quotes(pages: Sequence[ReadPage], settings: Settings) -> list[Rows]:
    """For each page, one row of `all_judgements` for each of its citations, in order.

    The parts of its document that could turn a miss into a hit are added to the page's `wanted`.
    """
    version = judge_version(settings.read)
    firsts = _judge([(each.whole.main.reply.url, each.page, each.job.citations) for each in pages])
    rows = []
    for each, findings in zip(pages, firsts, strict=True):
        evidence = _with_second_looks(each.whole, each.job.citations, findings)
        if any(finding.verdict is Verdict.NOT_ON_PAGE for finding, _ in evidence):
            each.wanted.extend(each.whole.lacking)
        rows.append(_rows(each, evidence, version))
    return rows


def _judge(cases: Sequence[tuple[str, Page, Sequence[Cited]]]) -> list[list[Finding]]:
    from citewatch.tasks.checks.quote.judge import QuotedPage, judge_pages  # only reader processes need the judge

    return judge_pages(
        [
            QuotedPage(url, page, [cited.quote for cited in citations], [cited.kind for cited in citations])
            for url, page, citations in cases
        ]
    )


def _with_second_looks(whole: Whole, citations: Sequence[Cited], findings: Sequence[Finding]) -> list[Evidence]:
    """Looks for the misses in the other parts, and then across the breaks between pages. Nothing else can change."""
    evidence = [(finding, whole.main) for finding in findings]
    if len(whole.parts) == 1:
        return evidence
    # A shell's own words, such as an abstract, are the document's too, now that the document has been read.
    looks = [(part, part.as_readable) for part in whole.parts if part is not whole.main]
    if together := run_together(whole.parts):
        looks.append((next(part for part in whole.parts if part.via is Via.NEXT_PAGE), together))
    for part, page in looks:
        missed = [at for at, (finding, _) in enumerate(evidence) if finding.verdict is Verdict.NOT_ON_PAGE]
        if not missed:
            break
        url = (whole.main if page is together else part).reply.url
        for at, again in zip(missed, _judge([(url, page, [citations[at] for at in missed])])[0], strict=True):
            is_closer = page is not together and (again.match_fraction or 0) > (evidence[at][0].match_fraction or 0)
            if again.verdict is Verdict.ON_PAGE or (again.verdict is Verdict.NOT_ON_PAGE and is_closer):
                evidence[at] = again, part
    return evidence


def _rows(judged: ReadPage, evidence: Sequence[Evidence], version: str) -> Rows:
    job, page, whole = judged.job, judged.page, judged.whole
    of_page = {
        "fetch_id": job.fetch_id,
        "purpose": job.purpose,
        "fetched_at": job.reply.fetched_at,
        "passing_failure": whole.main.reply.is_passing_failure,
        "judge_version": version,
        "judged_at": datetime.now(UTC),
        "page_unreadable": page.unreadable.outcome if page.unreadable else None,
        "language": page.language,
        "further_fetches": len(job.further),
    }
    return [
        {"sample": cited.sample, "citation_id": cited.citation_id}
        | of_page
        | {name: getattr(finding, name) for name in _FINDING_FIELDS}
        | {
            "page_chars": len(part.page.visible.text),
            "page_sha256": part.body_sha256,
            "page_format": part.page.format,
            "read_via": part.via,
            "lacking_look": whole.lacking[0].via if whole.lacking and finding.verdict is Verdict.NOT_ON_PAGE else None,
        }
        for cited, (finding, part) in zip(job.citations, evidence, strict=True)
    ]
