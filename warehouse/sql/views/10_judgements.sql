-- The newest judge on each citation's first live fetch.
CREATE VIEW judgements AS
WITH superseded AS (
    SELECT DISTINCT older.citation_id, older.judged_at
    FROM all_judgements AS older
    JOIN all_judgements AS newer ON newer.citation_id = older.citation_id AND newer.judged_at > older.judged_at
    WHERE older.purpose = 'first' AND newer.purpose = 'first'
)
SELECT
    c.citation_id, c.day, c.kind, c.url, c.quote,
    j.verdict, j.outcome, j.match_fraction, j.page_chars, j.artefact,
    j.rule, j.note, j.passage, j.passage_link, j.pdf_page, j.diff,
    j.page_sha256, j.page_unreadable, j.page_format, j.language,
    c.sample, c.host, c.site, c.cited_at, c.time_logged,
    CASE WHEN c.time_logged THEN greatest(0, j.fetched_at::DATE - c.day) END AS age_days,
    j.fetch_id, j.fetched_at, j.judge_version, j.judged_at,
    CASE WHEN j.verdict = 'not_on_page' THEN t.found_at END AS found_at
FROM all_judgements AS j
ANTI JOIN superseded USING (citation_id, judged_at)
JOIN citations AS c ON c.citation_id = j.citation_id
LEFT JOIN twins AS t ON t.citation_id = j.citation_id
WHERE j.purpose = 'first';
