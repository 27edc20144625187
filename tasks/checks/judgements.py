"""The quote check: is each citation's quote in its document?"""

from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import UTC, datetime
from typing import NamedTuple

from citewatch.schemas.identities import digest
from citewatch.schemas.judgements import Finding
from citewatch.schemas.pages import Page, Rest, Via
from citewatch.schemas.replies import LOG
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Outcome, Verdict
from citewatch.tasks.checks.version import judge_version
from citewatch.tasks.jobs import Cited, ReadPage, ReadReply, Rows, Whole
from citewatch.tasks.read.parts import assemble, run_together

_FINDING_FIELDS = [field.name for field in fields(Finding)]
_BEST_LAST = (Verdict.NOT_ON_PAGE, Verdict.REFUSED, Verdict.ON_PAGE)  # a page that cannot refute a quote may have it
_SAME_TEXT = Finding(
    Verdict.REFUSED, Outcome.SAME_TEXT, Outcome.SAME_TEXT.value, note="the log gives the quote itself as its document"
)


class _PlacedFinding(NamedTuple):
    finding: Finding
    part: ReadReply  # on which the finding was made
    lacking: Sequence[Rest] = ()  # for a miss, the parts that could turn it into a hit
    may_pass: bool = False  # an alternative could not be read, and a later try may fare better


def judge_quotes(pages: Sequence[ReadPage], settings: Settings) -> list[Rows]:
    """For each page, one row of `all_judgements` for each of its citations, in order.

    The parts of its document that could turn a miss into a hit are added to the page's `wanted`.
    """
    version = judge_version(settings.read)
    firsts = _judge([(each.whole.main.reply.url, each.page, each.job.citations) for each in pages])
    rows = []
    for each, findings in zip(pages, firsts, strict=True):
        evidence = _with_second_looks(each.whole, each.job.citations, findings)
        for at, cited in enumerate(each.job.citations):
            if cited.alternatives:
                evidence[at] = _among_alternatives(each, cited, evidence[at])
            if cited.tied_by_guess:
                evidence[at] = evidence[at]._replace(finding=replace(evidence[at].finding, artefact=True))
            each.wanted.extend(evidence[at].lacking)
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


def _with_second_looks(whole: Whole, citations: Sequence[Cited], findings: Sequence[Finding]) -> list[_PlacedFinding]:
    """Looks for the misses in the other parts, and then across the breaks between pages. Nothing else can change."""
    evidence = [_evidence(whole, whole.main, finding) for finding in findings]
    if whole.main.reply.origin == LOG:
        for at, cited in enumerate(citations):
            if findings[at].verdict is Verdict.ON_PAGE and _is_all_of(cited.quote, whole.main):
                evidence[at] = _PlacedFinding(_SAME_TEXT, whole.main)
    if len(whole.parts) == 1:
        return evidence
    # A shell's own words, such as an abstract, are the document's too, now that the document has been read.
    looks = [(part, part.as_readable) for part in whole.parts if part is not whole.main]
    if together := run_together(whole.parts):
        looks.append((next(part for part in whole.parts if part.via is Via.NEXT_PAGE), together))
    for part, page in looks:
        missed = [at for at, each in enumerate(evidence) if each.finding.verdict is Verdict.NOT_ON_PAGE]
        if not missed:
            break
        url = (whole.main if page is together else part).reply.url
        for at, again in zip(missed, _judge([(url, page, [citations[at] for at in missed])])[0], strict=True):
            closest = evidence[at].finding.match_fraction or 0
            is_closer = page is not together and (again.match_fraction or 0) > closest
            if again.verdict is Verdict.ON_PAGE or (again.verdict is Verdict.NOT_ON_PAGE and is_closer):
                evidence[at] = _evidence(whole, part, again)
    return evidence


def _evidence(whole: Whole, part: ReadReply, finding: Finding) -> _PlacedFinding:
    return _PlacedFinding(finding, part, whole.lacking if finding.verdict is Verdict.NOT_ON_PAGE else ())


def _is_all_of(quote: str | None, logged: ReadReply) -> bool:
    return digest(quote or "") == logged.body_sha256


def _among_alternatives(page: ReadPage, cited: Cited, own: _PlacedFinding) -> _PlacedFinding:
    """A quote with several pages is on the page if any has it, and unreadable if any is, whatever the rest say.

    Otherwise hits would count where misses could not. What has yet to be fetched is added to the page's `wanted`.
    """
    if page.page.unreadable or own.finding.outcome == Outcome.TOO_SHORT:
        return own

    def unreadable(outcome: str, url: str | None, seen: str) -> _PlacedFinding:
        note = f"it is also ascribed to {url}: {seen}"
        finding = Finding(
            Verdict.UNREADABLE, outcome, "unreadable_alternative", note=note, artefact=own.finding.artefact
        )
        return _PlacedFinding(finding, page.whole.main)

    if unfetched := [rest for rest in cited.other_pages if rest not in page.further]:
        page.wanted.extend(unfetched)
        return unreadable(Outcome.NOT_ASKED, unfetched[0].url, "that page was not fetched")
    others = [assemble(page.further[rest], page.further) for rest in cited.other_pages]
    page.wanted.extend(rest for other in others if other.main.page.unreadable for rest in other.lacking)
    for other in sorted(others, key=lambda other: other.main.reply.is_passing_failure):  # a lasting failure settles it
        if why := other.main.page.unreadable:
            evidence = unreadable(why.outcome, other.parts[0].reply.url, why.seen)
            return evidence._replace(may_pass=other.main.reply.is_passing_failure)

    found = [own]
    for other, findings in zip(others, _judge([(o.main.reply.url, o.main.page, [cited]) for o in others]), strict=True):
        (evidence,) = _with_second_looks(other, [cited], findings)
        note = "; ".join(filter(None, (evidence.finding.note, f"judged on {other.parts[0].reply.url}")))
        found.append(evidence._replace(finding=replace(evidence.finding, note=note)))
    best = max(found, key=lambda each: (_BEST_LAST.index(each.finding.verdict), each.finding.match_fraction or 0))
    if best.finding.verdict is Verdict.ON_PAGE:
        return best
    return best._replace(lacking=[rest for each in found for rest in each.lacking])


def _rows(judged: ReadPage, evidence: Sequence[_PlacedFinding], version: str) -> Rows:
    job, page, is_passing_failure = judged.job, judged.page, judged.whole.main.reply.is_passing_failure
    of_page = {
        "fetch_id": job.fetch_id,
        "purpose": job.purpose,
        "fetched_at": job.reply.fetched_at,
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
            "lacking_look": lacking[0].via if lacking else None,
            "passing_failure": is_passing_failure or may_pass,
        }
        for cited, (finding, part, lacking, may_pass) in zip(job.citations, evidence, strict=True)
    ]
