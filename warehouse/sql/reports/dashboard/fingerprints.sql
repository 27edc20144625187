-- For each sample, values that change whenever its list of failures, or the archived text of their pages, would.
WITH failed AS (
    SELECT citation_id, fetch_id
    FROM deciding_fetches
    WHERE verdict = 'not_on_page' OR page_unreadable IS NOT NULL
),
parts AS (
    SELECT sample, j.fetch_id = failed.fetch_id AS of_pages, hash(citation_id, j.fetch_id, judged_at) AS part
    FROM all_judgements AS j JOIN failed USING (citation_id)
    UNION ALL
    SELECT sample, true, hash(fetch_id, judge_version) FROM pages SEMI JOIN failed USING (fetch_id)
    UNION ALL
    SELECT sample, true, hash(sample_sha256, (SELECT count(*) FROM erasures)) FROM samples
    UNION ALL
    SELECT sample, false, hash(count(*)) FROM occurrences GROUP BY sample
    UNION ALL
    SELECT sample, false, hash(citation_id, reviewed_at) FROM reviews
    UNION ALL
    SELECT sample, false, hash(citation_id, found_at) FROM twins
    UNION ALL
    SELECT sample, false, hash((SELECT count(*) FROM archive_searches)) FROM samples
)
SELECT sample, sum(part) AS failures, sum(part) FILTER (of_pages) AS pages
FROM parts
GROUP BY sample;
