"""Runs the support check on the stored text of each citation's deciding fetch.

It comes after the quotes are judged and has a process of its own, so no judge of claims can change a verdict.
"""

import sys
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, date, datetime
from itertools import islice

import orjson

from citewatch.schemas.progress import Progress, log
from citewatch.schemas.settings import Settings
from citewatch.schemas.settings.support import SupportSettings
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
_CALLS_CURSOR = "citewatch:support:calls"  # how many were made in the runs of each recent day
_DAYS_OF_CALLS = 31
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
    with store.views(None if whole_store else set(recent["samples"] or ())) as views:
        seed = support.seed if is_remote else None
        views.execute("steps/support/find_due", **judge, again=again, since=recent.get("since"), seed=seed)
        count = views.row("steps/support/due_count")["claims"]
        if not count:
            return JudgedClaims(name)
        due = views.stream("steps/support/due")
        with (
            closing(_SupportRecorder(store, settings, day)) as recorder,
            Progress("Claims judged", min(count, recorder.calls_left)) as progress,
        ):
            _judge_all(store, settings, due, recorder, progress)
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
) -> None:
    """If the judge keeps failing, the rest is left to the next run."""
    failures = 0
    with closing(SupportProcess(settings)) as process:
        while claims := list(islice(due, _CLAIMS_A_ROUND)):
            pages = [page for claim in claims for page in claim["readable"]]
            texts = page_texts(store, pages) if recorder.calls_left else {}
            while claims and recorder.calls_left:
                size, retries = _next_batch(settings.support, recorder.calls_left)
                batch, claims = claims[:size], claims[size:]
                for claim, fetch_ids, judged in _judge_batch(process, batch, texts, retries):
                    recorder.spend(judged.calls)
                    findings = dict(zip(fetch_ids, judged.findings, strict=True))
                    recorder.add(claim, findings, NotJudged.PAGE_GONE, judged.failure)
                    failures = failures + 1 if judged.failure else 0
                progress.advance(len(batch))
                if failures >= _FAILURES_IN_A_ROW:
                    return
            for claim in claims:
                recorder.add(claim, {}, NotJudged.OVER_BUDGET)


def _next_batch(support: SupportSettings, calls_left: int) -> tuple[int, int | None]:
    """How many claims to judge at once, and the retries of each, so that even the worst case keeps to the budget."""
    judge = JUDGES[support.judge]
    if not judge.is_remote:
        return judge.batch_claims, None
    retries = min(support.retries, calls_left - 1)
    return min(support.connections, calls_left // (1 + retries)), retries


def _judge_batch(
    process: SupportProcess, claims: Sequence[Row], texts: _Texts, retries: int | None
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
        case = ClaimCase(claim["claim"], [texts[each] for each in read], has_unread_page, retries)
        asked.append((claim, list(read), case))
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
    """Gathers rows of `all_supports` and counts calls. It commits both now and then, so a killed run loses few."""

    def __init__(self, store: Store, settings: Settings, day: date) -> None:
        self._store = store
        self._commit_every_s = settings.archive.commit_every_s
        judge = settings.support
        self._of_run = {"support_judge": judge.judge, "support_version": support_version(judge), "run_day": day}
        self._rows: list[Row] = []
        self._committed_at = time.monotonic()
        self.judged = 0
        self.failure: str | None = None
        self._day = day.isoformat()
        self._calls: dict[str, int] = orjson.loads(store.snapshot().cursors.get(_CALLS_CURSOR, "{}"))
        self._budget = judge.budget_calls if JUDGES[judge.judge].is_remote else sys.maxsize

    @property
    def calls_left(self) -> int:
        return max(self._budget - self._calls.get(self._day, 0), 0)

    def spend(self, calls: int) -> None:
        if calls:
            self._calls[self._day] = self._calls.pop(self._day, 0) + calls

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
        recent = dict(list(self._calls.items())[-_DAYS_OF_CALLS:])
        cursors = {_CALLS_CURSOR: orjson.dumps(recent).decode()} if recent else {}
        self._store.commit("support", [self._store.write_rows(ALL_SUPPORTS, rows)], cursors=cursors)

    def _rows_of(self, claim: Row, findings: dict[str, SupportFinding], otherwise: SupportFinding) -> Iterable[Row]:
        read = {cited["page"] for cited in claim["readable"] if cited["fetch_id"] in findings or not findings}
        shared = self._of_run | {"judged_at": datetime.now(UTC), "pages_read": len(read)}
        shared |= {name: claim[name] for name in ("claim_id", "pages_key", "pages_cited")}
        return (cited | shared | asdict(findings.get(cited["fetch_id"], otherwise)) for cited in claim["readable"])
