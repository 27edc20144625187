SELECT
    sample,
    $day::DATE AS run_day,
    $now::TIMESTAMPTZ AS finished_at,
    age_days,
    list(url ORDER BY url) FILTER (is_done) AS urls,
    count(*) FILTER (NOT is_done) AS urls_left
FROM (SELECT *, is_drawn AND url NOT IN (SELECT unnest($unfetched::VARCHAR[])) AS is_done FROM draw)
GROUP BY sample, age_days
HAVING bool_or(is_done)
UNION ALL
-- A sample of logged documents has nothing to fetch, and must not stay due for ever.
SELECT sample, $day::DATE, $now::TIMESTAMPTZ, age_days, [], 0
FROM (SELECT unnest($due::STRUCT(sample BIGINT, age_days BIGINT, due_days BIGINT, place BIGINT)[], recursive := true))
SEMI JOIN (SELECT sample FROM citations GROUP BY sample HAVING bool_and(document_sha256 IS NOT NULL)) USING (sample)
ORDER BY sample;
