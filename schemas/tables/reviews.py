"""What people said of judgements."""

from citewatch.schemas.tables.table import (
    CITATION_ID,
    FETCH_ID,
    FLAG,
    JUDGE_VERSION,
    OUTCOME,
    SAMPLE,
    TEXT,
    TIME,
    VERDICT,
    column,
    table,
)

REVIEWS = table(
    "reviews",
    "One row for each answer about a judgement. A judgement's newest answer is the one that counts.",
    SAMPLE,
    CITATION_ID,
    FETCH_ID,
    JUDGE_VERSION,
    VERDICT,
    OUTCOME,
    column("is_right", FLAG, "The reviewer agrees with the judgement."),
    column("why", TEXT, "The reviewer's reason. A wrong judgement always has one."),
    column("reviewer", TEXT, "Who answered, if they said."),
    column("reviewed_at", TIME, "When the answer was recorded."),
)

TABLES = (REVIEWS,)
