-- One row for each citation of the samples, with nothing that gives away a quote, a path or a response.
WITH told AS (
    SELECT citation_id, bool_or(labels['opened'] = 'true') AS opened FROM occurrences GROUP BY citation_id
)
SELECT
    sample, sample_sha256, citation_id, host, site, day, kind, verdict, outcome, artefact,
    match_fraction, page_chars, age_days, page_unreadable, opened, judge_version
FROM judgements
JOIN samples USING (sample)
LEFT JOIN told USING (citation_id)
WHERE list_contains($samples::BIGINT[], sample)
ORDER BY sample, citation_id;
