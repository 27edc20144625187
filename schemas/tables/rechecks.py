"""Which re-checks were made, and what they found of removed quotes."""

import pyarrow as pa

from citewatch.schemas.tables.table import COUNT, DAY, FLAG, SAMPLE, TEXT, TIME, Table, column, table

RECHECK_ROUNDS = table(
    "recheck_rounds",
    "One row for each sample in each round of re-checks.",
    SAMPLE,
    column("run_day", DAY, "The day that names the run."),
    column("finished_at", TIME, "When the round ended."),
    column("age_days", COUNT, "Days since the sample's first fetch. The round stands for every age up to this."),
    column("urls", pa.list_(TEXT), "The sample's URLs that were fetched again."),
    column("urls_left", COUNT, "How many more were due."),
)

ARTICLE_CHANGES = table(
    "article_changes",
    "One row for each two bodies of a page between which a quote was removed.",
    column("before_sha256", TEXT, "The last body that had the quote."),
    column("after_sha256", TEXT, "The first that had it no more."),
    column("article_changed", FLAG, "False when only the article's surroundings changed; null if it cannot be told."),
)

TABLES: tuple[Table, ...] = (RECHECK_ROUNDS, ARTICLE_CHANGES)
