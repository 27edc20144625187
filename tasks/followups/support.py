"""Runs the support check on the stored text of each citation's deciding fetch.

It comes after the quotes are judged and has a process of its own, so no judge of claims can change a verdict.
"""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, date, datetime
from itertools import islice

from citewatch.schemas.progress import Progress, log
from citewatch.schemas.settings import Settings
from citewatch.schemas.supports import JudgedClaims, NotJudged, SupportFinding
from citewatch.schemas.tables import ALL_SUPPORTS, CITATION_CLAIMS, PAGES
from citewatch.tasks.checks.support.judges import JUDGES, ClaimCase, JudgedCase, support_version
from citewatch.tasks.support_process import SupportProcess
from citewatch.warehouse.data_files import take_rows
from citewatch.warehouse.locks import reading
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

_WATCH_FOR_DAYS = 7  # longer than second tries go on
_CLAIMS_A_ROUND = 2000
_FAILURES_IN_A_ROW = 5
_NO_ANSWER = (NotJudged.OVER_BUDGET, NotJudged.JUDGE_FAILED, NotJudged.PAGE_GONE)

_Texts = dict[str, str]  # by fetch_id


def judge_claims(
    store: Store, settings: Settings, day: date, *, whole_store: bool = False, again: bool = False
) -> JudgedClaims:
    """Judges the recent claims that are new, or that have gained a readable page.

    With `whole_store` it takes claims of any age, and with `again` those too that another judge had last.
    """
    support = settings.support
    judge = {"judge": support.judge, "version": support_version(support)}
    name = f"{support.judge}:{judge['version']}"
    if not store.snapshot().files_of(CITATION_CLAIMS.name):
        return JudgedClaims(name)
    is_remote = JUDGES[support.judge].is_remote
    with store.views() as views:
        recent = {} if whole_store else views.row("steps/support/recent_samples", days=_WATCH_FOR_DAYS)
        spent = views.row("steps/support/calls", day=day, judge=support.judge)["calls"] if is_remote else 0
    with store.views(None if whole_store else set(recent["samples"] or ())) as views:
        seed = support.seed if is_remote else None
        views.execute("steps/support/find_due", **judge, again=again, since=recent.get("since"), seed=seed)
        count = views.row("steps/support/due_count")["claims"]
        if not count:
            return JudgedClaims(name)
        due = views.stream("steps/support/due")
        drawn = max(support.budget_calls - spent, 0) if is_remote else count
        with closing(_SupportRecorder(store, settings, day)) as recorder:
            with Progress("Claims judged", min(count, drawn)) as progress:
                is_stopped = drawn > 0 and _judge_all(store, settings, islice(due, drawn), recorder, progress)
            for claim in () if is_stopped else due:
                recorder.add(claim, {}, NotJudged.OVER_BUDGET)
    if recorder.failure:
        log.warning("The judge `%s` failed on some claims: %s", support.judge, recorder.failure)
    return JudgedClaims(name, recorder.judged, recorder.failure)


def stored_claims(store: Store, sample: int) -> Iterator[Row]:
    """The rows of the view `claims` for a sample, and for the claims that earlier citations have gained since."""
    with store.views() as views:
        samples = {row["sample"] for row in views.rows("steps/support/samples_claimed", sample=sample)}
    with store.views(samples | {sample}) as views:
        yield from views.stream("steps/support/claims", sample=sample)


def _judge_all(
    store: Store, settings: Settings, due: Iterator[Row], recorder: "_SupportRecorder", progress: Progress
) -> bool:
    """True if the judge kept failing, so that the rest is left to the next run."""
    judge, support = JUDGES[settings.support.judge], settings.support
    batch_claims = support.connections if judge.is_remote else judge.batch_claims
    failures = 0
    with closing(SupportProcess(settings)) as process:
        while claims := list(islice(due, _CLAIMS_A_ROUND)):
            texts = page_texts(store, [page for claim in claims for page in claim["readable"]])
            for start in range(0, len(claims), batch_claims):
                batch = claims[start : start + batch_claims]
                for claim, fetch_ids, judged in _judge_batch(process, batch, texts):
                    findings = dict(zip(fetch_ids, judged.findings, strict=True))
                    recorder.add(claim, findings, NotJudged.PAGE_GONE, judged.failure)
                    failures = failures + 1 if judged.failure else 0
                progress.advance(len(batch))
                if failures >= _FAILURES_IN_A_ROW:
                    return True
    return False


def _judge_batch(
    process: SupportProcess, claims: Sequence[Row], texts: _Texts
) -> Iterator[tuple[Row, list[str], JudgedCase]]:
    """Each claim with the fetches whose text is still there, and the findings on those."""
    asked = []
    for claim in claims:
        read = {cited["fetch_id"]: cited["page"] for cited in claim["readable"] if cited["fetch_id"] in texts}
        lacks_text = any(cited["fetch_id"] not in texts for cited in claim["readable"])
        if not read or (lacks_text and claim["has_support"]):
            yield claim, [], JudgedCase([])
            continue
        has_unread_page = len(set(read.values())) < claim["pages_cited"]
        asked.append((claim, list(read), ClaimCase(claim["claim"], [texts[each] for each in read], has_unread_page)))
    for (claim, fetch_ids, _), judged in zip(asked, process.judge([case for _, _, case in asked]), strict=True):
        yield claim, fetch_ids, judged


def page_texts(store: Store, pages: Collection[Row]) -> _Texts:
    """The texts on which the pages were judged readable. Those that were pruned or erased are left out."""
    wanted = {(cited["fetch_id"], cited["judge_version"]) for cited in pages}
    oldest = min(cited["sample"] for cited in pages)
    texts: _Texts = {}
    with reading(store.folder):
        for file in store.snapshot().files_of(PAGES.name):
            if wanted and file.ranges["sample"][1] >= oldest:
                rows = take_rows(store.folder, file, ["fetch_id", "judge_version"], wanted, ["text"])
                texts |= {row["fetch_id"]: row["text"] for row in rows}
    return texts


class _SupportRecorder:
    """Gathers rows of `all_supports`, and commits them now and then, so that a killed run loses few calls."""

    def __init__(self, store: Store, settings: Settings, day: date) -> None:
        self._store = store
        self._commit_every_s = settings.archive.commit_every_s
        judge = settings.support
        self._of_run = {"support_judge": judge.judge, "support_version": support_version(judge), "run_day": day}
        self._rows: list[Row] = []
        self._committed_at = time.monotonic()
        self.judged = 0
        self.failure: str | None = None

    def add(
        self, claim: Row, findings: dict[str, SupportFinding], otherwise: NotJudged, failure: str | None = None
    ) -> None:
        """`findings` go by fetch, and `otherwise` is the reason for a fetch that has none."""
        self.failure = self.failure or failure
        if claim["has_support"] and all(finding.support_reason in _NO_ANSWER for finding in findings.values()):
            return  # the earlier answer stands
        self.judged += any(finding.support for finding in findings.values())
        self._rows += self._rows_of(claim, findings, SupportFinding(support_reason=otherwise))
        if time.monotonic() - self._committed_at >= self._commit_every_s:
            self.close()

    def close(self) -> None:
        rows, self._rows, self._committed_at = self._rows, [], time.monotonic()
        self._store.commit("support", [self._store.write_rows(ALL_SUPPORTS, rows)])

    def _rows_of(self, claim: Row, findings: dict[str, SupportFinding], otherwise: SupportFinding) -> Iterable[Row]:
        read = {cited["page"] for cited in claim["readable"] if cited["fetch_id"] in findings or not findings}
        shared = self._of_run | {"judged_at": datetime.now(UTC), "pages_read": len(read)}
        shared |= {name: claim[name] for name in ("claim_id", "pages_key", "pages_cited")}
        return (cited | shared | asdict(findings.get(cited["fetch_id"], otherwise)) for cited in claim["readable"])
