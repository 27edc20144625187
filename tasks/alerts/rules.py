"""The rules on rates: when each raises an alert, and when that alert ends."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from citewatch.schemas.alerts import AlertState, Standing
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Verdict
from citewatch.tasks.analysis.alert_ledger import Ledger, StateChange, key_of
from citewatch.tasks.analysis.standing import Evidence, Night, Subject, Windows, standing, threshold_windows


@dataclass(frozen=True)
class RuleInput:
    """All that a rule may look at."""

    evidence: Evidence
    overall: Evidence  # the same measure, over all citations
    night: Night
    settings: Settings
    ledger: Ledger

    def raised(self, rule: str, name: str = "") -> StateChange | None:
        return self.ledger.raised(key_of(rule, self.night.kind, name))


@dataclass(frozen=True)
class AlertRule:
    id: str
    measure: Verdict
    scope: str
    fires: Callable[[RuleInput], bool]
    least_rise: str | None = None  # for a jump, the setting that gives its least size


def others_share(case: RuleInput) -> float | None:
    """Last night's share on the sites other than this one."""
    own, overall = case.evidence.night, case.overall.night
    return (overall.count - own.count) / (overall.of - own.of) if overall.of > own.of else None


def _over_threshold(case: RuleInput) -> bool:
    return standing(case.evidence, case.settings) == Standing.OVER


def _label_over_threshold(case: RuleInput) -> bool:
    return _over_threshold(case) and _label_is_news(case, ["threshold"])


def _jumped(case: RuleInput) -> bool:
    return _rose_by(case, case.settings.alerts.min_jump) and not _just_crossed(case, "threshold")


def _label_jumped(case: RuleInput) -> bool:
    return (
        _rose_by(case, case.settings.alerts.min_jump)
        and not _just_crossed(case, "label_threshold")
        and _label_is_news(case, ["threshold", "jump"])
    )


def _unreadable_jumped(case: RuleInput) -> bool:
    return _rose_by(case, case.settings.alerts.min_unreadable_jump)


def _site_went_bad(case: RuleInput) -> bool:
    """Whether a site's share is far above that of the other sites, and above its own past if it has one."""
    evidence, others, bounds = case.evidence, others_share(case), case.settings.alerts
    if others is None or evidence.night.count < bounds.min_site_failures:
        return False
    stands_out = (evidence.jump_floor or 0) - max(others, evidence.baseline.share or 0) >= bounds.min_site_jump
    return stands_out and (evidence.proven_rise > 0 or not evidence.baseline.of)


def _site_became_unreadable(case: RuleInput) -> bool:
    """Many sites have always blocked us, so only a change is news."""
    return case.evidence.baseline.of > 0 and _site_went_bad(case)


def _rose_by(case: RuleInput, least: float) -> bool:
    rise = case.evidence.proven_rise
    return rise > 0 and rise >= least


def _just_crossed(case: RuleInput, rule: str) -> bool:
    """Whether this sample raised that rule's alert."""
    raised = case.raised(rule, case.evidence.subject.name)
    return raised is not None and raised.sample == case.night.sample


def _label_is_news(case: RuleInput, overall_rules: list[str]) -> bool:
    """While an overall alert is open, a label needs an alert of its own only if it is clearly worse than the whole."""
    evidence, bounds = case.evidence, case.settings.alerts
    watched = bounds.labels is None or evidence.subject.name.partition("=")[0] in bounds.labels
    if not watched or evidence.pool.of < bounds.min_label_citations:
        return False
    return not any(map(case.raised, overall_rules)) or (evidence.jump_floor or 0) > (case.overall.night.share or 0)


# In order: a later rule keeps quiet about what an earlier one has just said.
RULES = (
    AlertRule("threshold", Verdict.NOT_ON_PAGE, "all", _over_threshold),
    AlertRule("jump", Verdict.NOT_ON_PAGE, "all", _jumped, "min_jump"),
    AlertRule("label_threshold", Verdict.NOT_ON_PAGE, "label", _label_over_threshold),
    AlertRule("label_jump", Verdict.NOT_ON_PAGE, "label", _label_jumped, "min_jump"),
    AlertRule("site", Verdict.NOT_ON_PAGE, "site", _site_went_bad, "min_site_jump"),
    AlertRule("unreadable", Verdict.UNREADABLE, "all", _unreadable_jumped, "min_unreadable_jump"),
    AlertRule("site_unreadable", Verdict.UNREADABLE, "site", _site_became_unreadable, "min_site_jump"),
)


def histories(ledger: Ledger, night: Night) -> list[Windows]:
    """The windows of each subject whose alert is open, or ended within the recent nights."""
    rules = {rule.id: rule for rule in RULES}
    found: dict[Subject, Windows] = {}
    for key, changes in ledger.changes.items():
        rule_id, kind, name = [*key.split(":", 2), "", ""][:3]
        if rule_id in rules and kind == night.kind and (ledger.raised(key) or changes[-1].sample >= night.samples[0]):
            subject = Subject(rules[rule_id].measure, rules[rule_id].scope, name)
            if rules[rule_id].least_rise:
                found.setdefault(subject, Windows(subject))
            else:
                found[subject] = threshold_windows(subject, changes, night.sample)
    return list(found.values())


def decide(
    night: Night, weighed: Sequence[Evidence], settings: Settings, ledger: Ledger
) -> Iterator[tuple[AlertRule, RuleInput, StateChange]]:
    """The changes of state that this night brings. Each is added to the ledger as it is given."""
    overall = {each.subject.measure: each for each in weighed if each.subject.scope == "all"}
    for rule in RULES:
        for evidence in weighed:
            if evidence.subject[:2] == (rule.measure, rule.scope) and rule.measure in overall:
                case = RuleInput(evidence, overall[rule.measure], night, settings, ledger)
                if change := _change(rule, case):
                    ledger.add(change)
                    yield rule, case, change


def _change(rule: AlertRule, case: RuleInput) -> StateChange | None:
    key, sample = key_of(rule.id, case.night.kind, case.evidence.subject.name), case.night.sample
    if raised := case.ledger.raised(key):
        state = _ending(rule, case, raised)
        return StateChange(key, state, sample) if state else None
    ended = case.ledger.newest(key)
    if rule.least_rise and ended and ended.sample >= sample:  # a repeated run must not raise what has just lapsed
        return None
    return StateChange(key, AlertState.RAISED, sample, _recovers_at(rule, case)) if rule.fires(case) else None


def _recovers_at(rule: AlertRule, case: RuleInput) -> float | None:
    if rule.least_rise is None:
        return None
    before = case.evidence.baseline.share
    least_rise: float = getattr(case.settings.alerts, rule.least_rise)
    return ((others_share(case) or 0) if before is None else before) + least_rise / 2


def _ending(rule: AlertRule, case: RuleInput, raised: StateChange) -> AlertState | None:
    """Whether an open alert has recovered or lapsed, or None while it stays open."""
    bounds, evidence = case.settings.alerts, case.evidence
    level = case.settings.threshold if raised.recovers_at is None else raised.recovers_at
    recent = evidence.recent_shares[: bounds.recovery_nights]
    if evidence.night.of and len(recent) == bounds.recovery_nights and max(recent) <= level:
        return AlertState.RECOVERED
    is_old = sum(sample > raised.sample for sample in case.night.samples) >= bounds.baseline_nights
    is_gone = rule.scope != "all" and not evidence.recent_shares
    return AlertState.LAPSED if is_old and (rule.least_rise or is_gone) else None
