"""Every table of the store. A new column is one line here, and reads as null in the files written before it."""

from dataclasses import dataclass

import pyarrow as pa

TEXT = pa.string()
COUNT = pa.int64()
NUMBER = pa.float64()
FLAG = pa.bool_()
DAY = pa.date32()
TIME = pa.timestamp("us", tz="UTC")


@dataclass(frozen=True)
class Table:
    """Repair, retention and erasure go by what a table declares here.

    A `derived` table can be made again offline; any other is observed. A `page_copy` holds whole pages, so its rows
    expire and are erased whole. In other tables an erasure blanks the columns that are `of_page`, by `fetch_id`.
    """

    name: str
    meaning: str
    schema: pa.Schema
    derived: bool = False
    page_copy: bool = False

    @property
    def page_columns(self) -> list[str]:
        return [field.name for field in self.schema if b"of_page" in field.metadata]

    @property
    def holds_page_content(self) -> bool:
        return self.page_copy or bool(self.page_columns)


def column(name: str, arrow_type: pa.DataType, meaning: str) -> pa.Field:
    return pa.field(name, arrow_type, metadata={"meaning": meaning})


def of_page(field: pa.Field) -> pa.Field:
    """Marks a column that repeats something of a fetched page."""
    return field.with_metadata(field.metadata | {b"of_page": b""})


def table(name: str, meaning: str, *columns: pa.Field, derived: bool = False, page_copy: bool = False) -> Table:
    return Table(name, meaning, pa.schema(columns), derived, page_copy)


SAMPLE = column("sample", COUNT, "The sample's number, counted from 1.")
CITATION_ID = column("citation_id", TEXT, "The sha256 of the citation's URL, quote, day and any `document_sha256`.")
FETCH_ID = column("fetch_id", TEXT, "Names one fetch.")
URL = column("url", TEXT, "The URL as logged.")
SITE = column("site", TEXT, "The URL's registrable domain, or its IP literal.")
KIND = column("kind", TEXT, "`quote`, `snippet` (a provider's extract) or `link`.")
CITATION_DAY = column("day", DAY, "The UTC day on which the citation was made.")
SOURCE = column("source", TEXT, "The log file or configured source.")
LINE = column("line", COUNT, "The line or row in the source.")
PURPOSE = column("purpose", TEXT, "Why it was fetched: `first` (a live try), `recheck`, `backfill`, `twin`, `further`.")
BODY_SHA256 = column("body_sha256", TEXT, "The sha256 of the reply's body; null when it had none.")
JUDGE_VERSION = column("judge_version", TEXT, "The version of the reader and the rules.")
VERDICT = column("verdict", TEXT, "`on_page`, `not_on_page`, `unreadable` or `refused`.")
OUTCOME = column("outcome", TEXT, "The verdict's finer class.")
ARTEFACT = column("artefact", FLAG, "The quote shows a search provider's rendering, or its source is a guess.")
LANGUAGE = column("language", TEXT, "The page's language.")

# What was logged and what was fetched. These rows never change.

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
    column("ignored", COUNT, "Log rows left out by `logs.ignore_sites`; null in older rows."),
)

CITATIONS = table(
    "citations",
    "One row for each citation: a URL, a quote and a day.",
    SAMPLE,
    CITATION_ID,
    CITATION_DAY,
    KIND,
    URL,
    column("quote", TEXT, "The quote as logged; null for a bare link."),
    column("cited_at", TIME, "The earliest time at which it was shown."),
    _TIME_LOGGED,
    column("host", TEXT, "The URL's host name."),
    column("site", TEXT, "The URL's registrable domain, or its IP literal; for Gemini's redirects, the publisher's."),
    column("alternatives", pa.list_(TEXT), "Other URLs to which the answer ascribes the quote; null if none."),
    column("tied_by_guess", FLAG, "True when the quote's only marker stands in a later sentence; else null."),
    column("document_sha256", TEXT, "The sha256 of the cited text, if the log held it. The text is in `bodies`."),
    column("alternative_documents", pa.list_(TEXT), "The same for each alternative; null if the log held none."),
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
    column("labels", pa.map_(TEXT, TEXT), "`model`, `provider`, `opened`, `source` and those named in the settings."),
    SOURCE,
    LINE,
)

CITATION_CLAIMS = table(
    "citation_claims",
    "With `--claims`, one row for each citation and each sentence that cites it. `sample` is that of the citation.",
    SAMPLE,
    CITATION_ID,
    CITATION_DAY,
    column("claim_id", TEXT, "Names one sentence of one answer. The citations that share it back it together."),
    column("claim", TEXT, "The sentence, without its links and markers."),
    column("occurrence_id", TEXT, "The log row that brought it, which has the ref and the labels."),
    column("frozen_at", TIME, "When it was stored, which may be after its citation's sample was frozen."),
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
    column("origin", TEXT, "`live`, `browser`, `log`, `folder`, or the WARC file or archive that held the capture."),
    column("fetched_at", TIME, "When the reply came; for a capture, when the archive made it."),
    column("status", COUNT, "The HTTP status of the last hop; null when no reply came."),
    of_page(column("headers", pa.list_(pa.struct([("name", TEXT), ("value", TEXT)])), "Its headers, without cookies.")),
    column("redirects", pa.list_(TEXT), "Each URL that the request was sent on to."),
    column("failure", TEXT, "The outcome, when no whole reply came."),
    column("detail", TEXT, "The failure, in one line."),
    BODY_SHA256,
    column("size_bytes", COUNT, "The body's length."),
    column("elapsed_s", NUMBER, "How long the fetch took."),
    column("attempts", COUNT, "How often the page was asked for."),
    column("retry_at", TIME, "Until when the last hop's host asked to be left alone; null if it did not."),
    column("further_to", TEXT, "For a further fetch, the `fetch_id` of the cited page that it was made for."),
    column(
        "via", TEXT, "What led to a further fetch: `redirect`, `frame`, `pdf`, `next_page`, `script`, `alternative`."
    ),
    column("private", FLAG, "True for one of your own documents or a host of `fetch.private_hosts`; else null."),
)

BODIES = table(
    "bodies",
    "One row for each distinct body.",
    BODY_SHA256,
    column("body", pa.binary(), "The bytes as sent, less their transfer and content codings."),
    page_copy=True,
)

# What is worked out from the observed tables, and can be made again offline.

PAGES = table(
    "pages",
    "A cache of the text that a reader sees in each fetched body.",
    SAMPLE,
    FETCH_ID,
    JUDGE_VERSION,
    column("unreadable", TEXT, "Why the reply is not the document; null when it is."),
    column("title", TEXT, "The page's title."),
    column("twin_links", pa.list_(TEXT), "The page's canonical, AMP and next-page links."),
    column("rest_via", TEXT, "What leads to the rest of its document: redirect, frame, pdf, next_page, script."),
    column("rest_url", TEXT, "Where that rest is. If the page is unreadable, it is only a shell around it."),
    column("text", TEXT, "All visible text, one block a line, and then that of its further fetches."),
    derived=True,
    page_copy=True,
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
    of_page(column("passage", TEXT, "The page's own words: the match, or else the closest passage.")),
    of_page(column("passage_link", TEXT, "A link that opens the page at the passage.")),
    column("pdf_page", COUNT, "The page of a PDF on which the passage begins."),
    of_page(column("diff", TEXT, "JSON: pairs of the page's words and the quote's words.")),
    of_page(column("note", TEXT, "One line: what differs, or what was seen instead of the page.")),
    column("passing_failure", FLAG, "The reply was a failure that may pass, such as a timeout; null in older rows."),
    column("further_fetches", COUNT, "How many further fetches were read with this one; null in older rows."),
    column("read_via", TEXT, "The `via` of the further fetch that has the evidence; null if the cited page has it."),
    column("lacking_look", TEXT, "For a miss, the `via` of the first second look that it did not get."),
    derived=True,
)

ALL_SUPPORTS = table(
    "all_supports",
    "One row for each claim and each citation of it with a readable page, each time that the claim was judged.",
    SAMPLE,
    CITATION_ID,
    column("claim_id", TEXT, "The sentence. Its pages are judged together, so its rows share a support and a score."),
    FETCH_ID,
    column("pages_key", TEXT, "Names the fetches that were judged together. When it changes, they are judged again."),
    column("pages_cited", COUNT, "How many pages the sentence cites."),
    column("pages_read", COUNT, "How many of them could be read."),
    column("support_judge", TEXT, "`lexical`, `nli` or `llm`."),
    column("support_version", TEXT, "The version of that judge, with its model."),
    column("run_day", DAY, "The day that names the run, whose budget of calls it counts against."),
    column("judged_at", TIME, "When the claim was judged."),
    column("support", TEXT, "`likely_supported`, `needs_review`, or null when the claim was not judged."),
    column("support_reason", TEXT, "Why it was not judged."),
    column("support_score", NUMBER, "From 0 to 1, higher for better support."),
    of_page(column("support_passage", TEXT, "This page's own words that come closest, in pieces joined by ` … `.")),
    of_page(column("support_note", TEXT, "One line: the figures, dates and names that are nowhere on the page.")),
    derived=True,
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
    column("age_days", COUNT, "Days from the citation to its deciding fetch; null when the log gave no time."),
    VERDICT,
    OUTCOME,
    ARTEFACT,
    column("citations", COUNT, "How many citations have these values."),
    derived=True,
)

# Follow-ups: twins, re-checks and backfills.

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

RECHECK_ROUNDS = table(
    "recheck_rounds",
    "One row for each sample in each round of re-checks.",
    SAMPLE,
    column("run_day", DAY, "The day that names the run."),
    column("finished_at", TIME, "When the round ended."),
    column("age_days", COUNT, "Days since the sample's first fetch. The round stands for every age up to this."),
    column("urls", pa.list_(TEXT), "The sample's URLs that were fetched again."),
    column("urls_left", COUNT, "How many more were due."),
)

ARTICLE_CHANGES = table(
    "article_changes",
    "One row for each two bodies of a page between which a quote was removed.",
    column("before_sha256", TEXT, "The last body that had the quote."),
    column("after_sha256", TEXT, "The first that had it no more."),
    column("article_changed", FLAG, "False when only the article's surroundings changed; null if it cannot be told."),
    derived=True,
)

PASSAGE_RECHECKS = table(
    "passage_rechecks",
    "One row for each passage that supported a claim, and each readable re-check of its page.",
    SAMPLE,
    CITATION_ID,
    column("claim_id", TEXT, "The claim."),
    column("support_judged_at", TIME, "When the judge chose the passage."),
    FETCH_ID,
    column("fetched_at", TIME, "When the page was fetched again."),
    column("stale", FLAG, "The passage, or a piece of it, is no longer on the page."),
    derived=True,
)

ARCHIVE_SEARCHES = table(
    "archive_searches",
    "One row for each answer of an archive to whether it ever had a dead link's page.",
    URL,
    column("origin", TEXT, "The archive or the WARC files."),
    column("asked_at", TIME, "When it was asked."),
    column("had_page", FLAG, "Whether a capture shows the page; null when that could not be told."),
    column("captured_at", TIME, "When that capture was made."),
)

ARCHIVE_ONLY_FIGURES = table(
    "archive_only_figures",
    "A cache of each archive-only sample's figures, so that a night need not count them again.",
    SAMPLE,
    column("state", TEXT, "The number and the newest time of the judgements that were counted."),
    column("figures", TEXT, "JSON: the counts and the rates."),
    derived=True,
)

# The quality gate, alerts and reviews.

_ALERT_NUMBER = column("alert", COUNT, "The alert's number, counted from 1.")

ALL_GATE_RESULTS = table(
    "all_gate_results",
    "One row for each expectation, each time that the quality gate found something new about a sample.",
    SAMPLE,
    column("checked_at", TIME, "When the sample was checked. Its newest results are the ones in force."),
    column("expectation", TEXT, "The expectation's id."),
    column("hard", FLAG, "A hard expectation that fails stops publication; a soft one warns."),
    column("passed", FLAG, "Whether the expectation held."),
    column("message", TEXT, "What was expected and what was seen."),
    column("observed", TEXT, "JSON: the value that Great Expectations observed in each of the expectation's tests."),
    derived=True,
)

ALL_ALERTS = table(
    "all_alerts",
    "One row for each time that an alert was raised or ended.",
    _ALERT_NUMBER,
    column("raised_at", TIME, "When the state changed."),
    column("day", DAY, "The day that names the run."),
    column("sample", COUNT, "The sample that changed the state, or else the newest one; 0 before the first."),
    column("key", TEXT, "The rule and its subject."),
    column("state", TEXT, "`raised`, `recovered` or `lapsed`; `summary` for a weekly summary."),
    column("title", TEXT, "The message's first line."),
    column("body", TEXT, "The rest of the message."),
    column("recovers_at", NUMBER, "The share at or under which a jump counts as over."),
    column("part_of", COUNT, "The `alert` whose message tells of this change too; null if it had its own message."),
    column("targets", pa.list_(TEXT), "The fingerprints of the targets that were set at the time."),
    column("details", TEXT, "JSON: the `day`, `rate`, `sites`, `labels` and `link` that a webhook is sent."),
)

DELIVERIES = table(
    "deliveries",
    "One row for each alert that a target accepted.",
    _ALERT_NUMBER,
    column("target", TEXT, "The target's fingerprint. Its URL is never stored."),
    column("delivered_at", TIME, "When the target accepted it."),
)

ALL_MUTES = table(
    "all_mutes",
    "One row for each time that an alert was muted, or its mute ended. A key's newest row is the one in force.",
    column("key", TEXT, "The alert's key."),
    column("since", TIME, "When it was asked for."),
    column("until", TIME, "When the mute ends. It equals `since` in a row that ends one."),
)

SENT_SCORES = table(
    "sent_scores",
    "One row for each step in writing a score to Langfuse. A score's newest row is the one in force.",
    column("source", TEXT, "The configured source."),
    column("trace_id", TEXT, "The trace."),
    column("day", DAY, "The UTC day of the trace's last citation."),
    column("name", TEXT, "The score's name."),
    column("score_id", TEXT, "The score's id in Langfuse."),
    column("value", NUMBER, "The score's value."),
    column("comment", TEXT, "The counts behind the value, in words."),
    column("state", TEXT, "`sending` (it may or may not have arrived), `written` or `deleted`."),
    column("recorded_at", TIME, "When that state began."),
)

REVIEWS = table(
    "reviews",
    "One row for each answer about a judgement. A judgement's newest answer is the one that counts.",
    SAMPLE,
    CITATION_ID,
    FETCH_ID,
    JUDGE_VERSION,
    VERDICT,
    OUTCOME,
    column("is_right", FLAG, "The reviewer agrees with the judgement."),
    column("why", TEXT, "The reviewer's reason. A wrong judgement always has one."),
    column("reviewer", TEXT, "Who answered, if they said."),
    column("reviewed_at", TIME, "When the answer was recorded."),
)

_PERIOD = (
    column("first_day", DAY, "The first day of the period that was drawn from."),
    column("last_day", DAY, "Its last day."),
)

CLAIM_DRAWS = table(
    "claim_draws",
    "One row for each random draw of claims to review.",
    *_PERIOD,
    column("seed", COUNT, "The seed of the draw."),
    column("claim_ids", pa.list_(TEXT), "The claims in the order drawn, with those that had an answer already."),
    column("frozen_until", TIME, "When the newest claim that could be drawn was stored."),
    column("drawn_at", TIME, "When the draw was made."),
)

CLAIM_REVIEWS = table(
    "claim_reviews",
    "One row for each answer about a drawn claim. A claim's newest answer in a period is the one that counts.",
    *_PERIOD,
    column("claim_id", TEXT, "The claim."),
    column("answer", TEXT, "`supported`, `unsupported` or `unsure`."),
    column("why", TEXT, "The reviewer's reason, if they gave one."),
    column("reviewer", TEXT, "Who answered, if they said."),
    column("reviewed_at", TIME, "When the answer was recorded."),
)

# What was pruned, erased or lost.

ALL_TOMBSTONES = table(
    "all_tombstones",
    "One row for each body that was removed on purpose, or lost.",
    BODY_SHA256,
    column("removed_at", TIME, "When it was removed."),
    column("reason", TEXT, "`retention`, `erasure` or `lost`."),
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
    column("fetch_ids", pa.list_(TEXT), "Those fetches. Their body may stay, if another site's page is the same."),
)

LOSSES = table(
    "losses",
    "One row for each data file that lost rows, and for each sample that a repair could not make whole again.",
    column("recorded_at", TIME, "When the loss was recorded."),
    column("table_name", TEXT, "The file's table; null in a sample's row."),
    column("path", TEXT, "The file; null in a sample's row."),
    column("rows_lost", COUNT, "The file's rows that could not be read, whether or not they were made again."),
    column("first_sample", COUNT, "The least sample that it concerns; null if the table has no samples."),
    column("last_sample", COUNT, "The greatest."),
)

TABLES = (
    SAMPLES,
    CITATIONS,
    OCCURRENCES,
    CITATION_CLAIMS,
    REJECTS,
    FETCHES,
    BODIES,
    PAGES,
    ALL_JUDGEMENTS,
    ALL_SUPPORTS,
    ALL_TALLIES,
    TWIN_SEARCHES,
    RECHECK_ROUNDS,
    ARTICLE_CHANGES,
    PASSAGE_RECHECKS,
    ARCHIVE_SEARCHES,
    ARCHIVE_ONLY_FIGURES,
    ALL_GATE_RESULTS,
    ALL_ALERTS,
    DELIVERIES,
    ALL_MUTES,
    SENT_SCORES,
    REVIEWS,
    CLAIM_DRAWS,
    CLAIM_REVIEWS,
    ALL_TOMBSTONES,
    ERASURES,
    LOSSES,
)
