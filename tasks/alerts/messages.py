"""Puts the decisions of the rules on rates into words, and makes text from logs safe to send."""

import re
import unicodedata
from collections.abc import Iterator

from citewatch.schemas.alerts import Alert, AlertState
from citewatch.schemas.verdicts import Verdict
from citewatch.schemas.wording import percent, rate_in_words
from citewatch.tasks.alerts.rules import AlertRule, RuleInput, others_share
from citewatch.tasks.analysis.alert_ledger import StateChange

_MOST_NAMED = 3
_PUNCTUATION = frozenset(" .,:;-_=/+%()'\"?")
_EMPHASIS = re.compile(r"(?<![^\W_])_+|_+(?![^\W_])")

# For each rule: what is measured, and the title of a raised alert.
_WORDS = {
    "threshold": ("the not-on-page rate", "{What} is {share}, over the {threshold} threshold"),
    "jump": ("the not-on-page rate", "{What} jumped from {before} to {share}"),
    "label_threshold": ("the not-on-page rate of {name}", "{What} is {share}, over the {threshold} threshold"),
    "label_jump": ("the not-on-page rate of {name}", "{What} jumped from {before} to {share}"),
    "site": ("the not-on-page rate on {name}", "One site went bad: {what} is {share}"),
    "unreadable": ("the share of pages that we could not read", "{What} jumped from {before} to {share}"),
    "site_unreadable": ("the unreadable share on {name}", "One site has become unreadable: {what} is {share}"),
}


def describe(rule: AlertRule, case: RuleInput, change: StateChange) -> Alert:
    evidence = case.evidence
    measured, raised_title = _WORDS[rule.id]
    what = measured.format(name=plain_text(evidence.subject.name))
    if case.night.kind != "quote":
        what += f" ({case.night.kind}s)"
    title = {
        AlertState.RAISED: raised_title,
        AlertState.RECOVERED: "Recovered: {what} is back at {share}",
        AlertState.LAPSED: "Closed without recovery: the alert on {what}",
    }[change.state].format(
        what=what,
        What=what[0].upper() + what[1:],
        share=percent(evidence.night.share, 1),
        before=percent(evidence.baseline.share, 1),
        threshold=f"{case.settings.threshold * 100:g}%",
    )
    lines = [f"Last night: {rate_in_words(evidence.night)}."]
    if change.state == AlertState.RAISED:
        lines += [*_comparisons(rule, case), *_behind(rule, case)]
    elif change.state == AlertState.LAPSED:
        why = "This level is now the usual one" if evidence.recent_shares else "It is no longer cited"
        lines.append(f"{why}, {case.settings.alerts.baseline_nights} nights after the alert.")
    return Alert(change.key, title, "\n".join(lines), change.state)


def _comparisons(rule: AlertRule, case: RuleInput) -> Iterator[str]:
    evidence = case.evidence
    if rule.least_rise is None and evidence.pool.of > evidence.night.of:
        yield f"Pooled with recent nights: {rate_in_words(evidence.pool)}."
    if evidence.baseline.of:
        yield f"The nights before: {rate_in_words(evidence.baseline)}."
    if rule.scope == "site":
        yield f"All other sites last night: {percent(others_share(case))}."
    if rule.measure == Verdict.UNREADABLE:
        yield "This is about fetching. A page that we could not read neither confirms nor refutes a quote."


def _behind(rule: AlertRule, case: RuleInput) -> Iterator[str]:
    """Lines that name the sites, labels and outcomes that account for most of the rise."""
    night, name = case.night, case.evidence.subject.name
    is_jump = rule.least_rise is not None
    parts = night.views.rows(
        "reports/alerts/behind",
        sample=night.sample,
        measure=rule.measure.value,
        scope=rule.scope,
        subject=name,
        own_past=is_jump,
        expected=(case.evidence.baseline.share or 0.0) if is_jump else case.settings.threshold,
        most=_MOST_NAMED,
    )
    for scope, heading in (("site", "Sites"), ("label", "Models and other labels")):
        named = [
            f"{plain_text(row['name'])} ({row['count']:,} of {row['of']:,})" for row in parts if row["scope"] == scope
        ]
        if named:
            yield f"{heading} behind it: {', '.join(named)}."
    if rule.scope != "label":
        site = name if rule.scope == "site" else None
        reasons = night.views.rows(
            "reports/alerts/reasons",
            sample=night.sample,
            kind=night.kind,
            verdict=rule.measure.value,
            site=site,
            most=_MOST_NAMED,
        )
        yield "Outcomes: " + ", ".join(f"{plain_text(row['outcome'])} {row['citations']:,}" for row in reasons) + "."


def plain_text(text: str, most_chars: int = 80) -> str:
    """One line that can mention nobody and holds no markup or link, whatever format the target reads it in."""
    spelled = unicodedata.normalize("NFKC", text[: most_chars * 4]).replace("@", "(at)")
    kept = "".join(char if char in _PUNCTUATION or unicodedata.category(char)[0] in "LMN" else " " for char in spelled)
    line = " ".join(_EMPHASIS.sub(" ", kept).replace("://", "(:)//").split())
    return line if len(line) <= most_chars else line[: most_chars - 1] + "…"
