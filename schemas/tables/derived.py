"""What is worked out from the observed tables, and can be made again offline."""

import pyarrow as pa

from citewatch.schemas.tables.table import (
    ARTEFACT,
    CITATION_DAY,
    CITATION_ID,
    COUNT,
    FETCH_ID,
    JUDGE_VERSION,
    KIND,
    LANGUAGE,
    NUMBER,
    OUTCOME,
    PURPOSE,
    SAMPLE,
    SITE,
    TEXT,
    TIME,
    VERDICT,
    column,
    table,
)

PAGES = table(
    "pages",
    "A cache of the text that a reader sees in each fetched body.",
    SAMPLE,
    FETCH_ID,
    JUDGE_VERSION,
    column("unreadable", TEXT, "Why the reply is not the document; null when it is."),
    column("title", TEXT, "The page's title."),
    column("twin_links", pa.list_(TEXT), "The page's canonical, AMP and next-page links."),
    column("text", TEXT, "All visible text, one block a line."),
)

ALL_JUDGEMENTS = table(
    "all_judgements",
    "One row for each citation, fetch and judge version, with its evidence.",
    SAMPLE,
    CITATION_ID,
    FETCH_ID,
    PURPOSE,
    column("fetched_at", TIME, "The time of the fetch or capture."),
    JUDGE_VERSION,
    column("judged_at", TIME, "When the judgement was made."),
    VERDICT,
    OUTCOME,
    column("rule", TEXT, "The id of the rule that decided."),
    column("match_fraction", NUMBER, "The share of the quote that matches; null where nothing was compared."),
    ARTEFACT,
    column("page_chars", COUNT, "The length of the page's visible text."),
    column("page_sha256", TEXT, "The sha256 of the body that was judged."),
    column("page_unreadable", TEXT, "Why the page could not be read, for refused citations too; null if it could."),
    column("page_format", TEXT, "`html`, `pdf`, `markdown` or `text`."),
    LANGUAGE,
    column("passage", TEXT, "The page's own words: the match, or else the closest passage."),
    column("passage_link", TEXT, "A link that opens the page at the passage."),
    column("pdf_page", COUNT, "The page of a PDF on which the passage begins."),
    column("diff", TEXT, "JSON: pairs of the page's words and the quote's words."),
    column("note", TEXT, "One line: what differs, or what was seen instead of the page."),
)

ALL_TALLIES = table(
    "all_tallies",
    "A sample's counts, written when it passes the quality gate. A sample without them is open.",
    SAMPLE,
    column("tallied_at", TIME, "When the counts were made. A sample's newest counts are the ones in force."),
    JUDGE_VERSION,
    CITATION_DAY,
    KIND,
    SITE,
    LANGUAGE,
    column("age_days", COUNT, "Days from the citation to its first fetch; null when the log gave no time."),
    VERDICT,
    OUTCOME,
    ARTEFACT,
    column("citations", COUNT, "How many citations have these values."),
)

TABLES = (PAGES, ALL_JUDGEMENTS, ALL_TALLIES)
