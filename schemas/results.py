"""What `run` and `check` return."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from citewatch.schemas.alerts import Alert, Standing
from citewatch.schemas.baselines import BaselineComparison
from citewatch.schemas.judgements import Judgement
from citewatch.schemas.log_rows import LogGone, SourceDown
from citewatch.schemas.summaries import KindStanding, NightSummary, Rate, SourceStanding, Summary
from citewatch.schemas.verdicts import Kind, Verdict


@dataclass(frozen=True, slots=True)
class GateResult:
    """What the quality gate found about one expectation."""

    expectation: str  # a stable id
    hard: bool  # a hard expectation that fails stops publication; a soft one warns
    passed: bool
    message: str  # what was expected and what was seen
    observed: dict[str, float | None] = field(default_factory=dict)  # what each of its tests saw


@dataclass(frozen=True, slots=True)
class Restatement:
    """A closed sample's headline, as it was published and as it is now."""

    sample: int
    day: date
    before: Rate
    after: Rate
    stopped_by: list[GateResult]  # the hard expectations that failed; with any, the earlier counts stay


@dataclass(frozen=True, kw_only=True)
class RunResult(Summary):
    """The figures of the newest sample and of its night, and what the run did."""

    is_new: bool  # False when nothing was new, and the last sample is reported again
    threshold: float
    standing: Standing  # of the night
    night: NightSummary | None  # None when the sample is not published
    max_dead_links: float = 0.20
    dead_link_standing: KindStanding | None = None  # of the night
    sources: dict[str, SourceStanding] = field(default_factory=dict)  # each one's part of the night
    gate: list[GateResult]
    dashboard: str | None  # the path or URL of its first page
    alerts: list[Alert]  # raised by this run
    sources_down: list[SourceDown]
    unfetched_urls: int  # left for the next run, because our own network was down
    earlier_gate_failures: list[GateResult] = field(default_factory=list)  # of older samples, which stay open
    scores_failed: str | None = None  # why not all scores reached Langfuse
    support_failed: str | None = None  # why the judge of claims gave no answer for some
    rechecks_failed: str | None = None  # why the re-checks after the night did not finish
    restated: list[Restatement] = field(default_factory=list)  # earlier samples that second tries or late rows changed
    logs_gone: list[LogGone] = field(default_factory=list)  # files whose last rows may never have been read
    urls_to_try_again: int = 0  # of the night, whose failure may pass
    damaged_files: list[str] = field(default_factory=list)  # of the store; their rows are left out until a repair

    @property
    def stopped_by(self) -> list[GateResult]:
        """The hard expectations that failed, in this sample or in an older one."""
        return [result for result in self.gate if result.hard and not result.passed] + self.earlier_gate_failures

    @property
    def step_failures(self) -> Iterator[str]:
        """One sentence for each step that failed without stopping the night."""
        yield from (f"The source {down.source} is down: {down.cause}" for down in self.sources_down)
        yield from map(str, self.logs_gone)
        if self.scores_failed:
            yield f"Not all scores reached Langfuse: {self.scores_failed}"
        if self.support_failed:
            yield f"Not all claims were judged: {self.support_failed}"
        if self.rechecks_failed:
            yield f"The re-checks failed: {self.rechecks_failed}"

    @property
    def is_published(self) -> bool:
        """When False, the result names the sample and has none of its figures."""
        return bool(self.gate) and all(result.passed for result in self.gate if result.hard)

    @property
    def exit_status(self) -> int:
        if self.stopped_by or self.damaged_files:
            return 3
        failed_steps = (self.support_failed, self.rechecks_failed, self.scores_failed)
        if self.sources_down or self.unfetched_urls or any(failed_steps):
            return 4
        return 1 if self.night and self.night.is_over else 0


@dataclass(frozen=True, kw_only=True)
class CheckResult(Summary):
    judgements: list[Judgement] = field(repr=False)
    threshold: float | None
    standing: Standing | None  # None without a threshold
    standings: dict[str, KindStanding] = field(default_factory=dict)  # by kind
    max_dead_links: float | None = None  # None where no limit applies
    dead_link_standing: KindStanding | None = None
    dead_links: dict[str, str] = field(default_factory=dict, repr=False)  # each dead URL's outcome
    baseline: BaselineComparison | None = None
    support_failed: str | None = None  # why the judge of claims gave no answer for some

    @property
    def read_no_page(self) -> bool:
        return all(judgement.page_unreadable for judgement in self.judgements)

    @property
    def is_mostly_rejected(self) -> bool:
        return self.rejected > self.citations + self.duplicates

    @property
    def has_failed(self) -> bool:
        if Standing.OVER in (self.standing, self.dead_link_standing and self.dead_link_standing.standing):
            return True
        if self.baseline:
            return self.baseline.is_worse
        return self.threshold is None and self.verdicts[Verdict.NOT_ON_PAGE] > 0

    @property
    def is_inconclusive(self) -> bool:
        """Whether too little was judged, here or in the baseline, to vouch for the log."""
        figures = self.baseline.figures if self.baseline else {}
        headline = figures.get(self.kind) or figures.get(Kind.LINK)
        judged_few = self.not_on_page_rate.of * 2 < self.headline.unreadable.of
        lacks_a_side = (headline and not headline.before.of) or (self.baseline and self.baseline.not_compared)
        return judged_few or self.read_no_page or self.is_mostly_rejected or bool(lacks_a_side)

    @property
    def exit_status(self) -> int:
        return 1 if self.has_failed else 4 if self.is_inconclusive or self.support_failed else 0
