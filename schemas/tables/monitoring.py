"""What the quality gate found, and the alerts."""

from citewatch.schemas.tables.table import Table

TABLES: tuple[Table, ...] = ()
