-- The newest judge on each citation's nearest capture that is no wall, or else on its nearest.
-- Where archives were asked and had none, `captured_at` is null.
CREATE VIEW archived_judgements WITH (defer_binding) AS
SELECT
    c.citation_id, c.day, c.kind, c.url, c.quote,
    j.verdict, j.outcome, j.match_fraction, j.page_chars, j.artefact,
    j.rule, j.note, j.passage, j.passage_link, j.pdf_page, j.diff,
    j.page_sha256, j.page_unreadable, j.page_format, j.language,
    c.sample, c.host, c.site, c.cited_at, c.time_logged,
    f.origin,
    CASE WHEN f.status IS NOT NULL THEN f.fetched_at END AS captured_at,
    abs(epoch(captured_at) - epoch(c.cited_at)) / 86400 AS gap_days,
    j.fetch_id, j.judge_version, j.judged_at
FROM all_judgements AS j
JOIN fetches AS f ON f.fetch_id = j.fetch_id
JOIN citations AS c ON c.citation_id = j.citation_id
WHERE j.purpose = 'backfill' AND f.purpose = 'backfill'
QUALIFY row_number() OVER (
    PARTITION BY c.citation_id
    ORDER BY
        captured_at IS NULL, j.page_unreadable IS NOT NULL AND NOT is_gone(j.page_unreadable),
        gap_days, captured_at, f.fetched_at DESC, j.fetch_id, j.judged_at DESC
) = 1;
