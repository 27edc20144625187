-- The sites with the most pages that we could not read, each with its commonest reason.
WITH reasons AS (
    SELECT site, verdict, outcome, sum(citations)::BIGINT AS citations
    FROM tallies
    WHERE kind = $kind AND verdict <> 'refused'
    GROUP BY ALL
)
SELECT
    site,
    sum(citations) FILTER (verdict = 'unreadable')::BIGINT AS unreadable,
    sum(citations)::BIGINT AS cited,
    first(outcome ORDER BY citations DESC, outcome) FILTER (verdict = 'unreadable') AS reason,
    count(*) OVER () AS rows_in_all
FROM reasons
GROUP BY site
HAVING unreadable > 0
ORDER BY unreadable DESC, site
LIMIT $most;
