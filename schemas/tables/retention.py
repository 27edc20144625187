"""What was pruned or erased."""

import pyarrow as pa

from citewatch.schemas.tables.table import BODY_SHA256, COUNT, TEXT, TIME, column, table

ALL_TOMBSTONES = table(
    "all_tombstones",
    "One row for each body that was removed on purpose.",
    BODY_SHA256,
    column("removed_at", TIME, "When it was removed."),
    column("reason", TEXT, "`retention` or `erasure`."),
)

ERASURES = table(
    "erasures",
    "One row for each request to erase what was archived of a URL or a site.",
    column("erased_at", TIME, "When it was carried out."),
    column("url", TEXT, "The URL, if one was named."),
    column("host", TEXT, "The site or host, if one was named. Hosts under it are included."),
    column("urls", pa.list_(TEXT), "The cited URLs that it reached."),
    column("newest_sample", COUNT, "The newest sample at the time. Later citations of those URLs are fetched again."),
    column("fetches", COUNT, "How many fetches it reached."),
    column("bodies", COUNT, "How many bodies it removed."),
)

TABLES = (ALL_TOMBSTONES, ERASURES)
