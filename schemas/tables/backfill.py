"""What the backfill keeps beside the captures."""

from citewatch.schemas.tables.table import Table

TABLES: tuple[Table, ...] = ()
