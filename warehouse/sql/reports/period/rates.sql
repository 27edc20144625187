-- The figures of all citations, whose `value` is null, and of each value of the label $by.
SELECT is_now, value, figure, rate(hits, trials) AS rate
FROM period_counts
WHERE label IS NULL OR label = $by
GROUP BY is_now, value, figure
ORDER BY value NULLS FIRST;
