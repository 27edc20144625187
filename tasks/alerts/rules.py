"""The rules on rates, as a table over measures and scopes: when each raises an alert, and when that alert ends."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from citewatch.schemas.alerts import AlertState, Standing
from citewatch.schemas.settings import Settings
from citewatch.schemas.summaries import LEAST_JUDGED
from citewatch.tasks.alerts import recovery
from citewatch.tasks.analysis.alert_ledger import Ledger, StateChange, key_of, parts_of
from citewatch.tasks.analysis.nights import RecentNights
from citewatch.tasks.analysis.standing import (
    Evidence,
    Subject,
    Windows,
    max_dead_links_of,
    passes_exact_test_of_rise,
    standing,
    threshold_of,
    threshold_windows,
)


@dataclass(frozen=True)
class Measure:
    """A share that is watched. Its hits and trials are the rows of `night_counts` that have its id."""

    id: str
    words: str
    limit: Callable[[Settings, Subject], float]
    remark: str = ""  # ends each message that raises an alert on it
    limit_word: str = "threshold"


NOT_ON_PAGE = Measure("not_on_page", "the not-on-page rate", threshold_of)
DEAD_LINKS = Measure("dead_links", "the share of dead links", max_dead_links_of, limit_word="limit")
UNREADABLE = Measure(
    "unreadable",
    "the unreadable share",
    lambda *_: 0.5,
    "This is about fetching, dead links aside. A page that we could not read neither confirms nor refutes a quote.",
)
NEEDS_REVIEW = Measure(
    "needs_review",
    "the share of claims that need review",
    lambda *_: 1,
    "This is the judge's doubt. To learn how many are unsupported, run: citewatch review --claims",
)


@dataclass(frozen=True)
class AlertRule:
    id: str
    measure: Measure
    scope: str
    fires: Callable[["RuleInput"], bool]
    least_rise: str | None = None  # for a jump, the setting that gives its least size
    has_limit: bool = False  # for a jump, whether being over the measure's limit raises it too


@dataclass(frozen=True)
class RuleInput:
    """A rule, a subject, and all that the rule may look at."""

    rule: AlertRule
    evidence: Evidence
    overall: Evidence  # the same measure and kind, over all citations
    recent: RecentNights
    settings: Settings
    ledger: Ledger

    @property
    def key(self) -> str:
        return key_of(self.rule.id, self.evidence.subject.kind, self.evidence.subject.name)

    @property
    def limit(self) -> float:
        return self.rule.measure.limit(self.settings, self.evidence.subject)

    @property
    def least_rise(self) -> float:
        return float(getattr(self.settings.alerts, self.rule.least_rise)) if self.rule.least_rise else 0

    @property
    def is_on_a_sources_limit(self) -> bool:
        return not self.rule.least_rise and self.settings.source_named(self.evidence.subject.source) is not None

    def open_alerts(self, scope: str, name: str = "") -> dict[AlertRule, StateChange]:
        """The open alerts on this measure and kind, for one subject."""
        alike = (rule for rule in RULES if (rule.measure, rule.scope) == (self.rule.measure, scope))
        raised = {rule: self.ledger.raised(key_of(rule.id, self.evidence.subject.kind, name)) for rule in alike}
        return {rule: change for rule, change in raised.items() if change}


Decision = tuple[RuleInput, StateChange]


def others_share(case: RuleInput) -> float | None:
    """The night's share on the sites other than this one."""
    own, overall = case.evidence.night, case.overall.night
    return (overall.count - own.count) / (overall.of - own.of) if overall.of > own.of else None


def has_risen(case: RuleInput) -> bool:
    evidence = case.evidence
    return (
        evidence.proven_rise > 0
        and evidence.proven_rise >= case.least_rise
        and passes_exact_test_of_rise(evidence, case.settings.alerts)
    )


def _over_limit(case: RuleInput) -> bool:
    return standing(case.evidence, case.limit, case.settings.alerts) == Standing.OVER


def _jumped(case: RuleInput) -> bool:
    """A rise that has just crossed the limit is not also a jump."""
    own = case.open_alerts(case.rule.scope, case.evidence.subject.name).items()
    has_crossed = any(not rule.least_rise and raised.night >= case.recent.last.day for rule, raised in own)
    return has_risen(case) and not has_crossed


def _plainly_over_limit(case: RuleInput) -> bool:
    return min(case.evidence.night.share or 0, case.evidence.span.share or 0) > case.limit


def _site_went_bad(case: RuleInput) -> bool:
    """Whether a site's share is far above that of the other sites, and above its own past if it has one."""
    evidence, others = case.evidence, others_share(case)
    if others is None or evidence.night.count < case.settings.alerts.min_site_failures:
        return False
    stands_out = (evidence.jump_floor or 0) - max(others, evidence.baseline.share or 0) >= case.least_rise
    return stands_out and (evidence.proven_rise > 0 or not evidence.baseline.of)


def _site_became_unreadable(case: RuleInput) -> bool:
    """Many sites have always blocked us, so only a change is news, and only if the overall alert does not tell it."""
    return case.evidence.baseline.of > 0 and _site_went_bad(case) and not case.open_alerts("all")


def _label_is_news(case: RuleInput) -> bool:
    """While an overall alert is open, a label needs an alert of its own only if it is clearly worse than the whole."""
    evidence, bounds = case.evidence, case.settings.alerts
    source = case.settings.source_named(evidence.subject.source)
    is_the_whole = case.settings.sources == (source,) and case.limit == case.rule.measure.limit(
        case.settings, case.overall.subject
    )
    if source and is_the_whole and not source.notify:
        return False
    if case.is_on_a_sources_limit:
        return True
    watched = source or bounds.labels is None or evidence.subject.name.partition("=")[0] in bounds.labels
    if not watched or evidence.pool.of < bounds.min_label_citations:
        return False
    is_told = any(case.rule.least_rise or not rule.least_rise for rule in case.open_alerts("all"))
    return not is_told or (evidence.jump_floor or 0) > (case.overall.night.share or 0)


def _label_over_limit(case: RuleInput) -> bool:
    return _over_limit(case) and _label_is_news(case)


def _label_jumped(case: RuleInput) -> bool:
    return _jumped(case) and _label_is_news(case)


# In order: a later rule keeps quiet about what an earlier one has just said, or is named in its message.
RULES = (
    AlertRule("threshold", NOT_ON_PAGE, "all", _over_limit),
    AlertRule("jump", NOT_ON_PAGE, "all", _jumped, "min_jump"),
    AlertRule("label_threshold", NOT_ON_PAGE, "label", _label_over_limit),
    AlertRule("label_jump", NOT_ON_PAGE, "label", _label_jumped, "min_jump"),
    AlertRule("site", NOT_ON_PAGE, "site", _site_went_bad, "min_site_jump"),
    AlertRule("dead_links", DEAD_LINKS, "all", _over_limit),
    AlertRule("dead_links_jump", DEAD_LINKS, "all", _jumped, "min_jump"),
    AlertRule("dead_links_label", DEAD_LINKS, "label", _label_over_limit),
    AlertRule("dead_links_label_jump", DEAD_LINKS, "label", _label_jumped, "min_jump"),
    AlertRule("dead_links_site", DEAD_LINKS, "site", _site_went_bad, "min_site_jump"),
    AlertRule("unreadable", UNREADABLE, "all", _jumped, "min_unreadable_jump", has_limit=True),
    AlertRule("site_unreadable", UNREADABLE, "site", _site_became_unreadable, "min_site_jump"),
    AlertRule("needs_review_jump", NEEDS_REVIEW, "all", _jumped, "min_jump"),
)


def histories(ledger: Ledger, recent: RecentNights) -> list[Windows]:
    """The windows of each subject whose alert is open, or ended within the recent nights."""
    rules = {rule.id: rule for rule in RULES}
    found: dict[Subject, Windows] = {}
    for key, changes in ledger.changes.items():
        rule_id, kind, name = parts_of(key)
        if (rule := rules.get(rule_id)) and (ledger.raised(key) or changes[-1].night >= recent.nights[0].day):
            subject = Subject(rule.measure.id, kind, rule.scope, name)
            for each in (subject, _overall(subject)):
                found.setdefault(each, Windows(each))
            if not rule.least_rise:
                found[subject] = threshold_windows(subject, changes, recent.last.day)
    return list(found.values())


def decide(
    recent: RecentNights,
    weighed: Sequence[Evidence],
    settings: Settings,
    ledger: Ledger,
    *,
    ceiling: recovery.Ceiling | None = recovery.ceiling_of_quotes,
) -> Iterator[Decision]:
    """The changes of state that the last night brings. Each is added to the ledger as it is given.

    Without a `ceiling`, with which recoveries are proved, the night can raise alerts and end none.
    """
    by_subject = {evidence.subject: evidence for evidence in weighed}
    for rule in RULES:
        for subject, evidence in by_subject.items():
            if (subject.measure, subject.scope) == (rule.measure.id, rule.scope) and _overall(subject) in by_subject:
                case = RuleInput(rule, evidence, by_subject[_overall(subject)], recent, settings, ledger)
                if change := _change(case, ceiling):
                    ledger.add(change)
                    yield case, change


def _overall(subject: Subject) -> Subject:
    return subject._replace(scope="all", name="")


def fires(case: RuleInput) -> bool:
    return case.rule.fires(case) or (case.rule.has_limit and _plainly_over_limit(case))


def _change(case: RuleInput, ceiling: recovery.Ceiling | None) -> StateChange | None:
    night, newest = case.recent.last, case.ledger.newest(case.key)

    def change(state: AlertState, recovers_at: float | None = None) -> StateChange:
        return StateChange(case.key, state, night.samples[-1], night.day, recovers_at)

    if newest and newest.state == AlertState.RAISED:
        state = _ending(case, newest, ceiling) if ceiling and newest.night < night.day else None
        return change(state) if state else None
    if newest and newest.night == night.day and newest.state == AlertState.RECOVERED and ceiling:
        # The night has grown since it ended the alert. As one run, it might not have.
        raised = case.ledger.changes[case.key][-2]
        if newest.sample != night.samples[-1] and not _has_recovered(case, raised, ceiling):
            return change(AlertState.RAISED, raised.recovers_at)
    if newest and newest.night >= night.day:
        # The alert has told of this night and ended since, unless the night was one of those that passed for good.
        passed_for_good = (newest.night - night.day).days < case.settings.alerts.recovery_nights
        if not (newest.state == AlertState.RECOVERED and passed_for_good):
            return None
    return change(AlertState.RAISED, _recovers_at(case)) if fires(case) else None


def _recovers_at(case: RuleInput) -> float | None:
    if not case.rule.least_rise:
        return None
    before, margin = case.evidence.baseline.share, case.least_rise / 2
    if case.rule.has_limit:
        return min(1 if before is None else before + margin, max(case.limit - margin, 0))
    return ((others_share(case) or 0) if before is None else before) + margin


def _has_recovered(case: RuleInput, raised: StateChange, ceiling: recovery.Ceiling) -> bool:
    level = case.limit if raised.recovers_at is None else raised.recovers_at
    good = recovery.good_nights(case.evidence.counts, level, case.settings.alerts.recovery_nights)
    bound = recovery.bound_for(max(level, min(case.limit, case.settings.threshold)))
    return bool(good) and ceiling(case.recent, case.evidence.subject, good, case.settings.alerts) < bound


def _ending(case: RuleInput, raised: StateChange, ceiling: recovery.Ceiling) -> AlertState | None:
    """Whether an open alert has recovered or lapsed, or None while it stays open."""
    if not fires(case) and _has_recovered(case, raised, ceiling):
        return AlertState.RECOVERED
    nights = case.settings.alerts.baseline_nights
    if sum(night.day > raised.night for night in case.recent.nights) < nights:
        return None
    if case.rule.has_limit:  # what is over the limit never becomes the usual level
        is_under = case.evidence.night.of and (case.evidence.night.share or 0) <= case.limit
        return AlertState.LAPSED if is_under else None
    is_gone = case.rule.scope != "all" and is_hardly_cited(case)
    return AlertState.LAPSED if case.rule.least_rise or is_gone else None


def is_hardly_cited(case: RuleInput) -> bool:
    """Whether the subject has lately had no failure, and too few citations ever to prove a recovery."""
    since = case.recent.start_of_last(case.settings.alerts.baseline_nights + 1)
    lately = [count for count in case.evidence.counts if count.night >= since]
    return not any(count.hits for count in lately) and sum(c.trials + c.untried for c in lately) < LEAST_JUDGED
