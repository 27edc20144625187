-- Each citation with the newest judgement of its deciding fetch.
-- Every join names `sample`, so that a filter on it reaches each table.
CREATE VIEW judgements WITH (defer_binding) AS
SELECT
    c.citation_id, c.day, c.kind, c.url, c.quote,
    j.verdict, j.outcome, j.match_fraction, j.page_chars, j.artefact,
    j.rule, j.note, j.passage, j.passage_link, j.pdf_page, j.diff,
    j.page_sha256, j.page_unreadable, j.page_format, j.language,
    c.sample, c.host, c.site, c.cited_at, c.time_logged,
    CASE WHEN c.time_logged THEN greatest(0, j.fetched_at::DATE - c.day) END AS age_days,
    j.fetch_id, j.fetched_at, j.judge_version, j.judged_at,
    CASE WHEN j.verdict = 'not_on_page' THEN t.found_at END AS found_at,
    c.document_sha256
FROM deciding_fetches AS j
JOIN citations AS c ON c.sample = j.sample AND c.citation_id = j.citation_id
LEFT JOIN twins AS t ON t.sample = j.sample AND t.citation_id = j.citation_id;
