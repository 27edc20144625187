SELECT sample, count(DISTINCT fetch_id) FILTER (NOT is_pruned) AS fetches, count(DISTINCT fetch_id) FILTER (is_pruned) AS pruned
FROM stale
GROUP BY sample
ORDER BY sample;
