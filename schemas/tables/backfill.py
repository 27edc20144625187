"""What the backfill keeps beside the captures."""

from citewatch.schemas.tables.table import SAMPLE, TEXT, column, table

ARCHIVE_ONLY_FIGURES = table(
    "archive_only_figures",
    "A cache of each archive-only sample's figures, so that a night need not count them again.",
    SAMPLE,
    column("state", TEXT, "The number and the newest time of the judgements that were counted."),
    column("figures", TEXT, "JSON: the counts and the rates."),
)

TABLES = (ARCHIVE_ONLY_FIGURES,)
