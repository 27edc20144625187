SELECT
    day, site, list_filter(labels, lambda pair: regexp_matches(pair, '^(model|opened)=')) AS labels,
    support, support_reason, stale, judge, count(*) AS n
FROM listed_claims
GROUP BY ALL
ORDER BY ALL;
