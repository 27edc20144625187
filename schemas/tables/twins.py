"""Where else a missed quote was found."""

from citewatch.schemas.tables.table import CITATION_ID, SAMPLE, TEXT, Table, column, table

TWIN_SEARCHES = table(
    "twin_searches",
    "One row for each citation whose quote was not on its page, and was looked for on others.",
    SAMPLE,
    CITATION_ID,
    column("found_at", TEXT, "The URL of another page that has the quote; null when none was found."),
    column("how", TEXT, "`sample` for another cited page, `link` for a canonical, AMP or next-page link."),
    column("fetch_id", TEXT, "The fetch of that page."),
    column("outcome", TEXT, "How the quote stands on that page, such as `verbatim`."),
)

TABLES: tuple[Table, ...] = (TWIN_SEARCHES,)
