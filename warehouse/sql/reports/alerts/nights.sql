-- The nights, oldest first, with the samples that count: the published ones, and $with_sample.
WITH live AS (
    SELECT sample, run_day, citations, tallied_at, tallied_at IS NOT NULL OR sample IS NOT DISTINCT FROM $with_sample AS counts
    FROM samples
    LEFT JOIN (SELECT sample, max(tallied_at) AS tallied_at FROM all_tallies GROUP BY sample) AS tallied USING (sample)
    WHERE NOT archive_only
)
SELECT
    run_day AS day,
    list(sample ORDER BY sample) FILTER (counts) AS samples,
    sum(citations)::BIGINT AS citations,
    bool_and(counts) AS is_whole,
    max(tallied_at) AS tallied_at
FROM live
GROUP BY run_day
HAVING bool_or(counts)
ORDER BY run_day;
