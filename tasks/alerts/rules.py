"""The rules on rates: when each raises an alert, and when that alert ends."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from citewatch.schemas.alerts import AlertState, Standing
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Verdict
from citewatch.tasks.alerts.evidence import Evidence, History, Night, Subject
from citewatch.tasks.alerts.ledger import Change, Ledger


@dataclass(frozen=True)
class Case:
    """All that a rule may look at."""

    evidence: Evidence
    overall: Evidence  # the same measure, over all citations
    night: Night
    settings: Settings
    ledger: Ledger

    def raised(self, rule: str, name: str = "") -> Change | None:
        return self.ledger.raised(key_of(rule, self.night.kind, name))


@dataclass(frozen=True)
class Rule:
    id: str
    measure: Verdict
    scope: str
    fires: Callable[[Case], bool]
    least_rise: str | None = None  # for a jump, the setting that gives its least size


def standing(evidence: Evidence, settings: Settings) -> Standing:
    """The pool adds evidence to a night that is over the threshold. It never condemns a night that is not."""
    if evidence.night.share is None:
        return Standing.NO_DATA
    if evidence.night.share <= settings.threshold:
        return Standing.UNDER
    floor = max(evidence.night_floor or 0, evidence.pool_floor or 0)
    return Standing.OVER if settings.alerts.rule == "plain" or floor > settings.threshold else Standing.OVER_UNPROVEN


def others_share(case: Case) -> float | None:
    """Last night's share on the sites other than this one."""
    own, overall = case.evidence.night, case.overall.night
    return (overall.count - own.count) / (overall.of - own.of) if overall.of > own.of else None


def _over_threshold(case: Case) -> bool:
    return standing(case.evidence, case.settings) == Standing.OVER


def _label_over_threshold(case: Case) -> bool:
    return _over_threshold(case) and _label_is_news(case, ["threshold"])


def _jumped(case: Case) -> bool:
    return _rose_by(case, case.settings.alerts.min_jump) and not _just_crossed(case, "threshold")


def _label_jumped(case: Case) -> bool:
    return (
        _rose_by(case, case.settings.alerts.min_jump)
        and not _just_crossed(case, "label_threshold")
        and _label_is_news(case, ["threshold", "jump"])
    )


def _unreadable_jumped(case: Case) -> bool:
    return _rose_by(case, case.settings.alerts.min_unreadable_jump)


def _site_went_bad(case: Case) -> bool:
    """A site with no past is held against the other sites alone."""
    evidence, others, bounds = case.evidence, others_share(case), case.settings.alerts
    if others is None or evidence.night.count < bounds.min_site_failures:
        return False
    stands_out = (evidence.jump_floor or 0) - max(others, evidence.baseline.share or 0) >= bounds.min_site_jump
    return stands_out and (evidence.proven_rise > 0 or not evidence.baseline.of)


def _site_became_unreadable(case: Case) -> bool:
    """Many sites have always blocked us, so only a change is news."""
    return case.evidence.baseline.of > 0 and _site_went_bad(case)


def _rose_by(case: Case, least: float) -> bool:
    rise = case.evidence.proven_rise
    return rise > 0 and rise >= least


def _just_crossed(case: Case, rule: str) -> bool:
    """The alert on the threshold already tells of this rise."""
    raised = case.raised(rule, case.evidence.subject.name)
    return raised is not None and raised.sample == case.night.sample


def _label_is_news(case: Case, overall_rules: list[str]) -> bool:
    """While an overall alert is open, a label needs an alert of its own only if it is clearly worse than the whole."""
    evidence, bounds = case.evidence, case.settings.alerts
    watched = bounds.labels is None or evidence.subject.name.partition("=")[0] in bounds.labels
    if not watched or evidence.pool.of < bounds.min_label_citations:
        return False
    return not any(map(case.raised, overall_rules)) or (evidence.jump_floor or 0) > (case.overall.night.share or 0)


# In order: a later rule keeps quiet about what an earlier one has just said.
RULES = (
    Rule("threshold", Verdict.NOT_ON_PAGE, "all", _over_threshold),
    Rule("jump", Verdict.NOT_ON_PAGE, "all", _jumped, "min_jump"),
    Rule("label_threshold", Verdict.NOT_ON_PAGE, "label", _label_over_threshold),
    Rule("label_jump", Verdict.NOT_ON_PAGE, "label", _label_jumped, "min_jump"),
    Rule("site", Verdict.NOT_ON_PAGE, "site", _site_went_bad, "min_site_jump"),
    Rule("unreadable", Verdict.UNREADABLE, "all", _unreadable_jumped, "min_unreadable_jump"),
    Rule("site_unreadable", Verdict.UNREADABLE, "site", _site_became_unreadable, "min_site_jump"),
)


def key_of(rule: str, kind: str, name: str) -> str:
    return ":".join((rule, kind, name) if name else (rule, kind))


def histories(ledger: Ledger, night: Night) -> list[History]:
    """The subjects whose alerts are open, or ended within the night's reach."""
    rules = {rule.id: rule for rule in RULES}
    found: dict[Subject, History] = {}
    for key, changes in ledger.changes.items():
        rule_id, kind, name = [*key.split(":", 2), "", ""][:3]
        if rule_id in rules and kind == night.kind and (ledger.raised(key) or changes[-1].sample >= night.samples[0]):
            subject = Subject(rules[rule_id].measure, rules[rule_id].scope, name)
            if rules[rule_id].least_rise:
                found.setdefault(subject, History(subject))
            else:  # tonight's own entries are left out, so that a repeated run sees the same windows
                found[subject] = _after_crossings(subject, [each for each in changes if each.sample < night.sample])
    return list(found.values())


def _after_crossings(subject: Subject, changes: list[Change]) -> History:
    """Recovery restarts the pool. While a rate is over the threshold, a jump is measured from when it crossed."""
    ended_at = max((change.sample for change in changes if change.state != AlertState.RAISED), default=0)
    is_open = changes and changes[-1].state == AlertState.RAISED
    return History(subject, pool_from=ended_at + 1, baseline_from=changes[-1].sample if is_open else 0)


def decide(
    night: Night, weighed: Sequence[Evidence], settings: Settings, ledger: Ledger
) -> Iterator[tuple[Rule, Case, Change]]:
    """The changes of state that this night brings. Each is added to the ledger as it is given."""
    overall = {each.subject.measure: each for each in weighed if each.subject.scope == "all"}
    for rule in RULES:
        for evidence in weighed:
            if evidence.subject[:2] == (rule.measure, rule.scope) and rule.measure in overall:
                case = Case(evidence, overall[rule.measure], night, settings, ledger)
                if change := _change(rule, case):
                    ledger.add(change)
                    yield rule, case, change


def _change(rule: Rule, case: Case) -> Change | None:
    key, sample = key_of(rule.id, case.night.kind, case.evidence.subject.name), case.night.sample
    if raised := case.ledger.raised(key):
        state = _ending(rule, case, raised)
        return Change(key, state, sample) if state else None
    ended = case.ledger.newest(key)
    if rule.least_rise and ended and ended.sample >= sample:  # a repeated run must not raise what has just lapsed
        return None
    return Change(key, AlertState.RAISED, sample, _recovers_at(rule, case)) if rule.fires(case) else None


def _recovers_at(rule: Rule, case: Case) -> float | None:
    if rule.least_rise is None:
        return None
    before = case.evidence.baseline.share
    least_rise: float = getattr(case.settings.alerts, rule.least_rise)
    return ((others_share(case) or 0) if before is None else before) + least_rise / 2


def _ending(rule: Rule, case: Case, raised: Change) -> AlertState | None:
    bounds, evidence = case.settings.alerts, case.evidence
    level = case.settings.threshold if raised.recovers_at is None else raised.recovers_at
    recent = evidence.recent_shares[: bounds.recovery_nights]
    if evidence.night.of and len(recent) == bounds.recovery_nights and max(recent) <= level:
        return AlertState.RECOVERED
    is_old = sum(sample > raised.sample for sample in case.night.samples) >= bounds.baseline_nights
    is_gone = rule.scope != "all" and not evidence.recent_shares
    return AlertState.LAPSED if is_old and (rule.least_rise or is_gone) else None
