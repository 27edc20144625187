"""Puts the decisions of the rules on rates into words, and makes text from logs safe to send."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date

from citewatch.schemas.alerts import Alert, AlertState, AlertSubject
from citewatch.schemas.dashboard_links import FailureList, dashboard_fragment
from citewatch.schemas.secret_urls import mask_secrets
from citewatch.schemas.summaries import Rate
from citewatch.schemas.verdicts import Kind
from citewatch.schemas.wording import counted, percent, rate_in_words
from citewatch.tasks.alerts.rules import RULES, Decision, RuleInput, fires, has_risen, is_hardly_cited, others_share
from citewatch.tasks.analysis.alert_ledger import StateChange, parts_of
from citewatch.tasks.analysis.standing import span_of

_MOST_NAMED = 3
_MOST_PARTS_NAMED = 30
_PUNCTUATION = frozenset(" .,:;-_=/+%()'\"?")
_EMPHASIS = re.compile(r"(?<![^\W_])_+|_+(?![^\W_])")

_FAILURE_LISTS: dict[str, FailureList] = {
    "not_on_page": "not_on_page",
    "unreadable": "unreadable",
    "dead_links": "dead_link",
    "needs_review": "needs_review",
}
_SCOPES = {"all": "{measure}", "label": "{measure} of {name}", "site": "{measure} on {name}"}


def describe(case: RuleInput, change: StateChange, run_day: date, parts: Sequence[Decision] = ()) -> Alert:
    """The message on a change of state. It names the `parts`, which are other changes of the same cause."""
    evidence, night = case.evidence, case.recent.last
    when = "Last night" if night.day == run_day else f"The night of {night.day}"
    lines = [f"{when}: {rate_in_words(evidence.night)}."]
    if evidence.span.of > evidence.night.of > 0:
        earlier = counted(len(span_of(evidence.counts)) - 1, "night")
        lines.append(f"Pooled with the {earlier} before: {rate_in_words(evidence.span)}.")
    behind = _behind(case) if change.state == AlertState.RAISED else {}
    if change.state == AlertState.RAISED:
        lines += [*_comparisons(case), *_causes(case, behind)]
    elif change.state == AlertState.LAPSED:
        why = "It is hardly cited now" if is_hardly_cited(case) else "This level is now the usual one"
        lines.append(f"{why}, {case.settings.alerts.baseline_nights} nights after the alert.")
    title = _title(case, change)
    if parts:
        named = [_with_counts(each.evidence.subject.name or "all", _shown(each)) for each, _ in parts]
        lines.append(f"Also {change.state}: {_listed(named)}.")
        title += f" (and {len(parts):,} more)" if case.rule.scope != "all" else ""
    if change.state != AlertState.RAISED and (still_open := _open_beside(case)):
        lines.append(f"Still open: {_listed(still_open)}.")
    numbers = ", ".join(map(str, night.samples))
    lines.append(f"Sample{'s' if len(night.samples) > 1 else ''} {numbers}, of {night.day}.")
    for each in (case, *(part for part, _ in parts)):
        subject, rate = each.evidence.subject, _shown(each)
        if subject.name and all(subject.name != named.name for named in behind.setdefault(subject.scope, [])):
            behind[subject.scope].append(AlertSubject(subject.name, rate.count, rate.of))
    return Alert(
        change.key,
        title,
        "\n".join(lines),
        change.state,
        day=night.day,
        rate=_shown(case),
        sites=tuple(behind.get("site", ())),
        labels=tuple(behind.get("label", ())),
        link=_fragment(case),
    )


def _fragment(case: RuleInput) -> str:
    """Opens the dashboard at the failures that the title counts."""
    evidence, last = case.evidence, case.recent.last.day
    measure, kind, scope, name = evidence.subject
    label, _, value = name.partition("=")
    return dashboard_fragment(
        last if _shown(case) is evidence.night else span_of(evidence.counts)[-1].night,
        last,
        failures=_FAILURE_LISTS.get(measure),
        kind=kind if kind in (Kind.QUOTE, Kind.SNIPPET) else None,
        site=name if scope == "site" else None,
        labels={label: mask_secrets(value)} if scope == "label" else None,
    )


def _title(case: RuleInput, change: StateChange) -> str:
    rule, evidence = case.rule, case.evidence
    what = _SCOPES[rule.scope].format(measure=rule.measure.words, name=plain_text(evidence.subject.name))
    if source := case.settings.source_named(evidence.subject.source):
        what = f"{rule.measure.words} of the source {plain_text(source.name)}"
    if evidence.subject.kind == Kind.SNIPPET:
        what += " (snippets)"
    subject, share = what[0].upper() + what[1:], percent(_shown(case).share, 1)
    if change.state == AlertState.RECOVERED:
        return f"Recovered: {what} is back at {percent(evidence.span.share, 1)}"
    if change.state == AlertState.LAPSED:
        return f"Closed without recovery: the alert on {what}"
    if not fires(case):
        return f"Open again: the rest of the night does not bear out the recovery of {what}"
    if rule.scope == "site":
        return f"One site went bad: {what} is {share}"
    if not rule.least_rise:
        return f"{subject} is {share}, over the {case.limit * 100:g}% {rule.measure.limit_word}"
    if has_risen(case):
        return f"{subject} jumped from {percent(evidence.baseline.share, 1)} to {share}"
    return f"{subject} is {share}, over {case.limit * 100:g}%"


def _shown(case: RuleInput) -> Rate:
    """The night's rate, unless it is only with the nights before that a small night is over the limit."""
    night, span = case.evidence.night, case.evidence.span
    return span if not case.rule.least_rise and (night.share or 0) <= case.limit < (span.share or 0) else night


def _open_beside(case: RuleInput) -> list[str]:
    """The subjects of the open alerts on the same measure and kind."""
    rules = {rule.id for rule in RULES if rule.measure == case.rule.measure}
    keys = map(parts_of, case.ledger.open_keys())
    names = (name or "all" for rule, kind, name in keys if rule in rules and kind == case.evidence.subject.kind)
    return [plain_text(name) for name in dict.fromkeys(names)]


def _listed(names: Sequence[str]) -> str:
    more = f", and {len(names) - _MOST_PARTS_NAMED:,} more" if len(names) > _MOST_PARTS_NAMED else ""
    return ", ".join(names[:_MOST_PARTS_NAMED]) + more


def _with_counts(name: str, rate: Rate) -> str:
    return f"{plain_text(name)} ({rate.count:,} of {rate.of:,})"


def _comparisons(case: RuleInput) -> Iterator[str]:
    rule, evidence = case.rule, case.evidence
    if rule.least_rise is None and evidence.pool.of > evidence.span.of:
        yield f"Pooled with recent nights: {rate_in_words(evidence.pool)}."
    if evidence.baseline.of:
        yield f"The nights before: {rate_in_words(evidence.baseline)}."
    if rule.scope == "site":
        yield f"All other sites that night: {percent(others_share(case))}."
    if rule.measure.remark:
        yield rule.measure.remark


def _behind(case: RuleInput) -> dict[str, list[AlertSubject]]:
    """The sites and the labels that account for most of the rise."""
    rule, views = case.rule, case.recent.views
    measure, kind, _, name = case.evidence.subject
    is_jump = rule.least_rise is not None
    parts = views.rows(
        "reports/alerts/behind",
        night=case.recent.last.day,
        measure=measure,
        kind=kind,
        scope=rule.scope,
        subject=name,
        own_past=is_jump,
        expected=(case.evidence.baseline.share or 0.0) if is_jump else case.limit,
        most=_MOST_NAMED,
    )
    return {
        scope: [AlertSubject(row["name"], row["count"], row["of"]) for row in parts if row["scope"] == scope]
        for scope in ("site", "label")
    }


def _causes(case: RuleInput, behind: dict[str, list[AlertSubject]]) -> Iterator[str]:
    rule, views = case.rule, case.recent.views
    measure, kind, _, name = case.evidence.subject
    for scope, heading in (("site", "Sites"), ("label", "Models and other labels")):
        if named := [_with_counts(each.name, Rate(each.count, each.of)) for each in behind[scope]]:
            yield f"{heading} behind it: {', '.join(named)}."
    if rule.scope != "label" and case.evidence.night.count:
        site = name if rule.scope == "site" else None
        night = case.recent.last.day
        reasons = views.rows(
            "reports/alerts/reasons", night=night, kind=kind, measure=measure, site=site, most=_MOST_NAMED
        )
        if reasons:
            yield "Outcomes: " + ", ".join(f"{plain_text(row['outcome'])} {row['count']:,}" for row in reasons) + "."


def plain_text(text: str, most_chars: int = 80) -> str:
    """One line that can mention nobody and holds no markup or link, whatever format the target reads it in."""
    spelled = unicodedata.normalize("NFKC", mask_secrets(text)[: most_chars * 4]).replace("@", "(at)")
    kept = "".join(char if char in _PUNCTUATION or unicodedata.category(char)[0] in "LMN" else " " for char in spelled)
    line = " ".join(_EMPHASIS.sub(" ", kept).replace("://", "(:)//").split())
    return line if len(line) <= most_chars else line[: most_chars - 1] + "…"
