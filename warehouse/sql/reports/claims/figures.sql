WITH listed AS MATERIALIZED (
    SELECT site, support, support_reason, judge, stale, day FROM distinct_claims
),
sites AS (
    SELECT count(*) FILTER (support = 'needs_review') AS hits, count(support) AS trials FROM listed GROUP BY site
)
SELECT
    count(*) AS claims,
    (SELECT rate(hits, trials) FROM sites) AS needs_review_share,
    coalesce(histogram(support_reason), MAP {}) AS not_judged,
    count(*) FILTER (stale) AS stale,
    coalesce(list_sort(list(DISTINCT judge) FILTER (support IS NOT NULL)), []) AS judges,
    min(day) FILTER (support IS NOT NULL) AS first_day,
    max(day) FILTER (support IS NOT NULL) AS last_day
FROM listed;
