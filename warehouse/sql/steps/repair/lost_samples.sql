-- The samples whose own row is lost, with what other tables tell of it.
WITH numbers AS (
    SELECT DISTINCT unnest(generate_series(first_sample, last_sample)) AS sample FROM losses WHERE table_name = 'samples'
),
lost AS (
    FROM numbers ANTI JOIN samples USING (sample)
)
SELECT
    sample,
    sample IN (SELECT sample FROM all_judgements GROUP BY sample HAVING bool_and(purpose = 'backfill')) AS archive_only,
    (SELECT count(*) - count(DISTINCT citation_id) FROM occurrences AS o WHERE o.sample = lost.sample) AS duplicates,
    (SELECT count(*) FROM rejects AS r WHERE r.sample = lost.sample) AS rejected
FROM lost;
