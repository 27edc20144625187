-- The on-page share of readable pages by age. $edges holds the first age of every bucket but the youngest.
WITH sites AS (
    SELECT
        coalesce(list_max(list_filter($edges::BIGINT[], lambda edge: edge <= age_days)), 0) AS from_days,
        list_min(list_filter($edges::BIGINT[], lambda edge: edge > age_days)) - 1 AS to_days,
        site,
        sum(if(verdict = 'on_page', citations, 0)) AS found,
        sum(citations) AS judged
    FROM sample_counts
    WHERE kind = $kind AND verdict IN ('on_page', 'not_on_page') AND age_days IS NOT NULL
    GROUP BY ALL
)
SELECT from_days, to_days, rate(found, judged) AS on_page
FROM sites
GROUP BY from_days, to_days
ORDER BY from_days;
