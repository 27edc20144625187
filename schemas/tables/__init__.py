"""Every table of the store."""

from citewatch.schemas.tables import backfill, derived, monitoring, observed, rechecks, retention, reviews, twins

TABLES = (
    *observed.TABLES,
    *derived.TABLES,
    *twins.TABLES,
    *rechecks.TABLES,
    *backfill.TABLES,
    *monitoring.TABLES,
    *reviews.TABLES,
    *retention.TABLES,
)
