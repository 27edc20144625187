"""What was pruned or erased."""

from citewatch.schemas.tables.table import Table

TABLES: tuple[Table, ...] = ()
