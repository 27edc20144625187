-- The published counts of readable pages by age bucket and site. $edges holds the first age of all buckets but one.
CREATE OR REPLACE TEMP TABLE age_counts AS
WITH ages AS (
    SELECT
        age_days,
        coalesce(list_max(list_filter($edges::BIGINT[], lambda edge: edge <= age_days)), 0) AS from_days,
        list_min(list_filter($edges::BIGINT[], lambda edge: edge > age_days)) - 1 AS to_days
    FROM range(coalesce(list_max($edges::BIGINT[]), 0) + 1) AS ages (age_days)
)

SELECT
    kind, from_days, to_days, site,
    sum(if(verdict = 'on_page', citations, 0))::BIGINT AS found,
    sum(citations)::BIGINT AS judged
FROM tallies
JOIN ages ON ages.age_days = least(tallies.age_days, coalesce(list_max($edges::BIGINT[]), 0))
WHERE verdict IN ('on_page', 'not_on_page') AND tallies.age_days IS NOT NULL
    AND sample IN (SELECT sample FROM samples WHERE NOT archive_only)
GROUP BY ALL;
