"""The support check of the inline check."""

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

from citewatch.schemas.log_rows import Claim, LogRow
from citewatch.schemas.settings import Settings
from citewatch.schemas.supports import ClaimSupport, NotJudged, SupportFinding
from citewatch.tasks.checks.support.judges import JUDGES, ClaimCase, judge_case, support_version
from citewatch.tasks.inline.pages import PageKey
from citewatch.tasks.support_process import SupportProcess

Findings = dict[tuple[Claim, PageKey], SupportFinding]


class InlineClaims:
    """A local judge gets a process when the first claim comes, so that a slow model holds up no quote."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._is_remote = JUDGES[settings.support.judge].is_remote
        self._version = support_version(settings.support)
        self._threads = ThreadPoolExecutor(settings.support.connections if self._is_remote else 1, "citewatch-support")
        self._process: SupportProcess | None = None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._process:
            self._process.close()

    def start(
        self,
        rows: Sequence[LogRow],
        reading: Mapping[PageKey, asyncio.Task[None]],
        texts: Mapping[PageKey, str],
        out: Findings,
    ) -> list[asyncio.Task[None]]:
        """Judges each claim as soon as the tasks that read its pages end. By then `texts` has the readable ones."""
        cited: dict[Claim, set[PageKey]] = {}
        for row in rows:
            for claim in row.claims:
                cited.setdefault(claim, set()).add(PageKey.of_row(row))
        if cited and not self._is_remote:
            self._process = self._process or SupportProcess(self._settings)

        async def judge(claim: Claim, keys: set[PageKey]) -> None:
            await asyncio.wait([reading[key] for key in keys])
            if read := [key for key in reading if key in keys and key in texts]:
                case = ClaimCase(claim.text, [texts[key] for key in read], len(read) < len(keys))
                findings = await asyncio.get_running_loop().run_in_executor(self._threads, self._findings, case)
                out.update({(claim, key): finding for key, finding in zip(read, findings, strict=True)})

        return [asyncio.create_task(judge(claim, keys)) for claim, keys in cited.items()]

    def of_row(self, row: LogRow, findings: Findings, *, is_readable: bool) -> tuple[ClaimSupport, ...]:
        otherwise = SupportFinding(support_reason=NotJudged.PENDING if is_readable else NotJudged.UNREADABLE)
        return tuple(
            ClaimSupport(
                **asdict(findings.get((claim, PageKey.of_row(row)), otherwise)),
                support_judge=self._settings.support.judge,
                support_version=self._version,
                url=row.url,
                claim=claim.text,
                claim_id=claim.claim_id,
            )
            for claim in row.claims
        )

    def _findings(self, case: ClaimCase) -> Sequence[SupportFinding]:
        return (self._process.judge([case])[0] if self._process else judge_case(case, self._settings.support)).findings
