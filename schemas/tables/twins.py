"""Where else a missed quote was found."""

from citewatch.schemas.tables.table import Table

TABLES: tuple[Table, ...] = ()
