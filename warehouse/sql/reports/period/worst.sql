-- For each kind of failure, the sites that have the most, and the labels' values whose rate is most surely high.
WITH parts AS (
    SELECT
        if(label IS NULL, 'site', 'label') AS scope, coalesce(label || '=' || value, site) AS name, figure AS kind,
        rate(hits, trials) AS rate
    FROM period_counts
    WHERE is_now AND figure IN ('quote', 'snippet', 'link')
    GROUP BY scope, name, kind
    HAVING sum(hits) > 0 AND name IS NOT NULL
)
SELECT
    *,
    row_number() OVER (
        PARTITION BY scope, kind ORDER BY if(scope = 'site', rate.count, rate.low) DESC, rate.share DESC, name
    ) AS place
FROM parts
QUALIFY place <= $most
ORDER BY place;
