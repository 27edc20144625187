"""A process that judges claims, so that a judge which hangs or crashes costs one claim."""

from collections.abc import Sequence

from citewatch.schemas.settings import Settings
from citewatch.schemas.supports import NotJudged
from citewatch.tasks.checks.support.judges import ClaimCase, JudgedCase, judge_cases
from citewatch.tasks.reader_process import ReaderFailure, ReaderProcess


class SupportProcess:
    """A reader process with the judge's own deadline, and with room for a model."""

    def __init__(self, settings: Settings) -> None:
        read = settings.read.model_copy(update={"deadline_s": settings.support.deadline_s})
        self._process = ReaderProcess(settings.model_copy(update={"read": read}), limit_memory=False)

    def judge(self, cases: Sequence[ClaimCase]) -> list[JudgedCase]:
        results = self._process.run(judge_cases, cases) if cases else []
        return [
            _failed(case, result) if isinstance(result, ReaderFailure) else result
            for case, result in zip(cases, results, strict=True)
        ]

    def close(self) -> None:
        self._process.close()


def _failed(case: ClaimCase, failure: ReaderFailure) -> JudgedCase:
    """Nobody knows how many calls the process made, so all that it was allowed count."""
    judged = JudgedCase.unjudged(case, NotJudged.JUDGE_FAILED, f"the judge's process failed ({failure.cause})")
    return judged if case.retries is None else judged._replace(calls=1 + case.retries)
