"""What the quality gate found, and the alerts."""

import pyarrow as pa

from citewatch.schemas.tables.table import COUNT, DAY, FLAG, NUMBER, SAMPLE, TEXT, TIME, column, table

_ALERT_NUMBER = column("alert", COUNT, "The alert's number, counted from 1.")

ALL_GATE_RESULTS = table(
    "all_gate_results",
    "One row for each expectation, each time that the quality gate found something new about a sample.",
    SAMPLE,
    column("checked_at", TIME, "When the sample was checked. Its newest results are the ones in force."),
    column("expectation", TEXT, "The expectation's id."),
    column("hard", FLAG, "A hard expectation that fails stops publication; a soft one warns."),
    column("passed", FLAG, "Whether the expectation held."),
    column("message", TEXT, "What was expected and what was seen."),
)

ALL_ALERTS = table(
    "all_alerts",
    "One row for each time that an alert was raised or ended.",
    _ALERT_NUMBER,
    column("raised_at", TIME, "When the state changed."),
    column("day", DAY, "The day that names the run."),
    column("sample", COUNT, "The sample that changed the state, or else the newest one; 0 before the first."),
    column("key", TEXT, "The rule and its subject."),
    column("state", TEXT, "`raised`, `recovered` or `lapsed`."),
    column("title", TEXT, "The message's first line."),
    column("body", TEXT, "The rest of the message."),
    column("recovers_at", NUMBER, "The share at or under which a jump counts as over."),
    column("targets", pa.list_(TEXT), "The fingerprints of the targets that were set at the time."),
)

DELIVERIES = table(
    "deliveries",
    "One row for each alert that a target accepted.",
    _ALERT_NUMBER,
    column("target", TEXT, "The target's fingerprint. Its URL is never stored."),
    column("delivered_at", TIME, "When the target accepted it."),
)

TABLES = (ALL_GATE_RESULTS, ALL_ALERTS, DELIVERIES)
