"""What was logged and what was fetched. These rows never change."""

import pyarrow as pa

from citewatch.schemas.tables.table import (
    BODY_SHA256,
    CITATION_DAY,
    CITATION_ID,
    COUNT,
    DAY,
    FETCH_ID,
    FLAG,
    KIND,
    LINE,
    NUMBER,
    PURPOSE,
    SAMPLE,
    SITE,
    SOURCE,
    TEXT,
    TIME,
    URL,
    column,
    table,
)

_TIME_LOGGED = column("time_logged", FLAG, "False when the log gave no time, and the run's day stands in for it.")

SAMPLES = table(
    "samples",
    "One row for each frozen sample: the citations that one run saw for the first time.",
    SAMPLE,
    column("sample_sha256", TEXT, "The sha256 of the sample's sorted citation ids, one a line."),
    column("run_day", DAY, "The day that names the run."),
    column("frozen_at", TIME, "When the sample was frozen."),
    column("archive_only", FLAG, "The sample came from a backfill, and is not fetched live."),
    column("citations", COUNT, "Log rows kept as new citations."),
    column("duplicates", COUNT, "Log rows that repeat a citation of this sample or an earlier one."),
    column("rejected", COUNT, "Log rows that could not be read."),
)

CITATIONS = table(
    "citations",
    "One row for each citation: a URL and a quote.",
    SAMPLE,
    CITATION_ID,
    CITATION_DAY,
    KIND,
    URL,
    column("quote", TEXT, "The quote as logged; null for a bare link."),
    column("cited_at", TIME, "The earliest time at which it was shown."),
    _TIME_LOGGED,
    column("host", TEXT, "The URL's host name."),
    SITE,
)

OCCURRENCES = table(
    "occurrences",
    "One row for each log row. `sample` is that of its citation.",
    SAMPLE,
    column("occurrence_id", TEXT, "Names the log row by its content, so that reading it again adds nothing."),
    CITATION_ID,
    column("row_key", TEXT, "The sha256 of the URL, the quote and this row's own day."),
    column("day", DAY, "The UTC day of this row."),
    column("cited_at", TIME, "When the citation was shown."),
    _TIME_LOGGED,
    column("ref", TEXT, "The id of the response or trace."),
    column("labels", pa.map_(TEXT, TEXT), "`model`, `provider`, `opened` and the labels named in the settings."),
    SOURCE,
    LINE,
)

REJECTS = table(
    "rejects",
    "One row for each log row that could not be read. Its content is not kept.",
    column("sample", COUNT, "The newest sample when the row was read; 0 before the first."),
    column("reject_id", TEXT, "Names the row by its place and content."),
    SOURCE,
    LINE,
    column("cause", TEXT, "What is wrong with the row."),
)

FETCHES = table(
    "fetches",
    "One row for each fetch, failed ones too.",
    column("sample", COUNT, "The newest of the samples that the fetch was made for."),
    FETCH_ID,
    URL,
    SITE,
    PURPOSE,
    column("origin", TEXT, "`live`, or the WARC file or archive that held the capture."),
    column("fetched_at", TIME, "When the reply came; for a capture, when the archive made it."),
    column("status", COUNT, "The HTTP status of the last hop; null when no reply came."),
    column("headers", pa.list_(pa.struct([("name", TEXT), ("value", TEXT)])), "Its headers, without cookies."),
    column("redirects", pa.list_(TEXT), "Each URL that the request was sent on to."),
    column("failure", TEXT, "The outcome, when no whole reply came."),
    column("detail", TEXT, "The failure, in one line."),
    BODY_SHA256,
    column("size_bytes", COUNT, "The body's length."),
    column("elapsed_s", NUMBER, "How long the fetch took."),
    column("attempts", COUNT, "How often the page was asked for."),
)

BODIES = table(
    "bodies",
    "One row for each distinct body.",
    BODY_SHA256,
    column("body", pa.binary(), "The bytes as sent, less their transfer and content codings."),
)

TABLES = (SAMPLES, CITATIONS, OCCURRENCES, REJECTS, FETCHES, BODIES)
