"""How a rate stands against the threshold and against the recent nights.

A subject is all citations, one label's value, or one site. Each is measured over three windows: last night, the pool
of nights that ends with it, and the baseline of nights before it. The summary and the alert rules both rest on this.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import hypot
from statistics import NormalDist
from typing import NamedTuple

import orjson

from citewatch.schemas.alerts import AlertState, Standing
from citewatch.schemas.settings import AlertSettings, Settings
from citewatch.schemas.summaries import Rate
from citewatch.schemas.verdicts import Verdict
from citewatch.tasks.analysis.alert_ledger import Ledger, StateChange, key_of
from citewatch.tasks.analysis.summary import with_rates
from citewatch.tasks.samples import load_counts
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views

# All tests share one budget of false alarms. The threshold on the whole takes the risk that the settings name, and
# spends little of it while the rate is well under. A test for a jump runs its full risk on every steady night, and
# labels and sites are many, so each of these takes only a part.
_PARTS_OF_THE_RISK = {"z_threshold": 1, "z_label_threshold": 1 / 5, "z_jump": 1 / 4, "z_part_jump": 1 / 100}


class Subject(NamedTuple):
    measure: str  # the verdict that is counted: `not_on_page` or `unreadable`
    scope: str  # `all`, `label` or `site`
    name: str  # empty, `model=small` or `example.com`


@dataclass(frozen=True, slots=True)
class Windows:
    """The earliest samples that may enter the pool and the baseline of a subject that has had alerts."""

    subject: Subject
    pool_from: int = 0
    baseline_from: int = 0


@dataclass(frozen=True, slots=True)
class Evidence:
    """A subject's rate in each window, and the bounds that the rules test."""

    subject: Subject
    night: Rate
    pool: Rate
    baseline: Rate
    night_floor: float | None  # one-sided lower bounds, for the threshold
    pool_floor: float | None
    jump_floor: float | None  # last night's lower bound and the baseline's upper bound, for a jump
    baseline_ceiling: float | None
    recent_shares: Sequence[float]  # of the nights with data, newest first; only for a subject with a history

    @property
    def proven_rise(self) -> float:
        """The rise over the baseline, or 0 unless Newcombe's interval for the difference lies above 0."""
        night, baseline = self.night.share, self.baseline.share
        if night is None or baseline is None or self.jump_floor is None or self.baseline_ceiling is None:
            return 0
        margin = hypot(night - self.jump_floor, self.baseline_ceiling - baseline)
        return night - baseline if night - baseline > margin else 0


@dataclass(frozen=True)
class Night:
    """A sample, with open views over it and the live samples before it."""

    views: Views
    samples: Sequence[int]  # oldest first; the last is this night's
    kind: str

    @property
    def sample(self) -> int:
        return self.samples[-1]


@contextmanager
def night_of(store: Store, settings: AlertSettings, earlier: Sequence[int], sample: int) -> Iterator[Night]:
    reach = max(settings.baseline_nights + 1, settings.pool_nights, settings.recovery_nights)
    samples = [*(each for each in earlier if each < sample), sample][-reach:]
    with store.views((samples[0], sample)) as views:
        kind = views.row("reports/alerts/headline_kind", sample=sample)["kind"]
        load_counts(views, sample)
        views.execute("reports/alerts/count_sites", sample=sample, kind=kind)
        yield Night(views, samples, kind)


def weigh(night: Night, settings: AlertSettings, histories: Iterable[Windows]) -> list[Evidence]:
    """The evidence on each subject that was cited last night or is in `histories`."""
    risk = 1 - settings.confidence
    rows = night.views.rows(
        "reports/alerts/weigh",
        sample=night.sample,
        pool_from=night.samples[-settings.pool_nights :][0],
        baseline_from=night.samples[-settings.baseline_nights - 1 :][0],
        histories=orjson.dumps([_as_row(history) for history in histories]).decode(),
        min_site_failures=settings.min_site_failures,
        **{name: NormalDist().inv_cdf(1 - risk * part) for name, part in _PARTS_OF_THE_RISK.items()},
    )
    return [Evidence(Subject(*map(row.pop, ("measure", "scope", "subject"))), **with_rates(row)) for row in rows]


def _as_row(history: Windows) -> dict[str, object]:
    measure, scope, name = history.subject
    windows = {"pool_from": history.pool_from, "baseline_from": history.baseline_from}
    return {"measure": measure, "scope": scope, "subject": name, **windows}


def threshold_windows(subject: Subject, changes: Iterable[StateChange], sample: int) -> Windows:
    """The pool restarts after a threshold alert ends, and the baseline restarts where an open one was raised."""
    earlier = [change for change in changes if change.sample < sample]  # so that a repeated run has the same windows
    ended_at = max((change.sample for change in earlier if change.state != AlertState.RAISED), default=0)
    is_open = earlier and earlier[-1].state == AlertState.RAISED
    return Windows(subject, pool_from=ended_at + 1, baseline_from=earlier[-1].sample if is_open else 0)


def standing(evidence: Evidence, settings: Settings) -> Standing:
    """`OVER` takes a night over the threshold, and a lower bound over it for that night or for the pool."""
    if evidence.night.share is None:
        return Standing.NO_DATA
    if evidence.night.share <= settings.threshold:
        return Standing.UNDER
    floor = max(evidence.night_floor or 0, evidence.pool_floor or 0)
    return Standing.OVER if settings.alerts.rule == "plain" or floor > settings.threshold else Standing.OVER_UNPROVEN


def standing_of(store: Store, settings: Settings, sample: int) -> Standing:
    """The standing of a sample's headline rate. Earlier nights are read only if this one alone proves nothing."""
    alone = _headline_standing(store, settings, [], sample, Ledger())
    if alone != Standing.OVER_UNPROVEN:
        return alone
    with store.views((0, sample)) as views:
        live = [row["sample"] for row in views.rows("steps/samples/live")]
        ledger = Ledger.read(views)
    return _headline_standing(store, settings, live[-settings.alerts.pool_nights :], sample, ledger)


def _headline_standing(store: Store, settings: Settings, earlier: list[int], sample: int, ledger: Ledger) -> Standing:
    headline = Subject(Verdict.NOT_ON_PAGE, "all", "")
    with night_of(store, settings.alerts, earlier, sample) as night:
        changes = ledger.changes.get(key_of("threshold", night.kind, ""), [])
        weighed = weigh(night, settings.alerts, [threshold_windows(headline, changes, sample)])
    return next((standing(each, settings) for each in weighed if each.subject == headline), Standing.NO_DATA)
