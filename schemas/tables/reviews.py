"""What people said of judgements."""

from citewatch.schemas.tables.table import Table

TABLES: tuple[Table, ...] = ()
