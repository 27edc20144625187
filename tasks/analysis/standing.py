"""How a rate stands against the threshold and against the recent nights.

A subject is a measure of all citations of one kind, of one label's value, or of one site. It is measured over four
windows: the night; its span, which is the night or, if that is small, as many nights as make it large enough; the
pool of nights that ends with it; and the baseline of nights before it. The summary and the alerts both rest on this.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from math import comb, hypot
from statistics import NormalDist
from typing import NamedTuple

import orjson

from citewatch.schemas.alerts import AlertState, Standing
from citewatch.schemas.settings import AlertSettings, Settings
from citewatch.schemas.settings.logs import SOURCE_LABEL
from citewatch.schemas.summaries import LEAST_JUDGED, Rate
from citewatch.tasks.analysis.alert_ledger import StateChange
from citewatch.tasks.analysis.nights import RecentNights
from citewatch.tasks.analysis.summary import with_rates

# All tests share one budget of false alarms. The threshold on the whole takes the risk that the settings name, and
# spends little of it while the rate is well under. A test for a jump runs its full risk on every steady night, and
# labels and sites are many, so each of these takes only a part.
_PARTS_OF_THE_RISK = {"z_threshold": 1, "z_label_threshold": 1 / 5, "z_jump": 1 / 4, "z_part_jump": 1 / 100}
# With fewer trials an exact test must agree, as Wilson's bound is too bold: it takes 1 failure in 1 for proof.
_FEW_TRIALS = 100


class Subject(NamedTuple):
    measure: str  # what is counted: `not_on_page`, `unreadable`, `dead_links` or `needs_review`
    kind: str  # `quote` or `snippet`; for dead links, `link`; for claims, the judge
    scope: str  # `all`, `label` or `site`
    name: str  # empty, `model=small` or `example.com`

    @property
    def source(self) -> str | None:
        return source_in(self.name) if self.scope == "label" else None


def source_in(name: str) -> str | None:
    """The source that a subject's name, such as `source=app`, stands for."""
    label, _, value = name.partition("=")
    return value if label == SOURCE_LABEL else None


def threshold_of(settings: Settings, subject: Subject) -> float:
    source = settings.source_named(subject.source)
    return settings.threshold if source is None or source.threshold is None else source.threshold


def max_dead_links_of(settings: Settings, subject: Subject) -> float:
    source = settings.source_named(subject.source)
    return settings.max_dead_links if source is None or source.max_dead_links is None else source.max_dead_links


class NightCount(NamedTuple):
    """A subject's hits among its trials on one night."""

    night: date
    hits: int
    trials: int
    untried: int  # citations that are no trial of this measure, because their page could not be read

    @property
    def is_blocked(self) -> bool:
        return self.untried > self.trials


@dataclass(frozen=True, slots=True)
class Windows:
    """The pool and the baseline of a subject that has had alerts may start later than usual."""

    subject: Subject
    pool_after: date = date.min
    baseline_from: date = date.min


@dataclass(frozen=True, slots=True)
class Evidence:
    """A subject's rate in each window, and the bounds that the rules test."""

    subject: Subject
    night: Rate
    span: Rate
    pool: Rate
    baseline: Rate
    night_floor: float | None  # one-sided lower bounds, for the threshold
    span_floor: float | None
    pool_floor: float | None
    jump_floor: float | None  # the night's lower bound and the baseline's upper bound, for a jump
    baseline_ceiling: float | None
    counts: Sequence[NightCount]  # newest first, from this night: its span, or all nights if it has had alerts

    @property
    def proven_rise(self) -> float:
        """The rise over the baseline, or 0 unless Newcombe's interval for the difference lies above 0."""
        night, baseline = self.night.share, self.baseline.share
        if night is None or baseline is None or self.jump_floor is None or self.baseline_ceiling is None:
            return 0
        margin = hypot(night - self.jump_floor, self.baseline_ceiling - baseline)
        return night - baseline if night - baseline > margin else 0


def weigh(recent: RecentNights, settings: AlertSettings, histories: Iterable[Windows]) -> list[Evidence]:
    """The evidence on each subject that was cited on the last night or is in `histories`."""
    risk, night = 1 - settings.confidence, recent.last.day
    rows = recent.views.rows(
        "reports/alerts/weigh",
        night=night,
        pool_from=recent.start_of_last(settings.pool_nights),
        baseline_from=recent.start_of_last(settings.baseline_nights + 1),
        histories=orjson.dumps([_as_row(history) for history in histories]).decode(),
        min_site_failures=settings.min_site_failures,
        least_judged=LEAST_JUDGED,
        **{name: NormalDist().inv_cdf(1 - risk * part) for name, part in _PARTS_OF_THE_RISK.items()},
    )
    weighed = []
    for row in rows:
        subject = Subject(*map(row.pop, ("measure", "kind", "scope", "subject")))
        counts = [NightCount(**count) for count in row.pop("counts")]
        if not counts or counts[0].night != night:
            counts.insert(0, NightCount(night, 0, 0, 0))
        weighed.append(Evidence(subject, counts=counts, **with_rates(row)))
    return weighed


def _as_row(history: Windows) -> dict[str, object]:
    measure, kind, scope, name = history.subject
    windows = {"pool_after": history.pool_after, "baseline_from": history.baseline_from}
    return {"measure": measure, "kind": kind, "scope": scope, "subject": name, **windows}


def threshold_windows(subject: Subject, changes: Iterable[StateChange], night: date) -> Windows:
    """The pool restarts after a threshold alert ends, and the baseline restarts where an open one was raised."""
    earlier = [change for change in changes if change.night < night]  # so that a repeated run has the same windows
    ended_on = max((change.night for change in earlier if change.state != AlertState.RAISED), default=date.min)
    is_open = earlier and earlier[-1].state == AlertState.RAISED
    return Windows(subject, pool_after=ended_on, baseline_from=earlier[-1].night if is_open else date.min)


def span_of(counts: Sequence[NightCount]) -> Sequence[NightCount]:
    """The first night, with as many of those before it as it takes to have enough trials."""
    trials = 0
    for nights, count in enumerate(counts, start=1):
        trials += count.trials
        if trials >= LEAST_JUDGED:
            return counts[:nights]
    return counts


def is_conclusive(span: Sequence[NightCount]) -> bool:
    trials, untried = sum(count.trials for count in span), sum(count.untried for count in span)
    return not span[0].is_blocked and trials >= max(LEAST_JUDGED, untried)


def is_within(span: Sequence[NightCount], level: float) -> bool:
    """Whether the share is at most `level`. A large good night before does not excuse a small bad one."""
    share = sum(count.hits for count in span) / sum(count.trials for count in span)
    return max(share, span[0].hits / max(span[0].trials, LEAST_JUDGED)) <= level


def _binomial_tail(rate: Rate, share: float) -> float:
    """The chance of so many hits or more, if `share` is the true one."""
    return sum(comb(rate.of, k) * share**k * (1 - share) ** (rate.of - k) for k in range(rate.count, rate.of + 1))


def passes_exact_test_of_rise(evidence: Evidence, settings: AlertSettings) -> bool:
    """Fisher's exact test of a small night against the baseline. A large night needs none."""
    night, baseline = evidence.night, evidence.baseline
    if night.of >= _FEW_TRIALS:
        return True
    hits, trials = night.count + baseline.count, night.of + baseline.of
    ways = sum(comb(hits, k) * comb(trials - hits, night.of - k) for k in range(night.count, night.of + 1))
    part = _PARTS_OF_THE_RISK["z_jump" if evidence.subject.scope == "all" else "z_part_jump"]
    return ways / comb(trials, night.of) <= (1 - settings.confidence) * part


def standing(evidence: Evidence, limit: float, settings: AlertSettings) -> Standing:
    span = span_of(evidence.counts)
    if not (span[0].trials or span[0].untried):
        return Standing.NO_DATA
    if _is_provably_over(evidence, limit, settings):
        return Standing.OVER
    if not is_conclusive(span):
        return Standing.INCONCLUSIVE
    return Standing.UNDER if is_within(span, limit) else Standing.OVER_UNPROVEN


def _is_provably_over(evidence: Evidence, limit: float, settings: AlertSettings) -> bool:
    """It takes a share over the limit, and a lower bound over it too. A blocked night borrows no earlier share."""
    night, span = evidence.night, evidence.span
    night_is_over = (night.share or 0) > limit
    span_is_over = (span.share or 0) > limit and (night_is_over or not evidence.counts[0].is_blocked)
    if settings.rule == "plain":
        return night_is_over or span_is_over
    is_whole = evidence.subject.scope == "all"
    risk = (1 - settings.confidence) * _PARTS_OF_THE_RISK["z_threshold" if is_whole else "z_label_threshold"]

    is_alone = night.of == span.of == evidence.pool.of  # with nothing to pool, as on a first night, the bound decides

    def proves(rate: Rate, floor: float | None) -> bool:
        needs_exact_test = rate.of < _FEW_TRIALS and not (is_whole and is_alone)
        return (floor or 0) > limit and not (needs_exact_test and _binomial_tail(rate, limit) > risk)

    return proves(night, evidence.night_floor) or (
        span_is_over and (proves(span, evidence.span_floor) or proves(evidence.pool, evidence.pool_floor))
    )
